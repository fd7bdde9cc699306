"""`report.md`, as a Markdown parser reads it."""

import re

import pytest
from markdown_it import MarkdownIt

from killgate.reports.markdown import render_markdown

from .runs import HOSTILE, example, hostile_run, random_run

PARSER = MarkdownIt("commonmark").enable(["table", "strikethrough"])


def inline(markdown):
    return [token.children for token in PARSER.parse(markdown) if token.type == "inline"]


def test_the_verdict_and_the_failures_lead_and_the_details_are_folded():
    markdown = render_markdown(example("report", "gates.overkill_rate.max=1%"))
    top = markdown.partition("<details")[0]
    assert top.startswith("<!-- killgate -->\n## ❌ FAIL")
    assert top.index("❌ Fail") < top.index("✅ Pass")
    assert "Precision" not in top
    assert markdown.count("<details") == markdown.count("</details>")


@pytest.mark.parametrize("name", ["report", "boxes", "abc"])
def test_every_table_parses(name):
    texts = [token.content for tokens in inline(render_markdown(example(name))) for token in tokens]
    assert not [text for text in texts if "|" in text or "**" in text]


def test_users_text_stays_text():
    markdown = render_markdown(hostile_run())
    cells = inline(markdown)
    texts = {"".join(token.content for token in cell) for cell in cells}
    assert set(HOSTILE) <= texts
    tokens = [token for cell in cells for token in cell]
    assert {t.type for t in tokens} == {
        "text",
        "code_inline",
        "html_inline",
        "strong_open",
        "strong_close",
    }
    assert {t.content for t in tokens if t.type == "html_inline"} == {"<br>", "<sub>", "</sub>"}
    # GitHub links these wherever they aren't code.
    linked = re.compile(r"@\w|#\d|://|www\.|:smile:")
    assert not [t.content for t in tokens if t.type == "text" and linked.search(t.content)]


def test_every_one_of_200_classes_is_in_the_one_vs_rest_table():
    markdown = render_markdown(random_run(classes=200))
    table = markdown.partition("One class against the rest")[2].partition("</details>")[0]
    assert len(re.findall(r"^\| (?:OK|defect \d+) \|", table, re.MULTILINE)) == 200


@pytest.mark.parametrize("name", ["defect {}", "{}" + "<|" * 200])
def test_any_run_fits_a_comment(name):
    config = {
        "language": ["en", "zh-CN"],
        "title": "&" * 5000,
        "metadata": {f"{number}{'&' * 300}": "&" * 300 for number in range(300)},
        "slices": ["lot"],
        "gates": {"classes": {"*": {"recall": {"min": "99%"}}}},
    }
    markdown = render_markdown(random_run(config, classes=600, lots=3, name=name))
    assert len(markdown) < 60_000
    assert "❌ Fail" in markdown
    assert "more not shown" in markdown
