"""Every file of a run. A new output is one function, and one line here."""

from pathlib import Path

from ..release import storage
from ..release.storage import Output
from . import data, plots
from .evaluation import Evaluation
from .html import render_html
from .markdown import render_markdown


def write_outputs(results: Evaluation, folder: Path) -> None:
    outputs = {
        # First, since Excel may hold it open: if it can't be replaced, nothing is.
        storage.MISTAKES: Output("id.kind.label.prediction", data.mistakes_csv(results)),
        "report.html": Output('content="killgate', [render_html(results)]),
        "report.md": Output("<!-- killgate", [render_markdown(results)]),
        "junit.xml": Output('name="killgate"', data.junit_xml(results)),
        "plots/confusion.json": Output(r'^\[\s*\{"row":[0-9]+,"column"', plots.confusion(results)),
        "plots/confusion.vega.json": Output("killgate", plots.confusion_template(results)),
        "plots/kill_rates.json": Output(r'^\[\s*\{"kill_rate"', plots.kill_rates(results)),
        "plots/tradeoff.json": Output(plots.TRADEOFF_MARK, plots.tradeoff(results.scores)),
        "metrics.json": Output(r'^\{\s*"verdict": "\w+",\s*"samples"', data.metrics_json(results)),
    }
    outputs = {name: Output(mark, list(parts)) for name, (mark, parts) in outputs.items()}
    # `gate` checks these. Plots hold no verdict, and a DVC stage need not keep them all.
    digests = {
        name: storage.digest(output.parts)
        for name, output in outputs.items()
        if not name.startswith("plots/")
    }
    # Last, so that results are never newer than their reports.
    document = results.document | {"outputs": digests}
    outputs[storage.RESULTS] = Output('"format_version"', data.results_json(document))
    storage.store(folder, outputs, withdraw=True)
