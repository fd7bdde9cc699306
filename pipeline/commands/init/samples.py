"""Finds which rows are the samples, which columns name them, and how the two inputs match."""

from dataclasses import replace
from itertools import product

from ...common.errors import listed
from ...common.names import fold
from ...config.values import as_list
from ...inputs.id_patterns import matching_pattern
from . import study
from . import vocabulary as usual
from .draft import ROLES, Draft, with_counts
from .tables import SampledColumn, SampledTable, keys_of

_COMPARED_IDS = 20_000
_TRIED_COLUMNS = 3


def kept_rows(draft: Draft, role: str, table: SampledTable) -> SampledTable:
    """Sets `where`, and gives the rows that it keeps. A model must not be judged on its training data."""
    for column in table.columns:
        is_split = usual.mentions_split(column.name) and 1 < column.distinct < 6
        if role == "labels" and is_split and not column.is_coded:
            if "test" in column.values:
                draft.put("labels.where", {column.key: "test"}, "The other splits are left out.")
            question = f"Which rows are judged? Write {{{column.key}: NAME}}, with one or a list of"
            draft.ask("labels.where", f"{question}: {with_counts(column.counts)}.")
        if usual.mentions_outline(column.name) and column.filled < table.rows:
            draft.put(f"{role}.where", {column.key: "*"}, "A row with no pixels is no defect.")
            draft.put(f"{role}.repeated", "worst")
            draft.put(f"{role}.missing", "good" if role == "labels" else "pass")
    where = draft.get(f"{role}.where") or {}
    for key, values in where.items() if isinstance(where, dict) else ():
        column = table.column(key)
        filled = f"{column.cell} IS NOT NULL"
        table = table.where(
            filled if "*" in as_list(values) else table.is_one_of(column, as_list(values))
        )
    return table


def side_by_side(
    draft: Draft, labels: SampledTable | None, predictions: SampledTable | None, *, has_boxes: bool
) -> SampledTable | None:
    """Sets the ids, and gives one table with the columns of both inputs.

    It gives None for boxes and masks, and while the ids are still open.
    """
    if has_boxes or not labels or not predictions:
        for role, table in zip(ROLES, (labels, predictions), strict=True):
            if table:
                for column in _id_candidates(table)[:1]:
                    draft.put(f"{role}.id", column.key)
                _ask_id(draft, role, table)
        return None
    parts = id_columns(draft, "predictions", predictions) or _id_candidates(predictions)
    study.propose(draft, predictions, parts)
    if labels is not predictions:
        _match_ids(draft, labels, predictions)
        return _joined(draft, labels, predictions)
    # With no id, each row of a shared table is a sample.
    if key := draft.get("labels.id") or draft.get("predictions.id") or (parts and parts[0].key):
        for role in ROLES:
            draft.put(f"{role}.id", key)
    return labels


def _id_candidates(table: SampledTable) -> list[SampledColumn]:
    """Gives the columns that could name the sample, with the likeliest first."""

    def could(column: SampledColumn) -> bool:
        if column.truth_hint or column.is_setting:
            return column.has_file_names and column.filled == table.rows
        if usual.mentions_id(column.name) or column.has_file_names:
            return 2 * column.filled > table.rows and not column.has_fractions
        return column.distinct == table.rows > 1 and not column.is_coded

    def rank(column: SampledColumn) -> tuple[int, ...]:
        is_unique, is_named = column.distinct == table.rows, usual.mentions_id(column.name)
        return not _is_counter(column), is_unique, is_named, column.has_file_names, column.distinct

    return sorted(filter(could, table.columns), key=rank, reverse=True)


def _is_counter(column: SampledColumn) -> bool:
    """Tells whether a column counts up from 0 or 1, and so may only number the rows."""
    low, high = column.number_range or (-1, -1)
    return low in {0, 1} and high - low + 1 == column.distinct == column.filled


def id_columns(draft: Draft, role: str, table: SampledTable) -> list[SampledColumn]:
    """Gives the columns of the id that the draft has so far."""
    return [table.column(key) for key in as_list(draft.get(f"{role}.id") or [])]


def _ask_id(draft: Draft, role: str, table: SampledTable, reason: str = "") -> None:
    question = f"{reason} Which column names the sample? The choices are: {keys_of(table.columns)}."
    draft.ask(f"{role}.id", question.strip(), lambda ids: list(map(table.column, as_list(ids))))


def _match_ids(draft: Draft, labels: SampledTable, predictions: SampledTable) -> None:
    """Sets the two columns that have the same ids, with a pattern if only folders or extensions differ."""
    tables = dict(zip(ROLES, (labels, predictions), strict=True))
    if all(draft.has(f"{role}.id") for role in ROLES):
        return
    ours, theirs = (
        id_columns(draft, role, table)[:1] or _id_candidates(table)[:_TRIED_COLUMNS]
        for role, table in tables.items()
    )
    for pair in product(ours, theirs):
        # Any two columns of row numbers match, so they must not hide that the real ids don't.
        if any(map(_is_counter, pair)):
            names = {fold(column.name) for column in pair}
            are_ids = len(names) == 1 or not any(map(usual.mentions_position, names))
            if not are_ids or not (_is_counter(ours[0]) or _is_counter(theirs[0])):
                continue
        first, second = map(_some_ids, tables.values(), pair)
        pattern = None if set(first) == set(second) else matching_pattern(first, second)
        if pattern or set(first) & set(second):
            for role, column in zip(ROLES, pair, strict=True):
                if pattern and isinstance(column.key, str):
                    comment = "The two inputs' ids differ by folder or extension."
                    draft.replace(f"{role}.id", {"column": column.key, "pattern": pattern}, comment)
                draft.put(f"{role}.id", column.key)
            return
    for (role, table), found in zip(tables.items(), (ours, theirs), strict=True):
        example = f" These are like {listed(_some_ids(table, found[0])[:2])}." if found else ""
        _ask_id(draft, role, table, f"It isn't clear which ids meet.{example}")


def _some_ids(table: SampledTable, column: SampledColumn) -> list[str]:
    """Gives the first ids in the order of their file names, so that two long inputs give the same samples."""
    rest = f"WHERE id IS NOT NULL ORDER BY parse_filename(id, true), id LIMIT {_COMPARED_IDS}"
    return [name for (name,) in table.select(f"DISTINCT {column.cell} AS id", rest)]


def _joined(draft: Draft, labels: SampledTable, predictions: SampledTable) -> SampledTable | None:
    """Joins the two inputs. `label_id` or `prediction_id` is NULL for a sample that its input lacks."""
    ids = [id_columns(draft, *pair) for pair in zip(ROLES, (labels, predictions), strict=True)]
    if not all(ids):
        return None
    ours, theirs = (f"concat_ws('/', {', '.join(c.cell for c in columns)})" for columns in ids)
    name = labels.engine.keep(f"""
        SELECT * FROM (SELECT DISTINCT ON (label_id) {ours} AS label_id, * FROM {labels.relation})
        FULL JOIN (SELECT {theirs} AS prediction_id, * FROM {predictions.relation})
            ON label_id = prediction_id
        WHERE label_id IS NOT NULL OR prediction_id NOT IN (SELECT {ours} FROM {labels.whole})""")
    return replace(labels, relation=name, columns=labels.columns + predictions.columns)
