"""What a run found. The reports only read it."""

from dataclasses import dataclass, field
from functools import cached_property
from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Self

import pandas as pd

from .config import Config
from .figures.compute import compute
from .figures.figure import as_document
from .fingerprint import Fingerprint
from .gates.judge import Gate, check_gates
from .gates.verdict import Verdict, verdict
from .tally.model import Tally
from .version import RESULTS_FORMAT


@dataclass(frozen=True, eq=False, repr=False)
class Results:
    """`results["miss_kill_rate"]` reads `results.json`; the properties give DataFrames."""

    config: Config
    tally: Tally
    figures: dict[str, Any]
    checked: list[Gate]
    fingerprint: Fingerprint
    # Holds the mistakes until they are written, and goes when the results do.
    scratch: TemporaryDirectory[str] | None = field(default=None)

    @classmethod
    def of(
        cls,
        config: Config,
        tally: Tally,
        fingerprint: Fingerprint,
        scratch: TemporaryDirectory[str] | None = None,
    ) -> Self:
        figures = compute(config, tally)
        return cls(config, tally, figures, check_gates(config, figures), fingerprint, scratch)

    @cached_property
    def verdict(self) -> Verdict:
        return verdict(gate.status for gate in self.checked if gate.rule.blocking)

    @cached_property
    def document(self) -> dict[str, Any]:
        """All of `results.json`."""
        return {
            "format_version": RESULTS_FORMAT,
            "verdict": self.verdict,
            "title": self.config.title,
            "metadata": self.config.metadata,
            **as_document(self.figures),
            "gates": [gate.document() for gate in self.checked],
            "fingerprint": self.fingerprint,
        }

    def __getitem__(self, key: str) -> Any:
        return self.document[key]

    @property
    def summary(self) -> "pd.Series[Any]":
        return pd.Series(_numbers({key: self[key] for key in self.figures}), dtype=object)

    @property
    def matrix(self) -> pd.DataFrame:
        matrix = self["matrix"]
        rows, columns = (
            pd.Index(matrix["rows"], name="label"),
            pd.Index(matrix["columns"], name="prediction"),
        )
        return pd.DataFrame(matrix["counts"], rows, columns)

    @property
    def classes(self) -> pd.DataFrame:
        return _frame(self["classes"], "class")

    @property
    def one_vs_rest(self) -> pd.DataFrame:
        return _frame(
            {name: c["one_vs_rest"] or {} for name, c in self["classes"].items()}, "class"
        )

    @property
    def groups(self) -> pd.DataFrame:
        return _frame(self["groups"], "group")

    @property
    def slices(self) -> dict[str, pd.DataFrame]:
        return {
            name: _frame(blocks, name) for name, blocks in self.document.get("slices", {}).items()
        }

    @property
    def gates(self) -> pd.DataFrame:
        columns = [
            "figure",
            "max",
            "min",
            "confidence",
            "blocking",
            "value",
            "k",
            "n",
            "bound",
            "status",
            "more_needed",
        ]
        rows = [gate | {"figure": ".".join(gate["figure"])} for gate in self["gates"]]
        return pd.DataFrame(rows, columns=columns).set_index("figure")

    @property
    def mistakes(self) -> pd.DataFrame:
        """The rows of `mistakes.csv`, without the apostrophes that keep Excel from running a cell."""
        found = self.tally.mistakes
        if not (found.file and found.file.stat().st_size):
            return pd.DataFrame(columns=found.header)
        frame = pd.read_csv(found.file, header=None, dtype=str, keep_default_na=False)
        frame = frame.replace("^'(?=[=+@-])", "", regex=True)
        if self.tally.whole.rankings is not None:
            frame[4] = frame[4].replace("", "nan").map(float)
        return frame.set_axis(found.header, axis=1)

    def write(self, folder: str | PathLike[str] | None = None) -> Path:
        """Writes all the outputs, by default to the config's `output`."""
        from .reports.outputs import write_outputs

        target = Path(folder or self.config.output)
        write_outputs(self, target)
        return target

    def __repr__(self) -> str:
        from .reports.terminal import summary_text

        return summary_text(self)

    def _repr_html_(self) -> str:
        from html import escape

        from .reports.html import render_html

        # A frame keeps the report's styles and script apart from the notebook's.
        style = 'style="width: 100%; height: 760px; border: 0"'
        page = escape(render_html(self))
        return f'<iframe title="killgate report" sandbox="allow-scripts" {style} srcdoc="{page}"></iframe>'


def _numbers(block: dict[str, Any]) -> dict[str, Any]:
    return {
        key: value
        for key, value in block.items()
        if not isinstance(value, dict) and key != "one_vs_rest"
    }


def _frame(blocks: dict[str, Any], name: str) -> pd.DataFrame:
    return pd.DataFrame(list(map(_numbers, blocks.values())), pd.Index(list(blocks), name=name))
