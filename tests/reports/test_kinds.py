"""A running line, a study, masks and units are each told in their own terms."""

import re

import pytest

from killgate.reports.content.report import report_of
from killgate.reports.terminal import summary_text
from killgate.wording.words import sentences

from .runs import example, from_columns, plant_run, section


def first_row(table):
    return {
        str(head.text): cell.inline() for head, cell in zip(table.head, table.rows[0], strict=True)
    }


@pytest.fixture
def line(project):
    """Of 5,000 accepted parts 100 were re-inspected, and half of the 200 in review."""
    groups = {
        "OK,OK": 98,
        "NG,OK": 2,
        ",OK": 4900,
        "NG,NG": 900,
        "OK,NG": 100,
        "OK,ask": 100,
        ",ask": 100,
    }
    rows = [(f"{pair},A", count) for pair, count in groups.items()]
    return project.samples("label,prediction,line", *rows).evaluate(
        "labels: {path: labels.csv, missing: estimate, strata: line}\n"
        "classes: {good: OK, review: ask}\nslices: [line]\n"
        "gates:\n  miss_kill_rate: {max: 15%, confidence: 95%}\n  review_rate: {max: 5%}\n"
        "  estimate: {outgoing_ppm: {max: 90000, confidence: 95%}}"
    )


def test_an_estimate_is_marked_in_the_verdict_and_the_gates_and_an_exact_rate_is_not(line):
    front = report_of(line).front
    assert "Miss-kill rate is ≈ 10.00%" in str(front.verdict.reason)
    assert {row[2].text for row in front.gates.rows} == {"≈ 10.00%", "≈ 20,000.0 ppm", "3.23%"}


def test_an_estimate_names_its_strata_and_does_not_pass_off_what_was_found_as_all(line, text_of):
    assert "within each value of line" in text_of(line)
    assert "Overkilled: 100 (only those found among the re-inspected)" in text_of(line)
    # 200 of 6,200, where the re-inspected hold 100 of 1,200.
    assert first_row(section(line, "slices").tables[0])["Review rate"] == "3.23% (200/6,200)"


def test_a_study_s_pooled_figures_are_not_called_the_model_s(text_of):
    study = example("aiag")
    for text in (text_of(study), summary_text(study.run)):
        assert "This model" not in text
    assert "The share of parts on which every decision matches" in text_of(study)
    assert report_of(study).front.kills == []


def test_the_classes_of_a_single_appraiser_count_decisions():
    study = example("aiag", "predictions.where={appraiser: A}")
    assert first_row(section(study, "classes").tables[0])["Decisions"] == "102"


def test_an_unproved_study_asks_for_parts_and_not_for_decisions():
    gates = "gates={study: {appraisers: {A: {ever_missed_rate: {max: 2%, confidence: 95%}}}}}"
    step = report_of(example("aiag", gates)).front.verdict.next_step
    assert "a fresh test of 149 defective parts (A)" in str(step)


@pytest.mark.needs("chromium")
def test_a_study_s_grid_has_each_decision_under_its_trial(show):
    grid = show(example("aiag")).locator("#study table").last

    def middles(slots):
        return [
            round(box["x"] + box["width"] / 2) for box in (s.bounding_box() for s in slots.all())
        ]

    assert middles(grid.locator("thead i")) == middles(grid.locator("tbody tr").first.locator("i"))
    assert [grid.locator(f"i.{kind}").count() for kind in ("missed", "overkilled")] == [3, 13]


def test_units_are_not_called_samples():
    boards = plant_run({"unit": "board"}, boards=80, review_threshold=0.4)
    assert first_row(section(boards, "slices").tables[0])["Units"] == "2"
    assert "Units" in first_row(section(boards, "classes").tables[0])
    assert "Units sent to review" in [str(fact.label) for fact in report_of(boards).front.cautions]


def test_a_mask_s_defects_are_regions_and_not_boxes(text_of):
    text = text_of(example("masks", "language=[zh-TW, en]"))
    assert "missed 2 of 12 labelled regions" in text
    assert re.findall(r"框|\b[Bb]ox(?:es)?\b(?![._\\])", text) == []


@pytest.mark.parametrize("language", ["zh-TW", "zh-CN"])
def test_every_sentence_about_boxes_has_one_for_masks(language):
    words = sentences(language)
    assert [key for key in words if "框" in words.get(f"masks.{key}", words[key])] == []


def test_a_model_that_names_no_defect_gets_no_table_of_dashes():
    found = section(example("masks"), "one_vs_rest")
    assert found.tables == []
    assert "without naming a defect" in str(found.notes[0])


def test_page_one_names_only_one_more_of_many_long_names():
    gates = {"slices": {"product": {"*": {"missed": {"max": 0}}}}}
    [row] = report_of(plant_run({"gates": gates})).front.gates.rows
    assert str(row[1].remarks[-1]).count("PCBA") == 1


@pytest.mark.needs("chromium")
def test_a_phone_shows_each_appraiser_s_kill_rates_without_scrolling(show):
    page = show(example("aiag"), viewport={"width": 390, "height": 800})
    assert page.locator(".kills .scroll").evaluate("box => box.scrollWidth <= box.clientWidth")


def test_two_equal_cameras_are_not_blamed_for_each_missing_more_than_both():
    # Each camera misses a third of the defects, and the other catches all but one of them.
    seen = [("NG", "NG"), ("OK", "NG"), ("NG", "OK")] * 50 + [("OK", "OK")]
    results = from_columns(
        {"unit": "board", "slices": ["camera"]},
        label=["NG"] * 302 + ["OK"] * 2,
        prediction=[verdict for pair in seen for verdict in pair] + ["OK"] * 2,
        board=[view // 2 for view in range(304)],
        camera=["top", "side"] * 152,
    )
    assert (results["missed"], results["slices"]["camera"]["top"]["missed"]) == (1, 51)
    assert not any(cell.mark for row in section(results, "slices").tables[0].rows for cell in row)
    assert not any("camera" in str(fact.label) for fact in report_of(results).front.cautions)
