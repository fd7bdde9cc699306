"""The config's section `production`."""

from typing import Self

from pydantic import Field, model_validator

from ...common.language import tr
from ...config.values import BadKey, ConfigSection, Cost, Rate


class Production(ConfigSection):
    defect_rate: Rate = Field(description="The share of the line's parts that are defective.")
    overkill_cost: Cost | None = Field(
        default=None, description="The cost of rejecting a good part."
    )
    miss_cost: Cost | None = Field(
        default=None, description="The cost of accepting a defective part."
    )

    @model_validator(mode="after")
    def _both_costs_or_neither(self) -> Self:
        if (self.overkill_cost is None) != (self.miss_cost is None):
            given = "overkill_cost" if self.miss_cost is None else "miss_cost"
            raise BadKey(
                tr(
                    "One cost has no effect alone. Give both overkill_cost and miss_cost, or neither. A cost may be 0."
                ),
                given,
            )
        return self
