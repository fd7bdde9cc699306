import re
import shutil
from html import unescape

import pytest
from playwright.sync_api import sync_playwright

from killgate.reports.html import render_html
from killgate.reports.markdown import render_markdown


def visible(results, front=False):
    """The page's text, or only that of page one."""
    page = re.sub(r"<(style|script)\b.*?</\1>", "", render_html(results), flags=re.DOTALL)
    page = page.partition("<nav")[0] if front else page
    return " ".join(unescape(re.sub(r"<[^>]*>", " ", page)).split())


@pytest.fixture(params=[visible, render_markdown], ids=["html", "markdown"])
def text_of(request):
    """What a reader sees in each report."""
    return request.param


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))


@pytest.fixture
def show(browser, tmp_path):
    """Opens a report. Any console error or request fails the test that caused it."""
    pages, troubles = [], []

    def show(results, **options):
        file = tmp_path / "report.html"
        file.write_text(results if isinstance(results, str) else render_html(results), "utf-8")
        pages.append(page := browser.new_page(**options))
        page.on("console", lambda message: troubles.append(message.text))
        page.on("pageerror", troubles.append)
        page.on("request", lambda r: r.url == file.as_uri() or troubles.append(r.url))
        page.goto(file.as_uri())
        return page

    yield show
    for page in pages:
        page.close()
    assert troubles == []
