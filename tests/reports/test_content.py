"""What both reports say after page one."""

import re

import numpy as np
import pytest

import killgate
from killgate.reports.content.report import report_of
from killgate.reports.html import render_html
from killgate.reports.markdown import render_markdown
from killgate.wording import numbers

from ..support import ROOT
from .runs import UNITS, counted, example, from_columns, random_run, section


def test_a_value_just_over_its_limit_has_the_digits_to_show_it(text_of):
    results = killgate.from_counts(
        [[96999, 3001], [0, 1]], good=0, gates={"overkill_rate": {"max": "3%"}}
    )
    assert "(3.001%); the limit is 3%" in text_of(results)


def test_one_miss_in_a_million_is_not_zero(text_of):
    text = text_of(counted(None, missed=1, caught=999_999))
    assert "0.0001" in text
    assert not re.search(r"(?<![\d.])0\.0+%", text)


def test_the_worked_example_has_its_one_vs_rest_table(text_of):
    text = " ".join(text_of(example("abc")).replace("|", " ").split())
    assert "C 11 9 2 38 84.62% 55.00% 66.67% 81.67% 45.00% 5.00% 95.00% 80.85% 15.38%" in text
    assert all(formula in text for formula in ["FN / (TP+FN)", "FP / (FP+TN)", "2TP / (2TP+FP+FN)"])


def test_the_demo_shows_every_block(text_of):
    results = example("report", "gates.overkill_rate.max=4%")
    text = text_of(results)
    expected = [
        *("22/595", "critical", "0/162", "L2404", "26/587", "55.0 ppm", "-3.03%", "< 0.0001"),
        *("bracket-inspector 2.4", "Reject at score ≥ 0.5", "gates.overkill_rate.max"),
        *results["fingerprint"]["files"].values(),
    ]
    assert [each for each in expected if each not in text] == []
    new, old = (m.id for m in results.found.shown[:2])
    assert text.index(new) < text.index("Confusion matrix") < text.index(old)


def test_units_and_review_show_beside_the_samples(text_of):
    results = random_run(UNITS)
    text, samples = text_of(results), results["per_sample"]
    assert results["lucky_catches"]
    for expected in (
        f"{samples['missed']:,}/{samples['defective']:,}",
        f"{results['missed']:,}/{results['defective']:,}",
        f"{results['reviewed']:,}/{results['samples']:,}",
        *("Units caught by luck", "By unit", "By sample", "Review load", "review at score ≥ 0.45"),
        "rejects without naming a defect",
    ):
        assert expected in text


def test_the_defects_found_are_given_by_length(text_of):
    results = example("masks")
    text = text_of(results).partition("Defects found, by length")[2]
    for each in results["boxes"]["by_length"]["bins"]:
        assert f"{each['matched']}/{each['labelled']}" in text


def test_a_heat_map_with_a_size_has_no_slider():
    assert 'id="curves"' in render_html(example("masks"))
    assert 'id="curves"' not in render_html(example("masks", "predictions.min_area=12"))


def test_bins_keep_their_order():
    config = {"slices": {"length": {"column": "length", "bins": [1, 2]}}}
    results = from_columns(config, label=["OK", "NG"], prediction=["OK", "OK"], length=[0, 3])
    assert [row[0].text for row in section(results, "slices").tables[0].rows] == [
        "<1",
        "1-2",
        ">=2",
    ]


def test_boxes_show_with_their_background(text_of):
    text = text_of(example("boxes"))
    for expected in (
        "missed 3 of 15 labelled boxes",
        "background",
        "False alarms",
        "0.4 (scratch)",
    ):
        assert expected in text


def test_a_slice_that_stands_out_comes_first():
    worst = section(example("report"), "slices").tables[0].rows[0]
    assert worst[0].text == "L2404"
    assert [(cell.text, cell.mark) for cell in worst if cell.mark] == [("4.43%", "overkilled")]


@pytest.mark.parametrize("good", [1, 40])
def test_a_folded_matrix_keeps_its_totals_and_its_worst_class(good):
    counts = np.diag(np.full(200, 50))
    counts[177, 0], counts[0, 150], counts[60, 61] = 2, 3, 1
    counts[100:130, 131] = 4
    results = killgate.from_counts(counts, good=list(range(good)))
    [matrix] = report_of(results).matrices

    def total(kind):
        squares = [square for line in matrix.lines for square in line.squares]
        return sum(int(each.number.replace(",", "")) for each in squares if kind in {"", each.kind})

    assert len(matrix.lines) <= 16
    assert "177" in [line.band.name for line in matrix.lines]
    assert (total(""), total("missed"), total("overkilled")) == (counts.sum(), 2, 3)
    assert matrix.totals[-1] == f"{counts.sum():,}"
    pooled = [int(s.pooled[2:]) for line in matrix.lines for s in line.squares if s.pooled]
    assert total("mistyped") + sum(pooled) == results["mistyped"]


@pytest.mark.parametrize(
    "columns",
    [
        {"label": ["OK"], "score": [0.5]},
        {"label": ["OK", "NG"], "score": [0.5, 0.5]},
        {"label": ["OK", "NG"], "score": [-1e308, 1e308]},
        {"label": ["OK", "NG"], "score": [1e-300, 2e-300]},
    ],
)
def test_odd_scores_draw(columns):
    config = {
        "classes": {"good": "OK", "defects": "NG"},
        "predictions": {"score": "score", "threshold": 7},
    }
    page = render_html(from_columns(config, **columns))
    assert 'id="edge-0"' in page
    assert not re.search(
        r"\b(nan|inf|NaN|Infinity)\b", page.partition("<body")[2].partition("// What")[0]
    )


def test_a_model_that_only_sorts_defects_has_reports(text_of):
    assert "Not defined" in text_of(killgate.from_counts([[5, 1], [2, 7]], good=[]))


def test_the_same_inputs_give_the_same_bytes():
    first, second = example("boxes"), example.__wrapped__("boxes")
    for render in (render_html, render_markdown):
        assert render(first) == render(second)
        assert str(ROOT) not in render(first)


@pytest.mark.parametrize(
    ("score", "threshold", "shown"),
    [(0.123456, 0.5, "0.1235"), (0.499996, 0.5, "0.499996"), (0.5, 0.5, "0.5"), (12.0, 3, "12")],
)
def test_a_score_never_rounds_onto_its_threshold(score, threshold, shown):
    assert numbers.score(score, [threshold]) == shown


def test_the_quick_way_to_a_percentage_gives_the_same_digits():
    for value in [
        k / n for n in (7, 800, 20_000, 99_999) for k in (1, 2, 21, n // 3, n - 1, n) if k <= n
    ]:
        assert numbers.percent(value) == numbers.percent(value, [-1])
