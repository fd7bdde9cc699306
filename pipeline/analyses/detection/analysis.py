"""What the defects' sizes add to a run."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any

from ...common.language import tr
from ...config import Config
from ...metrics.measurement import Tree
from ...results.analysis import Analysis, Design, Plot
from ...results.evaluation import Evaluation
from ...results.run_results import RunResults
from ...wording.parts import Fact, Section
from ...wording.words import Words
from . import report
from .results import FITTED_SIZES, RECORDS, SEEN_SIZES, DetectionResults

if TYPE_CHECKING:
    from ...tally.counter import SampleCounter
    from .counting import SizedDefects

PLOT = Plot("plots/detection.json", "scatter", x="size", y="found_rate")


class DetectionCurve(Analysis["SizedDefects"]):
    switch = "detection"
    records = RECORDS
    plot = PLOT

    def is_asked_for(self, config: Config) -> bool:
        has_a_gate = any(rule.path[0] == "detection" for rule in config.gates)
        return config.detection is not None or config.has_boxes or has_a_gate

    def check_config(self, config: Config, design: Design) -> Iterable[str]:
        if any(rule.path[0] == "detection" for rule in config.gates):
            message = tr(
                "The detection curve takes no gate, because it is only an estimate. Remove this "
                "gate. To limit the misses of larger defects, add a slice such as size: {bins: "
                "[0.5]}. Then limit the miss_kill_rate of one bin. For boxes or masks, set "
                "labels.min_length, and limit boxes.miss_kill_rate."
            )
            yield config.document.problem(("gates", "detection"), message)
        if config.detection and (reason := _why_no_column(config)):
            yield config.document.problem(("detection",), reason)

    def count(self, counter: SampleCounter) -> SizedDefects:
        from .counting import sized_defects

        return sized_defects(counter)

    def measure(self, counted: SizedDefects, metrics: Tree) -> Tree:
        from .metrics import detection

        return {"detection": detection(counted)}

    def cautions(self, say: Words, evaluation: Evaluation) -> Iterable[Fact]:
        return report.cautions(say, DetectionResults.of(evaluation.run))

    def sections(self, say: Words, evaluation: Evaluation) -> Iterable[Section]:
        return [report.detection_section(say, DetectionResults.of(evaluation.run))]

    def plot_points(self, evaluation: Evaluation) -> Iterable[Mapping[str, Any]]:
        found = DetectionResults.of(evaluation.run)
        for each in found.bins:
            yield {
                "size": each.size,
                "found_rate": each.found.value,
                "defects": each.found.n,
                "fitted_rate": found.fitted_share(each.size),
            }

    def summary_lines(self, say: Words, run: RunResults) -> Mapping[str, Mapping[str, str]]:
        sizes = report.size_texts(DetectionResults.of(run))
        keys = [key for key in FITTED_SIZES[1:] if key in sizes] or SEEN_SIZES
        shown = {key: sizes[key] for key in keys if key in sizes}
        return {"detection": shown} if shown else {}


def _why_no_column(config: Config) -> str | None:
    if config.has_boxes:
        return tr(
            "This key has no effect, because both inputs have boxes or masks. The curve then uses "
            "the length of each labelled defect. Remove this key."
        )
    if config.labels.missing == "estimate":
        return tr(
            "This key can't be used together with labels.missing: estimate. An audit labels only "
            "a few of the accepted parts, so the curve would leave out most of the misses. Use "
            "this key on a test set in which every part has a label."
        )
    if config.study:
        return tr(
            "This key can't be used together with study, because the decisions on one part aren't "
            "independent. Make the curve in a separate run, and use only the first trial of one "
            "appraiser."
        )
    return None
