"""`labels_digest`, by which `compare` knows that two runs had the same samples and labels."""

import hashlib

from ..common.names import fold
from ..engine import Engine
from .codes import outcome
from .id_checksums import method_mark
from .samples import Samples


def labels_digest(engine: Engine, samples: Samples) -> str:
    """A digest of the ids and labels that are judged, whatever their order.

    The part before the colon stands for the method, which differs between engines and may change
    with a release. `compare` only compares two digests that were made by one method.
    """
    columns = "DISTINCT id, label, id_checksum" if samples.key else "label, id_checksum"
    found = engine.rows(f"""
        SELECT label, count(*), sum(id_checksum), {method_mark()}
        FROM (SELECT {columns} FROM {samples.judged} AS a) AS b GROUP BY 1""")
    names, method = samples.classes.names, abs(found[0][-1])
    sums = sorted(
        (fold(names.get(label, "")), outcome(label), size, int(total))
        for label, size, total, _ in found
    )
    return f"{method:x}:{hashlib.sha256(repr(sums).encode()).hexdigest()}"
