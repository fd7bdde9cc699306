"""The threshold slider, in a real browser, against counts by pandas."""

import re

import pytest
from playwright.sync_api import expect

from .runs import PRODUCTS, example, plant_run, plant_table

pytestmark = pytest.mark.needs("chromium")
BY_PRODUCT = {name: round(0.5 + place % 5 / 20, 2) for place, name in enumerate(PRODUCTS)}


def readings(page):
    """Each count: missed, overkilled and, with a band, reviewed."""
    texts = page.locator(".what-if dd output").all_inner_texts()
    return [int(re.search(r"\(([\d,]+)/", text)[1].replace(",", "")) for text in texts]


def edges(page):
    return [float(text) for text in page.locator(".edge output").all_inner_texts()]


def counted(rejects, reviews, sign=1):
    """With a threshold for each product, or one for all."""
    rows = plant_table()
    rejected, stopped = (
        sign * rows["score"]
        >= sign * (rows["product"].map(edge) if isinstance(edge, dict) else edge)
        for edge in (rejects, reviews)
    )
    good = rows["label"] == "OK"
    return [(~stopped & ~good).sum(), (rejected & good).sum(), (stopped & ~rejected).sum()]


def test_it_gives_exact_counts_at_short_numbers_and_leaves_the_verdict(show):
    page = show(plant_run({"gates": {"missed": {"max": 999}}}))
    assert edges(page) == [0.55]
    for _ in range(4):
        [edge] = edges(page)
        assert len(str(edge)) <= 7
        assert readings(page) == counted(edge, edge)[:2]
        page.locator("#edge-0").press("PageDown")
    expect(page.locator(".what-if")).to_contain_text("This is not the verdict")
    expect(page.locator(".verdict strong")).to_have_text("PASS")


@pytest.mark.parametrize(("sign", "review"), [(1, 0.4), (-1, 0.7)])
def test_a_band_has_both_edges_and_they_never_cross(show, sign, review):
    results = plant_run(review_threshold=review, higher_is="defect" if sign > 0 else "good")
    page = show(results)
    assert edges(page) == [0.55, review]
    assert readings(page) == [results[key] for key in ("missed", "overkilled", "reviewed")]
    page.locator("#edge-1").press("ArrowLeft")
    assert readings(page) == counted(*edges(page), sign)
    page.locator("#edge-1").press("End" if sign > 0 else "Home")
    assert edges(page)[0] == edges(page)[1]
    assert readings(page) == counted(*edges(page), sign)


def test_each_product_s_threshold_moves_alone(show):
    results = plant_run(threshold={"by": "product", "values": BY_PRODUCT}, review_threshold=0.4)
    page, tried = show(results), dict(BY_PRODUCT)
    assert (
        readings(page)
        == counted(tried, 0.4)
        == [results[k] for k in ("missed", "overkilled", "reviewed")]
    )
    for product in PRODUCTS[6:8]:
        page.select_option("#product", product)
        assert edges(page) == [BY_PRODUCT[product], 0.4]
        page.locator("#edge-0").press("PageUp")
        tried[product] = edges(page)[0]
    assert readings(page) == counted(tried, 0.4) != counted(BY_PRODUCT, 0.4)


def test_where_no_curve_gives_the_run_s_counts_it_still_opens_on_them(show):
    by_camera = {"by": "camera", "values": {"top": 0.4, "side": 0.7}}
    for results in (plant_run({"unit": "board"}, threshold=by_camera), example("boxes")):
        page = show(results)
        assert readings(page) == [results["missed"], results["overkilled"]]
        expect(page.locator(".edge output")).to_have_text("as in this run")
        expect(page.locator(".what-if")).to_contain_text("one threshold for all")


def test_a_detector_s_histogram_counts_the_images_with_no_box(show):
    results = example("boxes")
    good = results["good"] - sum(each.good for each in results.scores.bins)
    assert good
    expect(show(results).locator("#scores")).to_contain_text(f"with no box: {good} good")
