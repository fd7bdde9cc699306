"""`report.md`."""

from html import escape

from ..results import Results
from .terminal import summary_text


def render_markdown(results: Results) -> str:
    return f"<!-- killgate -->\n<pre>{escape(summary_text(results))}</pre>\n"
