"""`report.html` in a real browser."""

import numpy as np
import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from killgate.reports.html import render_html

from ..images import encoded
from .runs import HOSTILE, example, hostile_run

pytestmark = pytest.mark.needs("chromium")
SHOWING = "#mistakes tbody tr"
BLOCKED = ("gates.overkill_rate.max=1%", "gates.miss_kill_rate.max=1%")


def test_slices_sort(show):
    table = show(example("report")).locator("#slices table").first
    first = table.locator("tbody td").first
    for heading, expected in [("Miss-kill", "L2401"), ("Overkill", "L2404"), ("Overkill", "L2406")]:
        table.get_by_role("button", name=heading).click()
        expect(first).to_have_text(expected)


def test_all_but_the_interactions_work_without_scripts(show):
    page = show(example("report"), java_script_enabled=False)
    expect(page.locator(".cards img:visible")).to_have_count(67)
    expect(page.locator(".charts svg:visible")).to_have_count(2)
    expect(page.locator("#edge-0, #search").locator("visible=true")).to_have_count(0)
    page.check("#shares")
    expect(page.locator("td.missed").last).to_have_text("2.52%", use_inner_text=True)


@pytest.mark.parametrize("pictures", [False, True])
def test_hostile_text_stays_text(show, project, pictures):
    project.write(f"images/{HOSTILE[1]}", encoded(np.zeros((8, 8), np.uint8)))
    results = hostile_run(project.folder / "images" if pictures else None)
    # The escaping must hold even without the policy behind it.
    page = show(render_html(results).replace("Content-Security-Policy", "none"))
    for link in page.locator(".matrix a, .cards button").all():
        link.dispatch_event("click")
    assert page.evaluate("window.ran") is None
    assert page.locator("img:not([src^='data:']), script:not([type])").count() == 1
    assert all(text in page.locator("#mistakes").text_content() for text in HOSTILE)
    assert HOSTILE[0] in page.title()


def test_the_report_works_in_a_notebook_s_frame(show):
    frame = show(example("abc")._repr_html_()).frame_locator("iframe")
    frame.get_by_title("C → A: 8").click()
    expect(frame.locator(SHOWING)).to_have_count(8)


@pytest.mark.parametrize(
    ("run", "scheme"),
    [
        (("report", *BLOCKED), "light"),
        (("report", *BLOCKED, "language=[zh-TW, en]"), "dark"),
        (("boxes",), "light"),
    ],
)
def test_axe_finds_nothing_serious(show, run, scheme):
    found = Axe().run(show(example(*run), color_scheme=scheme)).response["violations"]
    serious = [each for each in found if each["impact"] in {"serious", "critical"}]
    assert [(each["id"], each["nodes"][0]["html"]) for each in serious] == []


def test_a_phone_never_scrolls_sideways(show):
    for results in (example("report", *BLOCKED, "language=[en, zh-CN]"), hostile_run()):
        page = show(results, viewport={"width": 360, "height": 740})
        assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_on_a_phone_what_to_know_before_signing_precedes_the_gates(show):
    page = show(example("report"), viewport={"width": 360, "height": 740})
    tops = [page.locator(part).bounding_box()["y"] for part in (".exceptions", ".gates", ".judged")]
    assert tops == sorted(tops)


def test_the_first_screen_is_enough_to_sign(show):
    page = show(example("report", *BLOCKED), viewport={"width": 1280, "height": 800})
    expect(page.locator("#front")).to_be_in_viewport(ratio=1)
