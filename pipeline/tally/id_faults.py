"""Whether the inputs name the same samples, each once; and if not, where they part."""

import re
from collections.abc import Collection, Iterator

from ..common.errors import KillgateError
from ..engine import Engine, Relation, sql
from ..inputs.id_patterns import STEM, matching_pattern
from ..inputs.loaded import Loaded
from .join import Join

_NO_LABEL = (
    "add the rows. If these samples were never labelled, how were the others chosen? If by this "
    "model's verdict (all the rejects, and a random share of the passed parts), set labels.missing: "
    "estimate. Only if its verdict played no part, set labels.missing to ignore (to leave these out) "
    "or to good (if the file logs every defect that a full inspection found)."
)
_NO_PREDICTION = (
    "add the rows. Only if the file is whole, set {role}.missing to pass (if it lists only the "
    "rejects) or to reject (if the line rejects a part that gets no answer)."
)
_NOT_PREDICTED = (
    " If the model was never given these samples, set predictions.missing to ignore, which leaves "
    "them out."
)


def required_pairs(join: Join) -> list[tuple[str, str]]:
    """Pairs of roles: each id of the first must be in the second."""
    config = join.config
    listing = ["inspected"] if "inspected" in join.inputs.roles else []
    pairs = [(role, "inspected") for role in config.inputs if listing]
    if config.labels.missing == "error":
        pairs += [(role, "labels") for role in listing or config.models]
    all_count = config.labels.missing in {"good", "estimate"}
    counted = (listing or list(config.inputs)) if all_count else ["labels"]
    for role, model in config.models.items():
        if model.absent == "error":
            pairs += [(other, role) for other in counted if other != role]
    return pairs


def _repeated_ids(join: Join) -> dict[str, str]:
    """For each role that may have an id only once, a query of the ids that it has more often."""
    config, queries = join.config, {}
    for role, loaded in join.inputs.roles.items():
        source = config.inputs.get(role)
        # In a study a part's label may be repeated, but not differ.
        rows = join.side(role) if config.study and role == "labels" else loaded.rows
        if not (source and source.repeated == "worst") and not (
            config.study and role == "predictions"
        ):
            queries[role] = (
                f"SELECT id FROM {rows} AS a WHERE id <> '' GROUP BY id HAVING count(*) > 1"
            )
    return queries


def has_repeats(engine: Engine, join: Join, but: Collection[str]) -> bool:
    queries = _repeated_ids(join)
    return any(
        engine.rows(f"{query} LIMIT 1") for role, query in queries.items() if role not in but
    )


def id_problems(engine: Engine, join: Join) -> Iterator[str]:
    roles = join.inputs.roles
    for role, query in _repeated_ids(join).items():
        what, fix = "a repeated id", "list each once."
        if role == "labels" and join.config.study:
            what, fix = (
                "a part whose label or slice differs between its rows",
                "give each part one.",
            )
        elif role in join.config.inputs:
            fix = (
                f"give each sample one row. If several columns name it, list them in {role}.id. If "
                "each part was judged several times, set study. Only if there is a row for each "
                f"defect, set {role}.repeated: worst, with which one reject among an id's rows is a catch."
            )
        if ids := _kept_if_any(engine, query):
            yield from roles[role].problem("id", what, f"id IN (SELECT id FROM {ids})", fix, "id")
    for have, lack in required_pairs(join):
        fix = _NO_LABEL if lack == "labels" else _NO_PREDICTION.format(role=lack)
        if lack == "predictions" and not join.config.study:
            fix += _NOT_PREDICTED
        yield from _unmatched(engine, roles[have], roles[lack], fix, join.inputs.detections is None)


def no_overlap(engine: Engine, model: Loaded, labels: Loaded) -> KillgateError:
    fix = "no id is in both inputs, which `missing` would hide. Check that they name samples alike."
    return KillgateError(*_unmatched(engine, model, labels, fix, takes_patterns=True))


def _kept_if_any(engine: Engine, query: str) -> Relation | None:
    table = engine.keep(query)
    return table if engine.rows(f"SELECT 1 FROM {table} LIMIT 1") else None


def _unmatched(
    engine: Engine, have: Loaded, lack: Loaded, fix: str, takes_patterns: bool
) -> list[str]:
    if not (strays := _kept_if_any(engine, _ids_only_in(have, lack))):
        return []
    if takes_patterns and (pattern := _pattern(engine, have, lack, strays)):
        pasted = [
            f"under {side.role}, id: {{column: {side.canonical.headings['id']}, pattern: '{pattern}'}}"
            for side in (have, lack)
            if side.role != "inspected"
        ]
        fix = f"they differ only by folder or extension. Set, {', and '.join(pasted)}"
    elif lack.role == "inspected":
        fix = "inspected must list all the samples, with the same ids, folders and extensions."
    what = f"an id that is missing from {lack.role} ({lack.name})"
    return have.problem("id", what, f"id IN (SELECT id FROM {strays})", fix)


def _ids_only_in(have: Loaded, lack: Loaded) -> str:
    return f"""SELECT id FROM {have.rows} AS a
        WHERE id <> '' AND NOT EXISTS (SELECT 1 FROM {lack.rows} AS b WHERE b.id = a.id)"""


def _pattern(engine: Engine, have: Loaded, lack: Loaded, strays: Relation) -> str | None:
    """Tried on a few unmatched ids, and on all the others that have the same file names."""
    stem = f"regexp_extract(id, {sql.text(STEM)}, 1)"
    first = engine.rows(f"SELECT {stem} FROM (SELECT id FROM {strays} ORDER BY id LIMIT 20) AS a")
    alike = f"{stem} IN ({sql.texts(name for (name,) in first)}) ORDER BY id LIMIT 5000"
    ours, theirs = (
        [name for (name,) in engine.rows(f"SELECT DISTINCT id FROM {table} AS c WHERE {alike}")]
        for table in (strays, engine.keep(_ids_only_in(lack, have)))
    )
    pattern = matching_pattern(ours, theirs)
    # `inspected` takes no pattern.
    fixed = ours if have.role == "inspected" else theirs if lack.role == "inspected" else []
    return (
        pattern if pattern and all(re.findall(pattern, name) == [name] for name in fixed) else None
    )
