"""`report.html`."""

from html import escape

from ..results import Results
from .terminal import summary_text


def render_html(results: Results) -> str:
    head = '<!doctype html><meta charset="utf-8"><meta name="generator" content="killgate">'
    return f"{head}<pre>{escape(summary_text(results))}</pre>\n"
