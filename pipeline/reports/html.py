"""`report.html`: one file that needs no network."""

import base64
import hashlib

from markupsafe import Markup

from .charts import charts
from .content.report import report_of
from .evaluation import Evaluation
from .gallery import gallery
from .templating import html_templates, resource

_STYLES = ("page.css", "front.css", "details.css", "views.css", "print.css")


def warm_up() -> None:
    """Compiles the templates that every report needs, so that rendering needn't."""
    for name in ("report.html", "parts.html", "front.html", "matrix.html", "mistakes.html"):
        html_templates().get_template(name)


def render_html(results: Evaluation) -> str:
    report = report_of(results)
    style, script = "".join(map(resource, _STYLES)), resource("report.js")
    policy = (
        "default-src 'none'; img-src data:; base-uri 'none'; form-action 'none'; "
        f"style-src {_source(style)}; script-src {_source(script)}"
    )
    drawn = charts(results)
    contents = ["gates"] * bool(report.gates) + ["matrix", "mistakes"] + ["scores"] * bool(drawn)
    template = html_templates().get_template("report.html")
    return template.render(
        report=report,
        say=report.say,
        gallery=gallery(report, results),
        charts=drawn,
        contents=contents + [section.key for section in report.sections],
        policy=Markup(policy),
        style=Markup(style),
        script=Markup(script),
    )


def _source(code: str) -> str:
    """By its hash, the policy lets this code run and no other."""
    return f"'sha256-{base64.b64encode(hashlib.sha256(code.encode()).digest()).decode()}'"
