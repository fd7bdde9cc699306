"""What a run found, as tables."""

from dataclasses import dataclass, field
from html import escape
from os import PathLike
from pathlib import Path
from typing import Any, NoReturn

import pandas as pd

from ..common.errors import KillgateError, explained_os_errors
from ..common.language import tr
from ..release import storage
from ..release.stored import EDITED, RUN_AGAIN, Stored, read_results
from ..reports.data import mistakes_csv
from ..reports.html import render_html
from ..reports.metrics import flat_metrics
from ..reports.outputs import write_outputs
from ..reports.terminal import summary_text
from ..results.document import StoredDocument
from ..results.evaluation import Evaluation
from ..results.run_results import RunResults
from ..results.verdict import Verdict
from .mistakes import mistakes_table, with_index

_NOT_METRICS = {"format_version", "verdict", "title", "gates", "labels_digest"}


class _Tables:
    """`results["miss_kill_rate"]` reads `results.json`; the properties give DataFrames."""

    run: RunResults
    document: StoredDocument

    @property
    def verdict(self) -> Verdict:
        return self.run.verdict

    def __getitem__(self, key: str) -> Any:
        return self.document[key]

    def __bool__(self) -> NoReturn:
        raise TypeError(
            tr('Results are neither true nor false. Test their verdict: results.verdict == "pass".')
        )

    def __repr__(self) -> str:
        return summary_text(self.run)

    @property
    def metrics(self) -> dict[str, float]:
        """The numbers of `metrics.json`, flat, for MLflow's or DVCLive's logging."""
        return flat_metrics(self.run)

    @property
    def summary(self) -> "pd.Series[Any]":
        metrics = {key: value for key, value in self.document.items() if key not in _NOT_METRICS}
        return pd.Series(_numbers(metrics), dtype=object)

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
        return _as_table(self["classes"], "class")

    @property
    def one_vs_rest(self) -> pd.DataFrame:
        return _as_table(
            {name: c["one_vs_rest"] or {} for name, c in self["classes"].items()}, "class"
        )

    @property
    def groups(self) -> pd.DataFrame:
        return _as_table(self["groups"], "group")

    @property
    def slices(self) -> dict[str, pd.DataFrame]:
        return {
            name: _as_table(blocks, name)
            for name, blocks in self.document.get("slices", {}).items()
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
            "waiver",
        ]
        rows = [gate | {"figure": ".".join(gate["figure"])} for gate in self["gates"]]
        return pd.DataFrame(rows, columns=columns).set_index("figure")


@dataclass(frozen=True, eq=False, repr=False)
class Results(_Tables, Evaluation):
    """A run made in this process. `frames` are the inputs that were given from Python."""

    frames: dict[str, pd.DataFrame] = field(default_factory=dict)

    @property
    def mistakes(self) -> pd.DataFrame:
        """The rows of `mistakes.csv`, under the index of the DataFrame or Series that was given."""
        table = mistakes_table(b"".join(storage.pieces(mistakes_csv(self))), self.run)
        return with_index(table, self.config, self.frames)

    def write(self, folder: str | PathLike[str] | None = None) -> Path:
        """Writes all the outputs, by default to the config's `output`."""
        target = Path(folder or self.config.output)
        write_outputs(self, target)
        return target

    def _repr_html_(self) -> str:
        return _in_iframe(render_html(self))


@dataclass(frozen=True, eq=False, repr=False)
class StoredResults(_Tables):
    """A run read back from its output folder."""

    run: RunResults
    document: StoredDocument
    folder: Path

    @property
    def mistakes(self) -> pd.DataFrame:
        """The rows of `mistakes.csv`."""
        return mistakes_table(self._output(storage.MISTAKES), self.run)

    def _repr_html_(self) -> str:
        return _in_iframe(self._output(storage.REPORT).decode())

    def _output(self, name: str) -> bytes:
        path = self.folder / name
        with explained_os_errors():
            content = path.read_bytes()
        if not Stored(self.run, self.document).was_written_with(name, [content]):
            raise KillgateError(f"{tr(EDITED, path=path.as_posix())} {tr(RUN_AGAIN)}")
        return content


def load(folder: str | PathLike[str]) -> StoredResults:
    """The results in an output folder, from this or any earlier release of killgate."""
    return StoredResults(*read_results(Path(folder)), Path(folder).absolute())


def _in_iframe(page: str) -> str:
    """The page in an iframe, which keeps its styles and script apart from the notebook's."""
    style = 'style="width: 100%; height: 760px; border: 0"'
    return f'<iframe title="killgate report" sandbox="allow-scripts" {style} srcdoc="{escape(page)}"></iframe>'


def _numbers(block: dict[str, Any]) -> dict[str, Any]:
    return {
        key: value
        for key, value in block.items()
        if not isinstance(value, dict) and key != "one_vs_rest"
    }


def _as_table(blocks: dict[str, Any], name: str) -> pd.DataFrame:
    return pd.DataFrame(list(map(_numbers, blocks.values())), pd.Index(list(blocks), name=name))
