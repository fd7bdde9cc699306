from pathlib import Path

import pytest

from killgate.api.checks import KillgateError
from killgate.api.setup import understand

from .support import counts, form_of, open_names, page_form, question, table

SHEET = """日期,線別,檢驗數,判NG數,確認不良,不良總數,誤判數,漏檢數,誤判率
2026/11/01,L1,"1,000",50,20,21,30,1,3.0%
2026/11/02,L1,,,,,,,
2026/11/03,=L2,500,14,10,12,4,2,0.8%
"""
TOTAL = "合計,,1500,64,30,33,34,3,2.3%\n"
RIGHT = {"good": 1467, "overkilled": 34, "defective": 33, "missed": 3}


def answers_for(column="判NG數", meaning="rejected"):
    return {
        "count_sheet.inspected": "檢驗數",
        "count_sheet.other": column,
        f"count_sheet.meaning.{column}": meaning,
    }


@pytest.mark.parametrize(
    "other", [("判NG數", "rejected"), ("確認不良", "caught"), ("不良總數", "defective")]
)
def test_a_sheet_of_daily_counts_gives_its_totals(project, other):
    form = page_form(project, SHEET + TOTAL, answers_for(*other) | {"labels.skip_last": "1"})
    assert (open_names(form), form.problems) == ([], [])
    assert counts(understand(form).results) == RIGHT
    assert ",'=L2," in Path(form.config["labels"]["path"]).read_text("utf-8")


def test_rows_that_are_left_out_are_reported(project):
    answers = answers_for() | {"labels.where": "線別", "labels.where.線別": ["L1"]}
    understood = understand(page_form(project, SHEET, answers))
    assert understood.results["samples"] == 1000
    assert "Rows that are left out: 500." in understood.sentences


@pytest.mark.parametrize(
    ("sheet", "said"),
    [
        (SHEET.replace(",30,1,", ",30,,"), "漏檢數' needs a whole number"),
        (SHEET.replace(",500,14,", ",500,3,"), "don't add up"),
        (SHEET.replace(",500,14,", ",15,14,"), "don't add up"),
        (SHEET + TOTAL + "2026/11/04,L1,100,5,2,2,3,0,3%\n", "合計"),
    ],
)
def test_counts_that_cannot_be_right_are_refused(project, sheet, said):
    form = page_form(project, sheet, answers_for() | {"labels.skip_last": "0"})
    with pytest.raises(KillgateError, match=said):
        understand(form)


def test_away_from_the_page_the_user_is_sent_to_it(project):
    [problem] = form_of(project, {"daily.csv": SHEET}, answers_for()).problems
    assert "killgate ui" in problem


def test_a_table_of_parts_with_counts_of_boxes_is_not_taken_for_a_sheet(project):
    parts = table("id,label,prediction,tp,fp,fn,tn", "s{n},{truth},{answer},{n},2,3,4")
    assert question(form_of(project, {"run.csv": parts}, {}), "layout").answer == "parts"
