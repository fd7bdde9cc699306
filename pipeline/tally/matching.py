"""Whether the inputs name the same samples, each once; and if not, where they part."""

import re
from collections.abc import Iterator

from ..common.errors import KillgateError
from ..config import Config
from ..engine import Engine, sql
from ..inputs.canonical import Check
from ..inputs.id_patterns import STEM, matching_pattern
from ..inputs.loaded import Loaded
from ..inputs.loading import Inputs

_MISSING_CHOICES = {
    "labels": "to ignore (to leave such samples out) or to good (if the file lists only defects)",
    "model": "to pass (if the file lists only rejects) or to reject (to count them as rejected)",
}


def required_pairs(config: Config, inputs: Inputs) -> list[tuple[str, str]]:
    """Pairs of roles: each id of the first must be in the second."""
    listing = ["inspected"] if "inspected" in inputs.roles else []
    pairs = [(role, "inspected") for role in config.inputs if listing]
    if config.labels.missing == "error":
        pairs += [(role, "labels") for role in listing or config.models]
    counted = (listing or list(config.inputs)) if config.labels.missing == "good" else ["labels"]
    for role, model in config.models.items():
        if model.missing == "error":
            pairs += [(other, role) for other in counted if other != role]
    return pairs


def single_row_roles(config: Config, inputs: Inputs) -> list[str]:
    return [
        r for r in inputs.roles if r not in config.inputs or config.inputs[r].repeated == "error"
    ]


def has_repeats(engine: Engine, role: str) -> bool:
    return bool(engine.rows(f"SELECT 1 FROM {role} GROUP BY id HAVING count(*) > 1 LIMIT 1"))


def id_problems(engine: Engine, config: Config, inputs: Inputs) -> Iterator[str]:
    _keep_ids(engine, inputs)
    for role in single_row_roles(config, inputs):
        yield from _repeated(engine, inputs.roles[role])
    for have, lack in required_pairs(config, inputs):
        yield from unmatched(engine, inputs.roles[have], inputs.roles[lack])


def _keep_ids(engine: Engine, inputs: Inputs) -> None:
    for role in inputs.roles:
        engine.table(f"{role}_ids", f"SELECT id FROM {role} WHERE id <> ''")


def _repeated(engine: Engine, loaded: Loaded) -> Iterator[str]:
    engine.table(
        "repeats",
        f"SELECT id FROM {loaded.role}_ids GROUP BY id HAVING count(*) > 1",
    )
    if not engine.rows("SELECT 1 FROM repeats LIMIT 1"):
        return iter(())
    fix = "list each sample once."
    if loaded.role != "inspected":
        fix = (
            f"give each sample one row. If several columns name it, list them in {loaded.role}.id; "
            f"if there is a row for each defect, set {loaded.role}.repeated: worst."
        )
    condition = "id IN (SELECT id FROM repeats)"
    return loaded.problem(
        Check("a repeated id", loaded.shape.headings["id"], "id", condition, fix), "id"
    )


def unmatched(engine: Engine, have: Loaded, lack: Loaded, fix: str = "") -> Iterator[str]:
    engine.table("strays", _ids_only_in(have, lack))
    if not engine.rows("SELECT 1 FROM strays LIMIT 1"):
        return iter(())
    if pattern := _pattern(engine, have, lack):
        pasted = [
            f"under {side.role}, id: {{column: {side.shape.headings['id']}, pattern: '{pattern}'}}"
            for side in (have, lack)
            if side.role != "inspected"
        ]
        fix = f"they differ only by folder or extension. Set, {', and '.join(pasted)}"
    elif lack.role == "inspected":
        fix = "inspected must list all the samples, with the same ids, folders and extensions."
    elif not fix:
        choice = _MISSING_CHOICES["labels" if lack.role == "labels" else "model"]
        fix = f"add the rows, or set {lack.role}.missing {choice}."
    what = f"an id that is missing from {lack.role} ({lack.name})"
    return have.cell_problem("id", what, "id IN (SELECT id FROM strays)", fix)


def _ids_only_in(have: Loaded, lack: Loaded) -> str:
    return f"""SELECT id FROM {have.role}_ids AS a
        WHERE NOT EXISTS (SELECT 1 FROM {lack.role}_ids AS b WHERE b.id = a.id)"""


def _pattern(engine: Engine, have: Loaded, lack: Loaded) -> str | None:
    """Tried on a few unmatched ids, and on all the others that have the same file names."""
    engine.table("other_strays", _ids_only_in(lack, have))
    stem = f"regexp_extract(id, {sql.text(STEM)}, 1)"
    first = engine.rows(f"SELECT {stem} FROM (SELECT id FROM strays ORDER BY id LIMIT 20) AS a")
    alike = f"{stem} IN ({sql.texts(name for (name,) in first)}) ORDER BY id LIMIT 5000"
    ours, theirs = (
        [name for (name,) in engine.rows(f"SELECT DISTINCT id FROM {table} WHERE {alike}")]
        for table in ("strays", "other_strays")
    )
    pattern = matching_pattern(ours, theirs)
    # Neither `inspected` nor an annotation format takes a pattern.
    sides = [(have, ours), (lack, theirs)]
    fixed = [name for side, ids in sides if side.role == "inspected" for name in ids]
    fits = (
        pattern
        and not (have.shape.stored or lack.shape.stored)
        and all(re.findall(pattern, n) == [n] for n in fixed)
    )
    return pattern if fits else None


def no_overlap(engine: Engine, inputs: Inputs, role: str) -> KillgateError:
    fix = "no id is in both inputs, which `missing` would hide. Check that they name samples alike."
    _keep_ids(engine, inputs)
    return KillgateError(*unmatched(engine, inputs.roles[role], inputs.roles["labels"], fix))
