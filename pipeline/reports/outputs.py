"""Every file of a run. A new output is one function, and one line here."""

from pathlib import Path

from ..release import storage
from ..release.storage import Output
from ..results.evaluation import Evaluation
from . import data, plots
from .html import render_html
from .markdown import render_markdown

_BOX_MARK = "id.kind.class"


def write_outputs(evaluation: Evaluation, folder: Path) -> None:
    # `gate` checks these, by their hashes in results.json.
    reports = {
        # This file comes first, since Excel may hold it open. Then no other file is replaced.
        storage.MISTAKES: Output("id.kind.label.prediction", list(data.mistakes_csv(evaluation))),
        storage.REPORT: Output(storage.PAGE_MARK, [render_html(evaluation)]),
        storage.MARKDOWN: Output("<!-- killgate", [render_markdown(evaluation)]),
        storage.JUNIT: Output('name="killgate"', [data.junit_xml(evaluation)]),
        storage.METRICS: Output(
            r'^\{\s*"verdict": "\w+",\s*"samples"', [data.metrics_json(evaluation)]
        ),
    }
    # These hold no verdict, so a DVC stage need not keep them.
    extras = {
        plots.CONFUSION.path: Output(
            r'^\[\s*(\{"row":[0-9]+,"column"|\])', plots.confusion(evaluation)
        ),
        plots.CONFUSION.template: plots.template(plots.CONFUSION.template),
        plots.KILL_RATES.path: Output(r'^\[\s*(\{"kill_rate"|\])', plots.kill_rates(evaluation)),
        plots.TRADEOFF.path: Output(plots.TRADEOFF_MARK, plots.tradeoff(evaluation.scores)),
        **plots.of_analyses(evaluation),
    }
    outdated = {
        name: mark for name, mark in plots.marks_of_all_analyses().items() if name not in extras
    }
    # An approval may have been given since this run began.
    outdated[storage.APPROVAL] = storage.APPROVAL_MARK
    if evaluation.found.box_file:
        extras[storage.BOX_MISTAKES] = Output(_BOX_MARK, [data.BOM, evaluation.found.box_file])
    else:
        outdated[storage.BOX_MISTAKES] = _BOX_MARK
    digests = {name: storage.digest(output.content) for name, output in reports.items()}
    whole = Output(
        '"format_version"', data.results_json(evaluation.document | {"outputs": digests})
    )
    # Last, so that results are never newer than their reports.
    storage.store(folder, reports | extras | {storage.RESULTS: whole}, outdated)
