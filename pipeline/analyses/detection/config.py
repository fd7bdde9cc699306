"""The config's section `detection`."""

from pydantic import Field

from ...config.columns import AnyColumn
from ...config.values import ConfigSection


class Detection(ConfigSection):
    size: AnyColumn = Field(description="The column of each defect's measured size.")
