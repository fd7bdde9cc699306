"""The list of the kinds of test and the optional analyses."""

from collections.abc import Callable, Mapping
from typing import Any

from ..config import Config
from ..metrics.record import Records
from ..metrics.records import CORE
from ..results.analysis import Analysis, Design, Plot
from ..results.kind import TestKind
from .baseline.analysis import Baseline
from .counts.analysis import TableOfCounts
from .detection.analysis import DetectionCurve
from .estimate.analysis import Estimate, IgnoredLabels
from .production.analysis import ProductionLine
from .study.analysis import AttributeStudy, StudyWithoutLabels
from .trend.analysis import Trend
from .units.analysis import CountedByUnit

# A run is of the first kind that it asks for. The last one is the plain test of samples.
KINDS: list[TestKind[Any]] = [
    TableOfCounts(),
    Estimate(),
    StudyWithoutLabels(),
    AttributeStudy(),
    CountedByUnit(),
    TestKind(),
]
# In the order of their keys in the results, and of their sections in the reports.
ANALYSES: list[Analysis[Any]] = [
    IgnoredLabels(),
    DetectionCurve(),
    Baseline(),
    ProductionLine(),
    Trend(),
]


def design_of(config: Config) -> Design:
    return _design(lambda analysis: analysis.is_asked_for(config))


def stored_design(document: Mapping[str, Any]) -> Design:
    return _design(lambda analysis: analysis.is_in(document))


def all_records() -> Records:
    return {
        **CORE,
        **{key: node for each in [*KINDS, *ANALYSES] for key, node in each.records.items()},
    }


def all_plots() -> list[Plot]:
    return [each.plot for each in [*KINDS, *ANALYSES] if each.plot]


def _design(has: Callable[[Analysis[Any]], bool]) -> Design:
    kind = next(filter(has, KINDS), KINDS[-1])
    switches = {key: each.switch for each in [*KINDS, *ANALYSES] for key in each.records}
    return Design(kind, [kind, *filter(has, ANALYSES)], all_records(), switches)
