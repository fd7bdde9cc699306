"""The key `where`: which rows are kept, and what the labels' choice means for the other inputs."""

from ..common import limits
from ..common.errors import KillgateError, fault, quoted
from ..common.names import fold
from ..common.verdict_words import is_unknown_word
from ..config import Labels, Reading
from ..engine import Engine, Relation, sql
from .cleaning import is_blank
from .loaded import Loaded


def _matches(columns: list[int]) -> str:
    return " AND ".join([f"where_{index} IS NOT NULL" for index in columns] or ["TRUE"])


def with_kept(query: str, source: Reading | None, left_out_ids: Relation | None) -> str:
    """Adds the column `kept`. `left_out_ids` is what `ids_left_out_by` gave, for the other inputs."""
    own = _matches(list(range(len(source.where if source else ()))))
    if not left_out_ids:
        return f"SELECT *, {own} AS kept FROM ({query}) AS a"
    # This input's `where` must not hide that a sample has no label.
    hidden = "FALSE" if own == "TRUE" else f"NOT bool_or({own}) OVER (PARTITION BY a.id)"
    return f"""SELECT a.*, CASE WHEN b.id IS NULL THEN {own} ELSE unlabelled AND ({own} OR {hidden}) END AS kept
        FROM ({query}) AS a LEFT JOIN {left_out_ids} AS b ON a.id = b.id"""


def ids_left_out_by(labels: Loaded, source: Labels) -> Relation | None:
    """The ids that the labels' `where` leaves out, each with whether it is `unlabelled`."""
    if not labels.survey.left_out or source.missing == "good":
        return None
    engine, rows = labels.engine, labels.canonical.answers(labels.table)
    unlabelled = _has_no_label(engine, labels, rows)
    if source.missing == "estimate":
        unlabelled += " AND " + _matches(_choosing_columns(engine, rows, unlabelled, source))
    return engine.keep(f"""SELECT id, bool_and({unlabelled}) AS unlabelled FROM {rows} AS a
        WHERE id IS NOT NULL GROUP BY id HAVING NOT bool_or(kept)""")


def _has_no_label(engine: Engine, labels: Loaded, rows: Relation) -> str:
    """SQL for a label that is blank, or is a word like "pending" that only left-out rows have."""
    left_out = f"SELECT DISTINCT class FROM {rows} AS a WHERE NOT kept AND class <> ''"
    known = {*map(fold, labels.survey.classes), *labels.renaming.names}
    words = [
        word
        for (word,) in engine.rows(f"{left_out} LIMIT {100 * limits.CLASSES}")
        if is_unknown_word(word) and fold(word) not in known
    ]
    return sql.any_of([is_blank("class"), f"class IN ({sql.texts(['', *words])})"])


def _choosing_columns(engine: Engine, rows: Relation, blank: str, source: Labels) -> list[int]:
    """The columns of `where` that leave out labelled rows, and so choose a part of the line.

    Unlabelled rows must go with them, or the labelled share would be of another population.
    """
    places = range(len(source.where))
    drops = [f"count_if(where_{index} IS NULL AND NOT {blank})" for index in places]
    [dropped] = engine.rows(f"SELECT {', '.join(drops)} FROM {rows} AS a")
    if not (choosing := [index for index in places if dropped[index]]):
        return []
    chosen = _matches(choosing)
    [(total, kept, blanks, kept_blanks)] = engine.rows(f"""
        SELECT count(*), count_if({chosen}), count_if({blank}), count_if({chosen} AND {blank}) FROM {rows} AS a""")
    # A flag for "was audited" with one stray label must not pass for a choice of line or day.
    if kept_blanks / kept < (blanks - kept_blanks) / (total - kept) / 10:
        summary = (
            f"labels.where leaves out {blanks - kept_blanks:,} unlabelled rows and keeps only "
            f"{kept_blanks:,}, so it may be choosing the audited parts."
        )
        fix = "with estimate, the unlabelled rows must stay: take any column that marks the audit out of where."
        raise KillgateError(fault(summary, [], fix))
    return choosing


def require_same_filter(labels: Loaded, other: Loaded) -> None:
    """In an estimate, the labels' `where` can't choose among samples that the labels have no row for."""
    engine, own = other.engine, _matches(list(range(len(other.needs.source.where))))
    unlisted = f"kept AND NOT EXISTS (SELECT 1 FROM {labels.table} AS b WHERE b.id = a.id)"
    if all(
        engine.rows(f"SELECT 1 FROM {other.table} AS a WHERE {condition} LIMIT 1")
        for condition in (f"{own} AND NOT kept", unlisted)
    ):
        summary = "labels.where leaves out labelled samples, but not the unlabelled ones like them."
        fix = f"with estimate, give {other.role} the same where."
        if other.role == "inspected":
            fix = "with estimate, list in inspected only the parts that the where would keep."
        raise KillgateError(fault(summary, [], fix))


def refuse_unmatched_values(engine: Engine, role: str, source: Reading, table: Relation) -> None:
    """A misspelt value would leave its rows out without a word."""
    wanted = [
        (index, column, place, value)
        for index, (column, values) in enumerate(source.where.items())
        for place, value in enumerate(values)
        if fold(value) not in map(fold, values[:place]) and not (value == "*" and values[1:])
    ]
    # Of the attributes, only the samples' rows are here, and one that is left out is an error anyway.
    if not wanted or role == "attributes":
        return
    counts = ", ".join(f"count_if(where_{index} = {place})" for index, _, place, _ in wanted)
    [found] = engine.rows(f"SELECT {counts} FROM {table}")
    problems = [
        f"{role}.where: no row has {quoted(value)} in the column {column}. Check its spelling, and "
        "that the file is whole."
        for (_, column, _, value), count in zip(wanted, found, strict=True)
        if not count
    ]
    if problems:
        raise KillgateError(*problems)


def count_left_out_for_a_blank(labels: Loaded, source: Labels) -> int:
    """The rows that `where` leaves out only because a cell is blank. "*" asks for just that."""
    is_kept_or_unknown = [
        f"where_{index} IS NOT NULL"
        if "*" in values
        else f"(where_{index} IS NOT NULL OR where_{index}_is_blank)"
        for index, values in enumerate(source.where.values())
    ]
    if not labels.survey.left_out or not is_kept_or_unknown:
        return 0
    condition = " AND ".join(["NOT kept", *is_kept_or_unknown])
    [(count,)] = labels.engine.rows(f"SELECT count(*) FROM {labels.table} AS a WHERE {condition}")
    return int(count)
