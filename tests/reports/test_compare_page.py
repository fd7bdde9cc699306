"""compare.html, in a real browser."""

import pytest
from axe_playwright_python.sync_playwright import Axe

pytestmark = pytest.mark.needs("chromium")


@pytest.mark.parametrize(("scheme", "width"), [("light", 1280), ("dark", 400)])
def test_the_comparison_is_accessible_and_fits(project, browser, scheme, width):
    waiver = "waiver: {max: 1, by: Quality, reason: DEV-41, until: '2099-12-31'}"
    project.files().evaluate("gates: {miss_kill_rate: {max: 1%}}").write("r1")
    project.files("id,label\na,OK\nb,NG\nc,NG\nd,NG\n")
    project.evaluate(f"gates: {{missed: {{max: 0, {waiver}}}}}").write("r2")
    project.cli("compare", "r1", "r2", "--language", "zh-TW", "--language", "en")
    with browser.new_context(
        color_scheme=scheme, viewport={"width": width, "height": 800}
    ) as context:
        page = context.new_page()
        page.goto((project.reports / "compare.html").as_uri())
        assert [found["id"] for found in Axe().run(page).response["violations"]] == []
        assert page.evaluate("document.documentElement.scrollWidth") <= width
        assert page.locator(".break.certain").count() == 2
