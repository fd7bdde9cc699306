"""compare.html, in a real browser."""

import pytest
from axe_playwright_python.sync_playwright import Axe

from ..support import ONE_TABLE, WAIVER

pytestmark = pytest.mark.needs("chromium")


@pytest.mark.parametrize(("scheme", "width"), [("light", 1280), ("dark", 400)])
def test_the_comparison_is_accessible_and_fits(project, browser, scheme, width):
    project.files().evaluate("gates: {miss_kill_rate: {max: 1%}}").write("r1")
    project.files("id,label\na,OK\nb,NG\nc,NG\nd,NG\n")
    project.evaluate(f"gates: {{missed: {{max: 0, {WAIVER}}}}}").write("r2")
    project.cli("compare", "r1", "r2", "--language", "zh-TW", "--language", "en")
    with browser.new_context(
        color_scheme=scheme, viewport={"width": width, "height": 800}
    ) as context:
        page = context.new_page()
        page.goto((project.reports / "compare.html").as_uri())
        assert [found["id"] for found in Axe().run(page).response["violations"]] == []
        assert page.evaluate("document.documentElement.scrollWidth") <= width
        assert page.locator(".break.certain").count() == 2
        assert page.locator(".releases").evaluate("box => box.scrollWidth <= box.clientWidth")


def test_the_comparison_says_which_rates_are_estimates_and_which_count_decisions(project):
    groups = ("OK,OK", 98), ("NG,OK", 2), (",OK", 4900), ("NG,NG", 900), ("OK,NG", 100)
    line = project.samples("label,prediction", *groups)
    line.evaluate("labels: {path: labels.csv, missing: estimate}").write("r1")
    project.write("run.csv", "id,label,A1,A2\n1,OK,OK,OK\n2,NG,NG,OK\n")
    project.evaluate(ONE_TABLE + "study: {columns: {Ann: [A1, A2]}}").write("r2")
    project.cli("compare", "r1", "r2")
    assert "The rates are estimates" in project.output("compare.html")
    assert "2/902" not in project.output("compare.html")
    assert "Attribute study · Agreement" in project.output("compare.html")
    assert '<tr class="judge"><td>Ann<td>' in project.output("compare.html")
