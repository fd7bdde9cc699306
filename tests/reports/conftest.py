import re
from html import unescape

import pytest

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
