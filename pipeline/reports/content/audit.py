"""What was read, what the config let through, and what the terms mean."""

from collections.abc import Iterator, Sequence
from typing import Any

from ...config import Predictions, Threshold
from ...results.evaluation import Evaluation
from ...results.run_results import RunResults
from ...wording.numbers import exact
from ...wording.parts import Cell, Section, Table, cells, count_cell
from ...wording.words import Said, Text, Words

_MOST_ROWS = 200
_MOST_NAMED = 3
_MOST_COLUMNS = 30
_MOST_SHEETS = 62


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
    above, below = (">", "<") if model.at_threshold == "pass" else ("≥", "≤")
    return above if model.sign > 0 else below


def threshold_by(say: Words, threshold: Threshold) -> Text:
    return say("threshold.class") if threshold.by == "class" else say.slice_name(threshold.by)


def threshold_values(threshold: Threshold) -> list[str]:
    """As in `0.5`, or `0.5 (P1)` and `0.7 (P2)`."""
    return [
        exact(value) + (f" ({name})" if name else "") for name, value in threshold.values.items()
    ]


def decision(say: Words, model: Predictions) -> Said:
    """How a score becomes a verdict. Many thresholds are given by their range."""

    def rule(key: str, threshold: Threshold) -> Said:
        values, sign = threshold.values, rejecting_sign(model)
        listed = ", ".join(threshold_values(threshold))
        if not threshold.by:
            return say(key, sign=sign, value=listed)
        if len(values) > _MOST_NAMED:
            listed = " – ".join(map(exact, sorted({min(values.values()), max(values.values())})))
        by = say("threshold.by", by=threshold_by(say, threshold), listed=listed)
        return say(key, sign=sign, value=by)

    if not model.threshold:
        return say("threshold.none")
    band = rule("threshold.review", model.review_threshold) if model.review_threshold else ""
    return say.join([rule("threshold.reject", model.threshold), band])


def let_through(say: Words, evaluation: Evaluation) -> Iterator[tuple[Text, int]]:
    counted = evaluation.run.audit
    for role, source in evaluation.config.inputs.items():
        key = f"missing_{role}"
        treated = say(f"audit.missing_{source.missing}")
        yield say("bracketed", text=say.metric(key), detail=treated), counted.count(key)
    yield say.metric("borderline"), counted.count("borderline")
    for key in ("on_borderline", "without_unit"):
        if key in counted:
            yield say.metric(key), counted.count(key)
    if evaluation.config.predictions.threshold:
        yield (
            say(f"audit.at_threshold_{evaluation.config.predictions.at_threshold}"),
            counted.count("at_threshold"),
        )
    for role, table in evaluation.config.tables.items():
        if table.skip_last:
            yield of_role(say, "sheets.skip_last", role), table.skip_last
    for role, count in counted.counts("multiline_records").items():
        if count:
            yield of_role(say, "metric.multiline_records", role), count


def of_role(say: Words, key: str, role: str) -> Said:
    """A label with the input that it is about, as in "Filtered (Labels)"."""
    return say("bracketed", text=say(key), detail=say.metric(role))


def audit(say: Words, evaluation: Evaluation) -> Section:
    counted, made_from = evaluation.run.audit, evaluation.run.fingerprint
    roles = [role for role in (*evaluation.config.tables, "inspected") if role in counted]
    counts: list[tuple[Text, int]] = [
        (say("audit.rows", role=say.metric(role)), counted.count(role)) for role in roles
    ]
    if "rows_of_counts" in counted:
        counts.append((say.metric("rows_of_counts"), counted.count("rows_of_counts")))
    for key in ("left_out_by_where", "retests"):
        counts += [
            (of_role(say, f"metric.{key}", role), n) for role, n in counted.counts(key).items() if n
        ]
    rows = [[Cell(label), count_cell(n)] for label, n in (*counts, *let_through(say, evaluation))]
    spellings = [(name, ", ".join(others)) for name, others in counted.merged_spellings.items()]
    unused = [
        (say.metric(role), say.some(columns, _MOST_COLUMNS))
        for role, columns in counted.unused_columns.items()
        if columns
    ]
    sheets = [
        (say.metric(role), say.some(names, _MOST_SHEETS)) for role, names in counted.sheets.items()
    ]
    made: list[tuple[Text, Text]] = [
        (say("front.config"), made_from.config),
        *made_from.files.items(),
    ]
    made += (made_from.artifacts or {}).items()
    made += [(say("audit.sized", path=path), sha) for path, sha in made_from.images.items()]
    tables = [
        Table(cells(say("audit.what"), say("count")), rows),
        _pairs(say.metric("merged_spellings"), say("audit.spellings"), spellings),
        _pairs(say.metric("unused_columns"), say("audit.columns"), unused),
        _pairs(say("sheets.read"), say("sheets.names"), sheets),
        _pairs(say("threshold"), say("value"), list(_thresholds(evaluation))),
        _pairs(say("audit.metadata"), say("value"), flattened(evaluation.config.metadata)),
        _pairs(say("front.input"), "SHA-256", made),
    ]
    return Section("audit", [table for table in tables if table.rows])


def _thresholds(evaluation: Evaluation) -> Iterator[tuple[str, str]]:
    for role, model in evaluation.config.models.items():
        for key, threshold in model.thresholds.items():
            for name, value in threshold.values.items():
                yield f"{role}.{key}{f' ({name})' if name else ''}", exact(value)


def _pairs(first: Text, second: Text, pairs: Sequence[tuple[Text, Text]]) -> Table:
    rows = [cells(*pair) for pair in pairs[:_MOST_ROWS]]
    return Table(cells(first, second), rows, total=len(pairs), brief=_MOST_ROWS, labels=2)


def terms(say: Words, run: RunResults) -> Section:
    keys = [*run.kind.terms, *run.kind.common_terms]
    rows = [cells(say(f"metric.{key}"), say(f"term.{key}")) for key in keys]
    return Section("terms", [Table(cells(say("term"), say("term.meaning")), rows, labels=2)])
