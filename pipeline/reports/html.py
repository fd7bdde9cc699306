"""`report.html`: one file that needs no network."""

import base64
import hashlib

from markupsafe import Markup

from ..results.evaluation import Evaluation
from .charts import charts
from .content.report import report_of
from .gallery import gallery
from .paper import crowded_page
from .templating import as_data, html_templates, resource

_STYLES = ("page.css", "front.css", "details.css", "views.css", "print.css")
_SCRIPTS = ("report.js", "mistakes.js", "slider.js")
# The page and the mistakes' data share this. With the mistakes' markup, that stays under 500 KB.
_MOST_BYTES = 430_000


def warm_up() -> None:
    """Compiles the templates that every report needs, so that rendering needn't."""
    for name in ("report.html", "parts.html", "front.html", "matrix.html", "mistakes.html"):
        html_templates().get_template(name)


def render_html(evaluation: Evaluation) -> str:
    report = report_of(evaluation)
    drawings = [each.drawing for each in (*report.first_sections, *report.sections) if each.drawing]
    styles = [*_STYLES, *(f"{drawing.name}.css" for drawing in drawings)]
    style, script = "".join(map(resource, styles)), "".join(map(resource, _SCRIPTS))
    policy = (
        "default-src 'none'; img-src data:; base-uri 'none'; form-action 'none'; "
        f"style-src {_source(style)}; script-src {_source(script)}"
    )
    say, drawn = report.say, charts(report.say, evaluation)
    first = [section.key for section in (*report.first_sections, report.gates) if section]
    middle = {"matrix": report.matrices, "mistakes": report.has_mistakes_section, "scores": drawn}
    contents = first + [key for key, content in middle.items() if content]
    page = _render(
        "report.html",
        report=report,
        say=say,
        charts=drawn,
        crowded=crowded_page(say, report.front),
        has_mistakes=bool(evaluation.found.shown),
        contents=contents + [section.key for section in report.sections],
        policy=Markup(policy),
        style=Markup(style),
        script=Markup(script),
    )
    if not report.has_mistakes_section:
        return page.replace("<!-- mistakes -->", "")
    # The mistakes come last, since they take the room that is left.
    listed = gallery(report, evaluation, _MOST_BYTES - len(page.encode()))
    return page.replace("<!-- mistakes -->", _render("mistakes.html", say=say, gallery=listed))


def _render(template: str, **values: object) -> str:
    return html_templates().get_template(template).render(values, as_data=as_data)


def _source(code: str) -> str:
    """By its hash, the policy lets this code run and no other."""
    return f"'sha256-{base64.b64encode(hashlib.sha256(code.encode()).digest()).decode()}'"
