"""`report.html` in a real browser."""

import numpy as np
import pandas as pd
import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from killgate.reports.html import render_html

from ..support import ROOT
from .runs import HOSTILE, encoded, example, hostile_run, random_run

pytestmark = pytest.mark.needs("chromium")
SHOWING = "#mistakes [data-kind]:visible"
BLOCKED = ("gates.overkill_rate.max=1%", "gates.miss_kill_rate.max=1%")


def test_a_square_of_the_matrix_shows_its_samples(show):
    page = show(example("report"))
    page.get_by_title("stain → OK: 3").click()
    expect(page.locator(SHOWING)).to_contain_text(["stain → OK"] * 3)
    expect(page.locator(SHOWING)).to_have_count(3)
    expect(page.locator(SHOWING).first).to_be_in_viewport()
    page.locator("#square").click()
    expect(page.locator(SHOWING)).to_have_count(81)


def test_a_pooled_square_shows_its_samples_by_keyboard(show):
    page = show(random_run(classes=200))
    link = page.locator(".matrix td.missed a").last
    link.press("Enter")
    expect(page.locator(SHOWING)).to_have_count(int(link.locator(".count").inner_text()))


def test_the_gallery_filters_searches_and_enlarges(show):
    page = show(example("report"))
    expect(page.locator(SHOWING).first).to_contain_text("Newly missed")
    page.select_option("#kind", "missed")
    expect(page.locator("#showing")).to_have_text("4 / 81")
    page.fill("#search", "SCRATCH")
    expect(page.locator(SHOWING)).to_have_count(1)
    page.locator(f"{SHOWING} button").press("Enter")
    expect(page.locator("dialog")).to_contain_text("L2404/top_2518.png")
    assert page.locator("dialog img").bounding_box()["width"] > 400
    page.keyboard.press("Escape")
    expect(page.locator("dialog")).to_be_hidden()
    page.fill("#search", "nothing like it")
    expect(page.locator("#no-match")).to_be_visible()


def test_the_slider_gives_exact_counts_and_leaves_the_verdict(show):
    page = show(example("report"))
    readings = page.locator(".what-if output")
    expect(readings).to_have_text(["0.5", "0.67% (4/595)", "1.75% (63/3,605)"])
    for _ in range(3):
        page.locator("#slider").press("PageUp")
    threshold, miss_kill, overkill = readings.all_inner_texts()
    labels, scores = (
        pd.read_csv(ROOT / f"examples/line/{n}.csv") for n in ("labels", "predictions")
    )
    rows = labels.merge(scores, on="id")
    rejected, good = rows["score"] >= float(threshold), rows["label"] == "OK"
    assert float(threshold) > 0.5
    assert f"({np.sum(~rejected & ~good)}/595)" in miss_kill
    assert f"({np.sum(rejected & good)}/3,605)" in overkill
    expect(page.locator(".what-if")).to_contain_text("This is not the verdict")
    expect(page.locator(".verdict strong")).to_have_text("PASS")


def test_slices_sort(show):
    table = show(example("report")).locator("#slices table").first
    first = table.locator("tbody td").first
    for heading, expected in [("Miss-kill", "L2401"), ("Overkill", "L2404"), ("Overkill", "L2406")]:
        table.get_by_role("button", name=heading).click()
        expect(first).to_have_text(expected)


def test_all_but_the_interactions_work_without_scripts(show):
    page = show(example("report"), java_script_enabled=False)
    expect(page.locator(".cards img:visible")).to_have_count(81)
    expect(page.locator(".charts svg:visible")).to_have_count(2)
    expect(page.locator("#slider, #search").locator("visible=true")).to_have_count(0)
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


def test_the_first_screen_is_enough_to_sign(show):
    page = show(example("report", *BLOCKED), viewport={"width": 1280, "height": 800})
    expect(page.locator("#front")).to_be_in_viewport(ratio=1)
