"""The tutorial for Excel, followed in a real browser, in each language."""

import re

import pandas as pd
import pytest

from ..whole.support import page as read_page
from .test_browser import give, page, run, save, say_that_ok_is_good, settle  # noqa: F401

pytestmark = pytest.mark.needs("chromium")


def rows_of(table):
    return [[cell.strip() for cell in line.strip("|").split("|")] for line in table.splitlines()]


@pytest.mark.parametrize("language", ["en", "zh-TW", "zh-CN"])
def test_excel(page, served, tmp_path, language):  # noqa: F811
    text = read_page(f"docs/tutorials/excel{'' if language == 'en' else f'.{language}'}.md")
    sheet, matrix, _ = map(rows_of, re.findall(r"(?:^\|.*\n)+", text, re.MULTILINE))
    pairs = [
        (truth, decision)
        for truth, *counts in matrix[2:]
        for decision, count in zip(("OK", "NG"), counts, strict=True)
        for _ in range(int(count))
    ]
    rows = [(f"A{number:04}", *pair) for number, pair in enumerate(pairs, 1)]
    pd.DataFrame(rows, columns=sheet[0]).to_excel(tmp_path / "results.xlsx", index=False)
    labels = re.findall(r"\*\*(.+?)\*\*", text)

    page.click(f"[name=language][value={language}]")
    seen = [page.request.get(served.address).text()]
    give(page, "labels", tmp_path / "results.xlsx")
    say_that_ok_is_good(page)
    page.get_by_label(next(label for label in labels if "95%" in label)).check()
    settle(page)
    seen.append(page.inner_text("body"))
    run(page)
    seen.append(page.inner_text("body"))
    results = save(page)
    seen.append(page.inner_text("body"))

    assert [label for label in labels if label not in " ".join(seen)] == []
    assert (results["verdict"], results["gates"][0]["confidence"]) == ("pass", 0.95)
    assert all(f"{results[rate]:.2%}" in text for rate in ("miss_kill_rate", "overkill_rate"))
