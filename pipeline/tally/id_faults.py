"""Checks that the inputs name the same samples, each once, and shows the rows that don't."""

import re
from collections.abc import Iterable, Iterator, Sequence

from ..common.errors import KillgateError, counted, fault
from ..common.language import tr
from ..engine import Engine, Relation, sql
from ..inputs.id_patterns import STEM, matching_pattern
from ..inputs.loaded import Loaded
from .join import Join
from .sides import OnceEach, Side


def required_pairs(join: Join) -> list[tuple[str, str]]:
    """Pairs of roles: each id of the first must be in the second."""
    config = join.config
    has_list = "inspected" in join.inputs.roles
    pairs = [(role, "inspected") for role in config.inputs] if has_list else []
    if config.labels.missing == "error":
        pairs += [(role, "labels") for role in (["inspected"] if has_list else config.models)]
    # A model must answer for each sample that counts, which may be more than the labels list.
    counting = ["labels" if config.has_labels else "inspected"]
    if config.labels.missing in {"good", "estimate"}:
        counting = ["inspected"] if has_list else list(config.inputs)
    for role, model in config.models.items():
        if model.absent == "error":
            pairs += [(other, role) for other in counting if other != role]
    # A study may have no labels.
    return [pair for pair in pairs if set(pair) <= join.inputs.roles.keys()]


def _repeated_ids(rule: OnceEach) -> str:
    return f"SELECT id FROM {rule.rows} AS a WHERE id <> '' GROUP BY id HAVING count(*) > 1"


def has_repeated_ids(engine: Engine, sides: Iterable[Side]) -> bool:
    """Whether one of these inputs repeats an id that it may have only once."""
    rules = [side.once_each for side in sides if side.once_each]
    return any(engine.has_rows(_repeated_ids(rule)) for rule in rules)


def id_problems(engine: Engine, join: Join) -> Iterator[str]:
    roles = join.inputs.roles
    for role, side in join.sides.items():
        if (rule := side.once_each) and (ids := _keep_if_any(engine, _repeated_ids(rule))):
            is_repeated = f"id IN (SELECT id FROM {ids})"
            yield from roles[role].problem("id", rule.what, is_repeated, rule.fix, order="id")
    takes_patterns = join.inputs.detections is None
    unmatched: list[str] = []
    for have, lack in required_pairs(join):
        fix = join.sides[lack].fix_if_absent
        unmatched += _unmatched(
            engine, roles[have], roles[lack], fix, takes_patterns=takes_patterns
        )
    # Two inputs with no id in common give the same message in both directions.
    yield from dict.fromkeys(unmatched)


def no_overlap(engine: Engine, model: Loaded, labels: Loaded) -> KillgateError:
    fix = tr(
        "No id is in both inputs, so no sample has both a label and a prediction. The key "
        "`missing` would hide this problem. Check that both files write their ids in the same "
        "way."
    )
    return KillgateError(*_unmatched(engine, model, labels, fix, takes_patterns=True))


def _keep_if_any(engine: Engine, query: str) -> Relation | None:
    table = engine.keep(query)
    return table if engine.has_rows(f"SELECT 1 FROM {table}") else None


def _unmatched(
    engine: Engine, have: Loaded, lack: Loaded, fix: str | Sequence[str], *, takes_patterns: bool
) -> list[str]:
    if not (strays := _keep_if_any(engine, _ids_only_in(have, lack))):
        return []
    if takes_patterns and (pattern := _pattern(engine, have, lack, strays)):
        pasted = [
            tr(
                "Under {role}, set id: {{column: {column}, pattern: '{pattern}'}}",
                role=side.role,
                column=side.canonical.headings["id"],
                pattern=pattern,
            )
            for side in (have, lack)
            if side.role != "inspected"
        ]
        fix = "\n    ".join(
            [
                tr("The ids differ only by folder or extension. A pattern can make them match."),
                *pasted,
            ]
        )
    elif lack.role == "inspected":
        fix = tr(
            "List all the samples in inspected. Write each id as the other inputs do, with the "
            "same folders and extension."
        )
    elif (
        takes_patterns and have.role != "inspected" and _have_only_different_ids(engine, have, lack)
    ):
        return [_no_id_matches(have, lack)]
    what = tr("an id that is missing from {role} ({file})", role=lack.role, file=lack.name)
    return have.problem("id", what, f"id IN (SELECT id FROM {strays})", fix)


def _have_only_different_ids(engine: Engine, one: Loaded, other: Loaded) -> bool:
    ids = f"SELECT id FROM {other.rows} AS b WHERE id <> ''"
    shared = f"SELECT id FROM {one.rows} AS a WHERE id IN ({ids})"
    return engine.has_rows(ids) and not engine.has_rows(shared)


def _no_id_matches(*inputs: Loaded) -> str:
    first, second = sorted(inputs, key=lambda loaded: (loaded.role != "labels", loaded.role))
    summary = tr(
        "No id is in both inputs: {role} ({file}) has {rows}, and {other_role} ({other_file}) has "
        "{other_rows}, but none of them match. The key `missing` can't fix that. Here is one id "
        "from each input.",
        role=first.role,
        file=first.name,
        rows=counted(first.row_count, "row"),
        other_role=second.role,
        other_file=second.name,
        other_rows=counted(second.row_count, "row"),
    )
    examples = [line for side in (first, second) for line in side.examples("id", "id <> ''")[:1]]
    fixes = [
        tr(
            "If the two columns name different things, change {other_role}.id or {role}.id, "
            "so that both have the same ids.",
            role=first.role,
            other_role=second.role,
        ),
        tr("If a cell has other text around the id, take the id out with a pattern."),
        tr(
            "If each part has one label and several images, set {role}.id to the column that names "
            "the part, and set {role}.repeated: worst.",
            role=second.role,
        ),
        tr("If the files are from different tests, correct the path of the wrong one."),
    ]
    return fault(summary, examples, fixes)


def _ids_only_in(have: Loaded, lack: Loaded) -> str:
    return f"""SELECT id FROM {have.rows} AS a
        WHERE id <> '' AND NOT EXISTS (SELECT 1 FROM {lack.rows} AS b WHERE b.id = a.id)"""


def _pattern(engine: Engine, have: Loaded, lack: Loaded, strays: Relation) -> str | None:
    """A pattern with which the ids would match, if they differ only by folder or extension.

    It is tried on a few unmatched ids, and on all the others that have the same file names.
    """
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
