"""A part that is there several times."""

import pytest

from ...workbooks import saved, workbook
from .support import counts, init, open_keys, written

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


@pytest.mark.parametrize(
    ("name", "content", "study"),
    [
        (
            "run.csv",
            text("Run,Part,Appraiser,Trial,Rating,Standard", [(n, *r) for n, r in enumerate(LONG)]),
            {"appraiser": "Appraiser", "trial": "Trial"},
        ),
        (
            "run.csv",
            text("件號,檢驗員,判定,基準", [(p, who, *rest) for p, who, _, *rest in LONG]),
            {"appraiser": "檢驗員"},
        ),
        (
            "run.csv",
            text("part,label,A1,A2,B1,B2", WIDE),
            {"columns": {"A": ["A1", "A2"], "B": ["B1", "B2"]}},
        ),
        (
            "run.csv",
            text("Sample,Master,Op1 Trial 1,Op1 Trial 2,AOI Trial 1,AOI Trial 2", WIDE),
            {"columns": {w: [f"{w} Trial 1", f"{w} Trial 2"] for w in ("Op1", "AOI")}},
        ),
        ("run.xlsx", merged_header(), {"columns": {"A": ["A.1", "A.2"], "B": ["B.1", "B.2"]}}),
    ],
    ids=["long", "long with no trial", "wide", "wide with long names", "merged header"],
)
def test_repeated_trials_become_a_study(project, name, content, study):
    init(project, {name: content}, f"{name} {name} --good OK")
    assert (written().get("study"), open_keys()) == (study, [])
    assert counts(project) == DECISIONS


def test_the_reference_may_be_a_file_of_its_own(project):
    files = {
        "l.csv": text("part,reference", TRUTH.items()),
        "p.csv": text("part,operator,trial,result", [row[:4] for row in LONG]),
    }
    init(project, files, "l.csv p.csv --good OK")
    assert counts(project) == DECISIONS


@pytest.mark.parametrize("header", ["part,model,seed,pred,label", "part,camera,view,pred,label"])
def test_other_repeats_are_asked(project, header):
    done = init(project, {"run.csv": text(header, LONG)}, "run.csv run.csv --good OK")
    assert open_keys() == ["labels.repeated", "predictions.repeated"]
    assert ", ".join(header.split(",")[1:3]) in done.stdout


def test_numbered_models_are_no_trials(project):
    rows = [row[:4] for row in WIDE]
    init(project, {"run.csv": text("part,label,model1,model2", rows)}, "run.csv run.csv --good OK")
    assert open_keys() == ["predictions.class"]
