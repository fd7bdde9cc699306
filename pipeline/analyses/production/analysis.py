"""What `production` adds to a run."""

from collections.abc import Iterable, Mapping
from typing import ClassVar

from ...config import Config
from ...metrics.measurement import Tree
from ...metrics.record import Records
from ...results.analysis import Analysis
from ...results.evaluation import Evaluation
from ...results.run_results import RunResults
from ...wording.numbers import metric_text, short, short_percent
from ...wording.parts import Section, Table, cells
from ...wording.words import Words
from .metrics import RECORDS, production


class ProductionLine(Analysis[None]):
    switch = "production"
    records: ClassVar[Records] = {"production": RECORDS}

    def is_asked_for(self, config: Config) -> bool:
        return config.production is not None

    def derive(self, config: Config, metrics: Tree) -> Tree:
        assert config.production
        return {"production": production(config.production, metrics)}

    def sections(self, say: Words, evaluation: Evaluation) -> Iterable[Section]:
        line, projected = evaluation.config.production, evaluation.run.whole.part("production")
        assert line
        rows = [
            cells(say.metric(name), say(f"production.{name}"), metric_text(record, projected[name]))
            for name, record in RECORDS.items()
        ]
        notes = [say("note.production", rate=short_percent(line.defect_rate))]
        if line.overkill_cost is not None and line.miss_cost is not None:
            costs = {"overkill": short(line.overkill_cost), "miss": short(line.miss_cost)}
            notes.append(say("note.costs", **costs))
        head = cells(say("metric"), say("term.meaning"), say("value"))
        return [Section("production", [Table(head, rows, labels=2)], notes)]

    def summary_lines(self, say: Words, run: RunResults) -> Mapping[str, Mapping[str, str]]:
        projected = run.whole.part("production")
        defined = [name for name in RECORDS if projected.value(name) is not None]
        return {
            "production": {name: metric_text(RECORDS[name], projected[name]) for name in defined}
        }
