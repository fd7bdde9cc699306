"""The config's section `study`."""

from typing import Annotated, Any, Self

from pydantic import Field, PlainValidator, TypeAdapter, model_validator

from ...common.errors import fault
from ...common.language import tr
from ...config.columns import AnyColumn, Column, Columns, refuse_doubled
from ...config.values import BadKey, ConfigSection, Name, repeats_a_name

_ByAppraiser = dict[Name, Columns]


def _map_or_list(given: Any) -> Any:
    """Checks only the form that was given, so that an error speaks of that form alone."""
    return TypeAdapter(_ByAppraiser if isinstance(given, dict) else Columns).validate_python(given)


_TrialColumns = Annotated[
    dict[str, list[Column]] | list[Column],
    PlainValidator(_map_or_list, json_schema_input_type=_ByAppraiser | Columns),
]


class Study(ConfigSection):
    appraiser: AnyColumn | None = Field(default=None, description="The column of who judged.")
    trial: AnyColumn | None = Field(default=None, description="The column of the trial.")
    columns: _TrialColumns = Field(
        default={},
        description="For a wide sheet: a column for each trial, or a map of appraiser to those.",
    )

    @property
    def named_appraisers(self) -> list[str]:
        """The appraisers that the config itself names, if each has columns of their own."""
        return list(self.columns) if isinstance(self.columns, dict) else []

    @property
    def decision_columns(self) -> list[Column]:
        """The columns of a wide sheet: all of one appraiser's trials, and then the next one's."""
        if isinstance(self.columns, list):
            return self.columns
        return [column for trials in self.columns.values() for column in trials]

    @property
    def trials_in_a_row(self) -> int:
        """How many trials of one appraiser a row holds."""
        return len(self.decision_columns) // (len(self.named_appraisers) or 1) or 1

    @property
    def trial_headings(self) -> list[str]:
        """The trials' names, if each trial has one column with a heading of its own."""
        headings = [column.column for column in self.decision_columns]
        return [] if self.named_appraisers or len(set(headings)) < len(headings) else headings

    @model_validator(mode="after")
    def _long_or_wide(self) -> Self:
        if self.columns and self.trial:
            summary = tr(
                "This key can't be used together with trial, because each of these columns is a "
                "trial."
            )
            fixes = [
                tr("If each trial has a column of its own, remove study.trial."),
                tr("If each trial has a row of its own, remove study.columns."),
            ]
            raise BadKey(fault(summary, [], fixes), "columns")
        refuse_doubled(self.decision_columns, "columns")
        if isinstance(self.columns, dict) and self.columns:
            self._check_named_appraisers(self.columns)
        return self

    def _check_named_appraisers(self, columns: dict[str, list[Column]]) -> None:
        if self.appraiser:
            summary = tr("This map names the appraisers, and study.appraiser names them too.")
            fixes = [
                tr("If each appraiser has columns of their own, remove study.appraiser."),
                tr(
                    "If each appraiser has rows of their own, give a plain list, as in "
                    "columns: [Trial1, Trial2]."
                ),
            ]
            raise BadKey(fault(summary, [], fixes), "columns")
        if len({len(trials) for trials in columns.values()}) > 1:
            raise BadKey(
                tr(
                    "Some appraisers have more trials than others. Give every appraiser the same number of columns."
                ),
                "columns",
            )
        if repeats_a_name(columns):
            raise BadKey(
                tr(
                    "One appraiser is named twice. Names that differ only in letter case count as "
                    "the same. Give each appraiser a different name."
                ),
                "columns",
            )
