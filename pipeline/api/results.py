"""What a run found, as tables."""

from html import escape
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd

from ..reports.evaluation import Evaluation
from ..reports.html import render_html
from ..reports.outputs import write_outputs
from ..reports.terminal import summary_text


class Results(Evaluation):
    """`results["miss_kill_rate"]` reads `results.json`; the properties give DataFrames."""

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
        target = Path(folder or self.config.output)
        write_outputs(self, target)
        return target

    def __repr__(self) -> str:
        return summary_text(self)

    def _repr_html_(self) -> str:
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
