"""`labels_digest`, by which `compare` knows that two runs had the same samples and labels."""

import hashlib

from ..common.names import fold
from ..engine import Engine
from .codes import outcome
from .samples import Samples


def labels_digest(engine: Engine, samples: Samples) -> str:
    """Of the ids and labels that are judged, in any order, after a mark of the engine's hash function."""
    pairs = (
        f"SELECT {'DISTINCT id,' if samples.key else ''} label, id_hash FROM {samples.judged} AS a"
    )
    probe = "hash('an id that is long enough to take every step') % 2147483647"
    found = engine.rows(
        f"SELECT label, count(*), sum(id_hash), {probe} FROM ({pairs}) AS b GROUP BY 1"
    )
    names = samples.classes.names
    sums = sorted(
        (fold(names[label]), outcome(label), size, int(total)) for label, size, total, _ in found
    )
    return f"{abs(found[0][-1]):x}:{hashlib.sha256(repr(sums).encode()).hexdigest()}"
