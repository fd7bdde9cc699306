"""Asks how the report groups the parts: by line or product, by day, and into whole parts."""

from ..common import limits
from ..common.language import tr
from .interview import Interview, named_columns, needed
from .question import Choice
from .tables import InputTable, TableColumn, column_choices
from .times import holds_times, time_key


def ask_breakdown(interview: Interview, free: dict[TableColumn, InputTable]) -> None:
    """`free` has the columns that have no role yet, each with its table."""
    by_name = {column.name: column for column in free}
    columns = [column for column in by_name.values() if not column.has_fractions]
    is_audit = interview.get("labels.missing") == "estimate"
    if not is_audit and not interview.has("study", "labels.count"):
        interview.offer(
            "unit",
            "many",
            tr("If several rows or images show one part, which columns name that part?"),
            column_choices(c for c in columns if 1 < c.distinct < free[c].rows),
            hint=tr("A part is then rejected if any of its images is, and the rates count parts."),
        )
        sizes = [
            column for column in by_name.values() if column.number_range and not column.pattern
        ]
        text = tr("Which column has the measured size of each defect, if any?")
        hint = tr("The report then shows which sizes the model finds.")
        interview.offer("detection.size", "one", text, column_choices(sizes), hint=hint)
    if not interview.has("slices"):
        _ask_slices(interview, free, columns)
    _add_slice_of_thresholds(interview)


def _add_slice_of_thresholds(interview: Interview) -> None:
    """A column by which the thresholds differ must be a slice."""
    by, slices = interview.get("predictions.threshold.by"), interview.get("slices") or []
    if by not in {None, "class"} and by not in slices:
        interview.replace("slices", named_columns(slices) | {by: by})


def _ask_slices(
    interview: Interview, free: dict[TableColumn, InputTable], columns: list[TableColumn]
) -> None:
    by_name = {column.name: column for column in columns}
    is_audit = interview.get("labels.missing") == "estimate"
    groups = [
        c for c in columns if 1 < c.distinct <= limits.SLICE_VALUES and c.distinct < free[c].rows
    ]
    text = tr("By which columns do you want the results broken down, such as line or product?")
    names = needed(interview.offer("slices", "many", text, column_choices(groups)) or [])
    if is_audit and names:
        text = tr("Was a different share of the parts audited for each value of these columns?")
        interview.offer(
            "labels.strata", "many", text, column_choices(map(by_name.__getitem__, names))
        )
    times = [column for column in columns if holds_times(column)]
    if times and not interview.has("study"):
        _ask_periods(interview, {column: free[column] for column in times}, names)


def _ask_periods(
    interview: Interview, times: dict[TableColumn, InputTable], others: list[str]
) -> None:
    name = interview.ask(
        "time",
        "one",
        tr("Which column has the time, if you want a control chart?"),
        column_choices(times),
        keys=["slices"],
        default="",
        importance="confirm",
        is_optional=True,
    )
    if not name:
        return
    choices = [
        Choice("day", tr("One day")),
        Choice("week", tr("One week")),
        Choice("month", tr("One month")),
    ]
    text = tr("What does one point of the control chart cover?")
    every = needed(interview.ask("every", "one", text, choices, keys=["slices"], default="day"))
    column = next(column for column in times if column.name == name)
    keys = time_key(interview, f"slices.{every}", times[column], column)
    interview.replace("slices", named_columns(others) | {every: keys | {"every": every}})
    text = tr("If the times are in UTC, what is the plant's time zone, such as Asia/Taipei?")
    interview.offer("timezone", "text", text)
