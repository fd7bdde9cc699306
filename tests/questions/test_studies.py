"""Gauge studies, in which each part is judged several times."""

import pytest

from ..workbooks import saved, workbook
from .support import answered, counts, form_of, open_names

OK = {"classes.good": ["OK"]}
TRUTH = {1: "OK", 2: "OK", 3: "NG", 4: "NG"}
CALLS = {"A": ["OK OK", "OK NG", "NG NG", "NG NG"], "B": ["OK OK", "NG OK", "OK OK", "NG NG"]}
LONG = [
    (part, who, trial, call, TRUTH[part])
    for who, parts in CALLS.items()
    for part, calls in enumerate(parts, 1)
    for trial, call in enumerate(calls.split(), 1)
]
WIDE = [[p, TRUTH[p], *CALLS["A"][p - 1].split(), *CALLS["B"][p - 1].split()] for p in TRUTH]
DECISIONS = {"good": 8, "overkilled": 2, "defective": 8, "missed": 2}


def text(header, rows):
    return "".join(",".join(map(str, row)) + "\n" for row in [[header], *rows])


def merged_header():
    book = workbook([["Part", "Reference", "A", None, "B"], [None, None, 1, 2, 1, 2], *WIDE])
    for cells in ("A1:A2", "B1:B2", "C1:D1", "E1:F1"):
        book.active.merge_cells(cells)
    return saved(book)


TRIALS = [[who, p, *CALLS[who][p - 1].split(), TRUTH[p]] for who in CALLS for p in TRUTH]
DAYS = text("樣品,標準,2026-10-30,2026-10-31,2026-11-02,2026-11-03", WIDE)
CASES = {
    "a row for each decision": {
        "s.csv": text("Part,Appraiser,Trial,Rating,Standard", LONG).replace("Rating", "Result")
    },
    "the same with no trial": {
        "s.csv": text("件號,檢驗員,判定,基準", [(p, who, *rest) for p, who, _, *rest in LONG])
    },
    "a reference in a file of its own": {
        "l.csv": text("part,reference", TRUTH.items()),
        "p.csv": text("part,operator,trial,result", [row[:4] for row in LONG]),
    },
    "trials in columns": {"s.csv": text("Operator,Part,Repeat.1,Repeat.2,Reference", TRIALS)},
    "appraisers in columns": {
        "s.csv": text("Sample,Master,A Trial 1,A Trial 2,B Trial 1,B Trial 2", WIDE)
    },
    "a merged header": {"s.xlsx": merged_header()},
}


@pytest.mark.parametrize("case", CASES)
def test_an_obvious_study_needs_only_its_good_class(project, case):
    results = answered(project, CASES[case], OK)
    assert counts(results) == DECISIONS
    assert {who: each["missed"] for who, each in results["study"]["appraisers"].items()} == {
        "A": 0,
        "B": 2,
    }


def test_a_column_for_each_day_is_asked(project):
    assert open_names(form_of(project, {"s.csv": DAYS}, OK)) == ["layout"]
    assert counts(answered(project, {"s.csv": DAYS}, OK | {"layout": "days"})) == DECISIONS


def test_columns_with_any_names_can_be_given_to_appraisers(project):
    files = {"s.csv": text("part,label,am,pm,early,late", WIDE)}
    whose = {
        "appraiser.am": "A",
        "appraiser.pm": "A",
        "appraiser.early": "B",
        "appraiser.late": "B",
    }
    results = answered(project, files, OK | whose | {"layout": "appraisers"})
    assert results["study"]["appraisers"]["B"]["missed"] == 2


def test_a_study_with_no_reference_is_gated_on_agreement(project):
    files = {"s.csv": text("part,operator,trial,result", [row[:4] for row in LONG])}
    [gate] = answered(project, files, OK | {"labels.class": "$none"})["gates"]
    assert (gate["figure"], gate["value"]) == (["study", "agreement"], 0.5)
