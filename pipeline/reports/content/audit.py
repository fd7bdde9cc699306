"""What was read, what the config let through, and what the terms mean."""

from collections.abc import Iterator, Sequence
from typing import Any

from ...config import Predictions, Threshold
from ..evaluation import Evaluation
from ..numbers import exact
from ..words import Said, Text, Words
from .parts import Cell, Section, Table, cells, count_cell

_MOST_ROWS = 200
_MOST_NAMED = 3
_MOST_COLUMNS = 30
_TERMS = (
    *("miss_kill_rate", "overkill_rate", "mistyped", "reviewed", "accuracy", "f1", "kappa"),
    *("auroc", "interval", "bound", "inconclusive", "waived", "lucky_catches", "nothing"),
)
_STUDY_TERMS = ("agreement", "effectiveness", "ever_missed_rate")


def flattened(node: Any, key: str = "") -> list[tuple[str, str]]:
    """Metadata of any depth, by dotted keys."""
    if isinstance(node, dict):
        prefix = f"{key}." if key else ""
        return [pair for name, child in node.items() for pair in flattened(child, prefix + name)]
    if isinstance(node, list) and any(isinstance(child, dict | list) for child in node):
        return flattened({str(place): child for place, child in enumerate(node, 1)}, key)
    values = node if isinstance(node, list) else [node]
    return [(key, ", ".join("" if value is None else str(value) for value in values))]


def rejecting_sign(model: Predictions) -> str:
    """How a score that is rejected compares with its threshold."""
    signs = "><" if model.at_threshold == "pass" else "≥≤"
    return signs[model.sign < 0]


def threshold_by(say: Words, threshold: Threshold) -> Text:
    return say("threshold.class") if threshold.by == "class" else threshold.by


def decision(say: Words, model: Predictions) -> Said:
    """How a score becomes a verdict. Many thresholds are given by their range."""

    def rule(key: str, threshold: Threshold) -> Said:
        values, sign = threshold.values, rejecting_sign(model)
        if not threshold.by:
            return say(key, sign=sign, value=exact(values[""]))
        listed = ", ".join(f"{exact(value)} ({member})" for member, value in values.items())
        if len(values) > _MOST_NAMED:
            listed = " – ".join(map(exact, sorted({min(values.values()), max(values.values())})))
        by = say("threshold.by", by=threshold_by(say, threshold), listed=listed)
        return say(key, sign=sign, value=by)

    if not model.threshold:
        return say("threshold.none")
    band = rule("threshold.review", model.review_threshold) if model.review_threshold else ""
    return say.join([rule("threshold.reject", model.threshold), band])


def let_through(say: Words, results: Evaluation) -> Iterator[tuple[Text, int]]:
    counted = results["audit"]
    for role, source in results.config.inputs.items():
        key = f"missing_{role}"
        treated = say(f"audit.missing_{source.missing}")
        yield say("bracketed", text=say.figure(key), detail=treated), counted[key]
    yield say.figure("borderline"), counted["borderline"]
    for key in ("on_borderline", "without_unit"):
        if key in counted:
            yield say.figure(key), counted[key]
    if results.config.predictions.threshold:
        yield (
            say(f"audit.at_threshold_{results.config.predictions.at_threshold}"),
            counted["at_threshold"],
        )
    for role, count in counted["multiline_records"].items():
        if count:
            yield _of_role(say, "multiline_records", role), count


def _of_role(say: Words, key: str, role: str) -> Said:
    return say("bracketed", text=say.figure(key), detail=say.figure(role))


def audit(say: Words, results: Evaluation) -> Section:
    counted, made_from = results["audit"], results["fingerprint"]
    roles = [role for role in (*results.config.tables, "inspected") if role in counted]
    counts = [(say("audit.rows", role=say.figure(role)), counted[role]) for role in roles]
    filtered = counted["left_out_by_where"].items()
    counts += [(_of_role(say, "left_out_by_where", role), n) for role, n in filtered if n]
    rows = [[Cell(label), count_cell(n)] for label, n in (*counts, *let_through(say, results))]
    spellings = [(name, ", ".join(others)) for name, others in counted["merged_spellings"].items()]
    unused = [
        (say.figure(role), say.some(columns, _MOST_COLUMNS))
        for role, columns in counted["unused_columns"].items()
        if columns
    ]
    made = [(say("front.config"), made_from["config"]), *made_from["files"].items()]
    made += made_from.get("artifacts", {}).items()
    made += [(say("audit.sized", path=path), sha) for path, sha in made_from["images"].items()]
    tables = [
        Table(cells(say("audit.what"), say("count")), rows),
        _pairs(say.figure("merged_spellings"), say("audit.spellings"), spellings),
        _pairs(say.figure("unused_columns"), say("audit.columns"), unused),
        _pairs(say("threshold"), say("value"), list(_thresholds(results))),
        _pairs(say("audit.metadata"), say("value"), flattened(results.config.metadata)),
        _pairs(say("front.input"), "SHA-256", made),
    ]
    return Section("audit", [table for table in tables if table.rows])


def _thresholds(results: Evaluation) -> Iterator[tuple[str, str]]:
    for role, model in results.config.models.items():
        for key, threshold in model.thresholds.items():
            for member, value in threshold.values.items():
                yield f"{role}.{key}{f' ({member})' if member else ''}", exact(value)


def _pairs(first: Text, second: Text, pairs: Sequence[tuple[Text, Text]]) -> Table:
    rows = [cells(*pair) for pair in pairs[:_MOST_ROWS]]
    return Table(cells(first, second), rows, total=len(pairs), brief=_MOST_ROWS, labels=2)


def terms(say: Words, *, is_study: bool) -> Section:
    keys = _STUDY_TERMS * is_study + _TERMS
    rows = [cells(say(f"figure.{key}"), say(f"term.{key}")) for key in keys]
    return Section("terms", [Table(cells(say("term"), say("term.meaning")), rows, labels=2)])
