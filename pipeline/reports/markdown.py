"""`report.md`: the same report, cut to fit a pull-request comment."""

from ..results.evaluation import Evaluation
from ..tally.model import MISSES
from ..wording.parts import MARKS
from .content import mistakes
from .content.report import report_of
from .templating import markdown_templates

_MOST_CHARACTERS = 59_000
_MOST_ROWS = 200
_MOST_MISTAKES = 40
_MOST_NEW_MISSES = 10
_MARKS = MARKS | dict.fromkeys(MISSES, MARKS["missed"]) | {"unit_mistyped": MARKS["mistyped"]}


def warm_up() -> None:
    """Compiles the template, so that rendering needn't."""
    markdown_templates().get_template("report.md")


def render_markdown(evaluation: Evaluation) -> str:
    report, found = report_of(evaluation), evaluation.found
    columns, files = (
        mistakes.columns(report.say, evaluation),
        mistakes.files(report.say, evaluation),
    )
    new = mistakes.in_order([mistake for mistake in found.shown if mistake.kind == "newly_missed"])
    chosen = mistakes.in_order(found.shown[:_MOST_MISTAKES])
    context = {
        "report": report,
        "say": report.say,
        "marks": _MARKS,
        "new_misses": mistakes.table(
            columns, new[:_MOST_NEW_MISSES], files, found.totals.get("newly_missed", 0)
        ),
        "mistakes": mistakes.table(columns, chosen, files, found.count),
        "mistake_counts": mistakes.summary(report.say, evaluation),
    }
    template = markdown_templates().get_template("report.md")
    # The longest tables give up rows until all fits. If that isn't enough, the details go.
    most = max(_MOST_ROWS, len(evaluation.run.whole.classes))
    while most:
        text = template.render(context, most=most, details=True)
        if len(text) <= _MOST_CHARACTERS:
            return text
        most = int(most * min(0.97, _MOST_CHARACTERS / len(text)))
    return template.render(context, most=1, details=False)
