"""The control charts, as a reader sees them."""

import pytest

from killgate.reports.html import render_html

from ..analyses.trend.lines import COUNTS, DAILY, GATED, STEADY, line
from .conftest import visible
from .runs import example


def test_page_one_names_the_last_period_and_those_outside():
    front = visible(example("trend"), front=True)
    assert "Last period: day = 2026-11-30 Inside the control limits: Reject rate" in front
    assert "1 of 30 2026-11-17" in front


@pytest.mark.parametrize(("rejects", "is_outside"), [([22, *STEADY], True), (STEADY, False)])
def test_after_a_pass_a_period_that_is_outside_is_the_next_step(project, rejects, is_outside):
    results = line(project, rejects).evaluate(GATED)
    front = visible(results, front=True)
    assert results.verdict == "pass"
    assert ("control limits (2026-11-01), and find what changed. Then sign" in front) == is_outside
    assert ("Next: sign the report" in front) != is_outside


def test_the_bad_day_is_explained(text_of):
    text = text_of(example("trend"))
    assert "camera = C2 · 2" in text
    assert "stain · 2" in text
    assert "camera = C1 ·" not in text


@pytest.mark.parametrize("rejects", [[*STEADY, 6], [*STEADY, 22], [5, 6]])
def test_a_routine_check_speaks_of_no_release(project, text_of, rejects):
    text = text_of(line(project, rejects).evaluate(GATED))
    assert "limits are" in text
    assert "releas" not in text.lower()


def test_a_run_that_names_its_model_is_a_release(project):
    project.write("model.onnx", "weights")
    results = line(project, STEADY).evaluate(f"{GATED}artifacts: [model.onnx]")
    assert "May be released" in visible(results, front=True)


@pytest.mark.parametrize(
    ("rejects", "gate", "said"),
    [
        ([*STEADY, (0, 600)], "latest", "A blind camera accepts everything"),
        ([*STEADY, 22], "latest", "Next: find what changed in 2026-11-08. These moved most: NG"),
        ([22, *STEADY], "signals", "the number of periods outside is 1, and the limit is 0"),
        ([5, 6], "latest", "a chart needs 6 periods with something to count, and this one has 2"),
        ([0] * 8, "latest", "the rate is 0% in every period"),
    ],
)
def test_the_verdict_says_why(project, rejects, gate, said):
    results = line(project, rejects).evaluate(GATED.replace("latest", gate))
    assert said in visible(results, front=True)


def test_a_chart_says_how_large_a_rise_it_detects(project):
    text = visible(line(project, [6] * 8).evaluate(COUNTS + DAILY))
    assert "A usual period has 200 parts. That is enough to detect a rise from 3.00% to" in text


def test_a_run_with_no_time_at_all_has_a_report(project, text_of):
    assert "on no chart" in text_of(line(project, [], ",OK,OK,5").evaluate(COUNTS + DAILY))


def test_years_of_days_fit_in_the_page(project):
    results = line(project, [5, 7, 6, 4] * 200 + [40]).evaluate(COUNTS + DAILY)
    assert "Only the last 400 periods are drawn" in visible(results)
    assert len(render_html(results).encode()) < 300_000


@pytest.mark.needs("chromium")
def test_a_click_on_a_period_shows_its_mistakes(show):
    results = example("trend")
    page = show(results)
    chart = page.locator(".control-chart").first
    marked = chart.locator("path.outside")
    marked.scroll_into_view_if_needed()
    box = marked.bounding_box()
    assert box["y"] + box["height"] / 2 < chart.locator("path.limits").bounding_box()["y"]
    page.mouse.click(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
    ids = page.locator("#mistakes tbody td:first-child").all_text_contents()
    block = results["slices"]["day"]["2026-11-17"]
    assert len(ids) == block["overkilled"] + block["missed"] + block["mistyped"]
    assert {name[:3] for name in ids} == {"17-"}
    # The table of slices has its links too, though the charts come before it.
    assert page.locator("#slices a", has_text="2026-11-17").count() == 1
