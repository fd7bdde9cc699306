"""Refuses a table of counts in which some parts would count twice, or that is no such table."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from ...common import limits
from ...common.errors import fault
from ...common.language import tr, tr_later
from ...common.names import fold, trimmed
from ...common.placeholders import stands_for_blank
from ...common.total_words import is_total
from ...engine import sql
from ...inputs.canonical import FAULTY
from ...inputs.loaded import Loaded
from ...inputs.loading import Inputs

_LEAVE_OUT = tr_later(
    "If these rows are totals, their parts would be counted twice. Remove these rows, or leave "
    "them out with labels.where."
)


def problems_of_the_table(inputs: Inputs) -> Iterator[str]:
    labels = inputs.roles["labels"]
    if labels.cells.has_own_ids:
        summary = tr(
            "labels.count says that each row stands for several parts. But {file} has a column "
            "named 'id', so each row seems to be one part.",
            file=labels.name,
        )
        fix = [
            tr("If each row is one part, remove labels.count."),
            tr("If 'id' holds only row numbers, rename that column in the file."),
        ]
        yield fault(summary, [], fix)
    elif totals := _rows_of_totals(inputs):
        yield from totals
    elif blanks := _blank_labels(labels):
        yield from blanks
    elif labels.survey.rows > limits.COUNTED_PARTS:
        yield (
            tr(
                "labels: the counts add up to {total:,}, which is over the limit of {most:,} "
                "parts. Check the counts, or judge a shorter period.",
                total=labels.survey.rows,
                most=limits.COUNTED_PARTS,
            )
        )


def _blank_labels(labels: Loaded) -> list[str]:
    """In a table with a row for each sample, these may be unlabelled parts. Here they can't be."""
    if not (blanks := [value for value in labels.survey.classes if not trimmed(value)]):
        return []
    fix = tr(
        "Write the true class on every row. A pivot table or a merged cell often has the class only on its first row."
    )
    condition = f"class IN ({sql.texts(blanks)}) AND flaw <> {FAULTY}"
    return labels.problem("class", tr("a count but no label"), condition, fix)


def _rows_of_totals(inputs: Inputs) -> list[str]:
    """The word Total may stand in any column, also in one that the run doesn't use."""
    labels = inputs.roles["labels"]
    times_named = Counter(map(fold, labels.cells.header))
    headings = [
        trimmed(name) for name in labels.cells.header if fold(name) and times_named[fold(name)] == 1
    ]
    table = inputs.read_again("labels", headings)
    columns = {fold(heading): f"unused_{place}" for place, heading in enumerate(headings)}
    answers = [fold(c.column) for loaded in inputs.roles.values() for c in loaded.needs.answers]
    classes = [columns[name] for name in answers if name in columns]
    for column in columns.values():
        found = table.engine.rows(f"SELECT DISTINCT {column} FROM {table.rows} AS a")
        values = [value for (value,) in found]
        # If every row says the same, such as All for the line, then no row sums up the others.
        if len(values) > 1 and (
            problems := _named_totals(table, column, values)
            or _unnamed_totals(table, column, values, classes)
        ):
            return problems
    return _tables_of_totals(table, classes)


def _named_totals(table: Loaded, column: str, values: Sequence[str]) -> list[str]:
    if not (totals := list(filter(is_total, values))):
        return []
    fixes = [
        tr(_LEAVE_OUT),
        tr("If they are not totals, replace that word in the file with another name."),
    ]
    return table.problem(
        column, tr('a word that means "total"'), f"{column} IN ({sql.texts(totals)})", fixes
    )


def _unnamed_totals(
    table: Loaded, column: str, values: Sequence[str], classes: Sequence[str]
) -> list[str]:
    """A database's ROLLUP sums up all the lots in rows whose lot is blank."""
    blanks = [value for value in values if not trimmed(value) or stands_for_blank(value)]
    if not (blanks and classes):
        return []
    is_blank, weight = f"{column} IN ({sql.texts(blanks)})", table.needs.weight
    sums = table.engine.rows(f"""
        SELECT {weight.total(is_blank)}, {weight.total(f"NOT {is_blank}")}
        FROM {table.rows} AS a GROUP BY {", ".join(classes)}""")
    if len(sums) < 2 or any(in_blank_rows != in_others for in_blank_rows, in_others in sums):
        return []
    what = tr(
        "a blank cell and a count that looks like a total. The count equals the sum of the other "
        "rows with the same classes"
    )
    return table.problem(
        column,
        what,
        is_blank,
        [tr(_LEAVE_OUT), tr("If they are not totals, fill in the cells.")],
    )


def _tables_of_totals(table: Loaded, classes: Sequence[str]) -> list[str]:
    """A workbook with a sheet for each day often has one more sheet, which sums them up."""
    # A row's id is the name of its file or sheet, and then its number.
    found = table.engine.rows(f"""
        SELECT regexp_extract(id, '^(.*) #', 1), {", ".join([*classes, table.needs.weight.total()])}
        FROM {table.rows} AS a GROUP BY ALL""")
    by_table: dict[str, Counter[tuple[str, ...]]] = defaultdict(Counter)
    for name, *cells, count in found:
        by_table[name][tuple(map(fold, cells))] += count
    whole = sum(by_table.values(), Counter())
    # Two equal tables are copies, and a flawless test in round numbers may add up by chance.
    can_tell = len(by_table) > 2 and len(whole) > 2
    totals = [name for name, counts in by_table.items() if can_tell and counts + counts == whole]
    totals += [
        sheet.full_name
        for sheet in table.cells.sheets
        if len(by_table) > 1 and sheet.full_name in by_table and is_total(sheet.name)
    ]
    if not totals:
        return []
    summary = tr(
        "{table} holds the totals of the other sheets or files, so each part would be counted twice.",
        table=totals[0],
    )
    return [
        fault(
            summary,
            [],
            tr(
                "Read either the totals or the other tables, but not both. Choose them with "
                "labels.sheet or labels.path."
            ),
        )
    ]
