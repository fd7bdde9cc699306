"""An analysis needs nothing but its own class, and its place in the list."""

from typing import ClassVar

from killgate.analyses import registry
from killgate.metrics.measurement import Measurement
from killgate.metrics.record import Harm, Metric
from killgate.results.analysis import Analysis
from killgate.wording.parts import Fact


class CountOfRejects(Analysis):
    records: ClassVar = {"rejects": Metric("count", "samples", "neither", Harm.NONE)}

    def is_asked_for(self, config):
        return True

    def count(self, counter):
        return counter.samples.census.having(lambda batch: batch.outcome == "rejected")

    def measure(self, counted, metrics):
        return {"rejects": Measurement.count(counted)}

    def cautions(self, say, evaluation):
        return [Fact("Parts in the red bin", str(evaluation.run.whole.count("rejects")))]


def test_its_metric_is_gated_stored_and_shown(project, monkeypatch):
    monkeypatch.setattr(registry, "ANALYSES", [*registry.ANALYSES, CountOfRejects()])
    project.files().config("gates: {rejects: {max: 1}}")
    assert project.cli("run", "config.yaml").exit_code == 1
    assert project.output("results.json")["rejects"] == 2
    assert "| Parts in the red bin | 2 |" in project.output("report.md")
    assert project.cli("gate", "config.yaml").exit_code == 1
