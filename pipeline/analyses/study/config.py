"""The config's section `study`."""

from typing import Self

from pydantic import Field, model_validator

from ...common.names import fold
from ...config.columns import AnyColumn, Columns, refuse_doubled
from ...config.values import BadKey, ConfigSection, Name


class Study(ConfigSection):
    appraiser: AnyColumn | None = Field(default=None, description="The column of who judged.")
    trial: AnyColumn | None = Field(default=None, description="The column of the trial.")
    columns: dict[Name, Columns] = Field(
        default={}, description="For a wide sheet: each appraiser's columns, one for each trial."
    )

    @model_validator(mode="after")
    def _long_or_wide(self) -> Self:
        if self.columns and (self.appraiser or self.trial):
            raise BadKey("can't go with appraiser or trial.", "columns")
        if len({len(trials) for trials in self.columns.values()}) > 1:
            raise BadKey("every appraiser needs as many trials as the others.", "columns")
        refuse_doubled([c for trials in self.columns.values() for c in trials], "trials", "columns")
        if len(set(map(fold, self.columns))) < len(self.columns):
            raise BadKey("an appraiser is named twice (letter case is ignored).", "columns")
        return self
