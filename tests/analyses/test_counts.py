"""A table of counts, against the same parts written one to a row."""

import json
import random
from pathlib import Path

import pandas as pd
import pytest
from scipy.stats import beta

import killgate
from killgate.analyses.counts.analysis import TableOfCounts

from ..support import csv_text
from ..workbooks import saved, workbook

COUNTS = "labels: {path: run.csv, count: n}\npredictions: {path: run.csv}\n"
TABLE = "lot,label,prediction,n\nA,OK,OK,900\nA,OK,NG,9\nA,NG,NG,60\nB,NG,NG,60\nB,NG,OK,40\nB,OK,OK,7\n"


def run(project, table=TABLE, more=""):
    project.write("run.csv", table)
    return project.evaluate(COUNTS + more)


def error(project, table=TABLE, config=COUNTS):
    project.write("run.csv", table)
    return project.error(config)


def outcome(config):
    """What must not depend on how the parts were written: the results, or the refusal."""
    try:
        document = killgate.evaluate(config).document
    except killgate.KillgateError as refusal:
        return str(refusal)
    document["audit"].pop("rows_of_counts", None)
    return document | dict.fromkeys(["fingerprint", "labels_digest"])


def both_outcomes(project, header, rows, config):
    """The last cell of each row is its count."""
    project.write("run.csv", csv_text([[*header, "n"], *rows]))
    counted = outcome(config | {"labels": config["labels"] | {"count": "n"}})
    project.write(
        "run.csv", csv_text([header, *(row[:-1] for row in rows for _ in range(row[-1]))])
    )
    return counted, outcome(config)


def random_test(seed):
    pick = random.Random(seed)
    answers = ["OK", "OK", "ok", "B", "crack", "dent", "ask", *["NG"] * pick.randrange(2)]
    rows = [
        [
            pick.choice(["A", "a", "B", "C", ""]),
            pick.choice(["test"] * 6 + ["val", ""]),
            pick.choice(["0.1", "0.7", "3"]),
            pick.choice(["OK", "OK", "fine", "B", "crack", "Crack", "dent", "limit"]),
            pick.choice(answers),
            pick.choice([0, 1, 2, 5, 40, 150]),
        ]
        for _ in range(40)
    ]
    gates = {
        "miss_kill_rate": {"max": pick.choice(["30%", "70%"]), "confidence": "95%"},
        "review_rate": {"max": "50%"},
        "slices": {"lot": {"*": {"overkill_rate": {"max": "60%", "skip_below": 30}}}},
        "groups": {"critical": {"missed": {"max": 300}}},
    }
    if pick.random() < 0.7:
        gates["audit"] = {"left_out_by_where": {"labels": {"max": 400}}, "borderline": {"max": 250}}
    classes = {"good": ["OK", "B"], "review": "ask", "reject": "NG", "borderline": "limit"}
    classes |= {"groups": {"critical": ["crack"]}}
    is_gated = pick.random() < 0.75
    return rows, {
        "labels": {"path": "run.csv", "names": {"fine": "OK"}, "where": {"split": "test"}},
        "predictions": {"path": "run.csv"},
        "classes": classes | ({"defects": ["crack", "dent"]} if is_gated else {}),
        "slices": {"lot": "lot", "size": {"column": "size", "bins": [0.5, 1]}},
        "production": {"defect_rate": "1%"},
        "gates": gates if is_gated else None,
    }


@pytest.mark.parametrize("seed", range(12))
def test_counts_give_the_results_of_their_parts_one_to_a_row(project, seed):
    rows, config = random_test(seed)
    header = ["lot", "split", "size", "label", "prediction"]
    counted, expanded = both_outcomes(project, header, rows, config)
    assert counted == expanded
    assert isinstance(counted, dict) or "left_out_by_where" in counted


@pytest.mark.parametrize("seed", range(3))
def test_so_do_counts_with_a_column_for_each_defect(project, seed):
    pick = random.Random(seed)
    rows = [
        [pick.choice("AB"), *(pick.choice("001") for _ in range(4)), pick.randrange(30)]
        for _ in range(25)
    ]
    config = {
        "labels": {"path": "run.csv", "defect_columns": ["crack", "dent"]},
        "predictions": {"path": "run.csv", "defect_columns": {"crack": "c", "dent": "d"}},
        "classes": {"good": "OK", "groups": {"any": ["crack", "dent"]}},
        "slices": "lot",
    }
    counted, expanded = both_outcomes(project, ["lot", "crack", "dent", "c", "d"], rows, config)
    assert counted == expanded and counted["samples"] == sum(row[-1] for row in rows)


@pytest.mark.parametrize(
    ("rows", "said"),
    [
        (
            [["x", "limit", "OK", 9], ["x", "NG", "NG", 2], ["x", "NG", "OK", 2]],
            "9 borderline samples",
        ),
        ([["", "NG", "OK", 70], ["x", "NG", "NG", 2]], "leaves out 70 rows"),
        ([["x", "NG", "NG", 70], ["x", "pit", "NG", 3]], "'NG' (70), 'pit' (3)"),
    ],
)
def test_the_rules_of_evidence_count_parts(project, rows, said):
    config = {
        "labels": {"path": "run.csv", "where": {"split": "x"}},
        "predictions": {"path": "run.csv"},
        "classes": {"good": "OK", "borderline": "limit"},
        "gates": {"missed": {"max": 0}},
    }
    rows = [*rows, ["x", "OK", "OK", 5]]
    counted, expanded = both_outcomes(project, ["split", "label", "prediction"], rows, config)
    assert counted == expanded and said in counted


def test_a_board_with_many_samples_is_noticed_in_one_row(project):
    table = "board,label,prediction,n\nB1,OK,OK,500\nB2,NG,NG,400\n"
    said = error(project, table, COUNTS + "gates: {miss_kill_rate: {max: 1%, confidence: 95%}}")
    assert "'B1' has 500 samples" in said and "count each part only once" in said


@pytest.mark.parametrize(
    ("heading", "said"), [("serial", "Remove labels.count"), ("qty", "count: qty")]
)
def test_a_gated_run_doubts_the_column_that_was_chosen(project, heading, said):
    table = f"{heading},label,prediction,n\n1,OK,OK,500\n2,NG,NG,400\n"
    assert said in error(project, table, COUNTS + "gates: {missed: {max: 0}}")


def test_two_billion_parts_are_never_written_out(project):
    table = "lot,label,prediction,n\nA,OK,OK,1500000000\nA,NG,NG,499999000\nB,NG,OK,1000\n"
    gates = "gates: {miss_kill_rate: {max: 2.05ppm, confidence: 95%}}\nslices: lot"
    results = run(project, table, gates)
    assert results["samples"] == 2_000_000_000 and results.verdict == "inconclusive"
    assert results["gates"][0]["bound"] == pytest.approx(beta.ppf(0.95, 1001, 499999000))
    assert results["kappa"] == pytest.approx(0.9999986667)
    assert "2,000,000,000" in (results.write("out") / "report.md").read_text("utf-8")
    assert "add up to 2,000,000,001" in error(project, table + "B,OK,OK,1\n")


@pytest.mark.parametrize(
    "cell", ["1234", '"1,234"', " 1234 ", "1234.0", "1 234", "1\xa0234", "01234"]
)
def test_ways_to_write_a_count(project, cell):
    assert run(project, f"label,prediction,n\nOK,OK,{cell}\nNG,OK,2\n")["good"] == 1234


@pytest.mark.parametrize(
    ("cell", "said"),
    [
        *((cell, "isn't a whole number") for cell in ["-3", "0.9", "12%", "1.000", "1.234", "(3)"]),
        *((cell, "isn't a whole number") for cell in ['"1,5"', "1.2E+07", "nan", "1_0", "５", "-"]),
        *((cell, "a blank count") for cell in ["", " ", "#N/A"]),
        *((cell, "over the limit") for cell in ["2000000001", "9" * 40]),
    ],
)
def test_a_bad_count_is_refused_once_with_its_line(project, cell, said):
    message = error(project, f"label,prediction,n\nOK,OK,5\nNG,OK,{cell}\n")
    assert message.count(said) == 1 and "run.csv, line 3, column n" in message


def test_commas_that_may_be_decimal_are_refused(project):
    table = "label;prediction;n\nOK;OK;93,456\nOK;NG;6,544\nNG;NG;100,000\nNG;OK;0,000\n"
    assert "a thousands separator or a decimal comma" in error(project, table)


def test_a_row_of_no_parts_is_not_there(project):
    results = run(project, TABLE + "C,pit,,0\n", "slices: lot")
    assert list(results["classes"]) == ["OK", "NG"] and list(results["slices"]["lot"]) == ["A", "B"]
    assert results["audit"]["rows_of_counts"] == 6
    assert "every count is 0" in error(project, "label,prediction,n\nOK,OK,0\n")


@pytest.mark.parametrize(
    "row",
    [
        "Total,,,1076",
        ",合計,合計,1076",
        "All,OK,OK,907",
        "B 小計,NG,NG,60",
        "B Total,NG,NG,60",
        "總 計：,OK,OK,907",
        "Grand Total,OK,OK,907",
    ],
)
def test_a_row_of_totals_is_refused(project, row):
    said = error(project, f"{TABLE}{row}\n")
    assert "skip_last to 1" in said and "matrix" not in said
    said = error(project, f"{TABLE}{row}\n" + "C,OK,OK,1\n" * 40)
    assert 'a word that means "total"' in said and "line 8" in said


def test_a_total_at_the_end_may_be_skipped(project):
    project.write("run.csv", TABLE + "合計,,,1076\n審核: 陳,,,\n")
    assert project.evaluate(COUNTS.replace("}", ", skip_last: 2}"))["samples"] == 1076
    assert "skips 1 row" in project.error(COUNTS.replace("}", ", skip_last: 3}"))


def test_counts_with_a_verdict_and_a_defect_type(project):
    rows = [
        ["OK", "", "OK", 90],
        ["OK", "", "NG", 3],
        ["NG", "pit", "OK", 2],
        ["NG", "burr", "NG", 7],
    ]
    config = {
        "labels": {"path": "run.csv", "defect_type": "type"},
        "predictions": {"path": "run.csv"},
        "classes": {"good": "OK", "reject": "NG"},
    }
    counted, expanded = both_outcomes(project, ["label", "type", "prediction"], rows, config)
    assert counted == expanded and counted["classes"]["pit"]["missed"] == 2


def test_counts_over_time(project):
    days = [f"2026/11/{day}" for day in range(1, 9)]
    pairs = [("OK", "OK", 90), ("OK", "NG", 2), ("NG", "NG", 9), ("NG", "OK", 1)]
    rows = [[day, *pair] for day in days for pair in pairs] + [[days[-1], "OK", "NG", 60]]
    config = {
        "labels": {"path": "run.csv"},
        "predictions": {"path": "run.csv"},
        "classes": {"good": "OK"},
        "slices": {"day": {"column": "day", "every": "day"}},
    }
    counted, expanded = both_outcomes(project, ["day", "label", "prediction"], rows, config)
    assert counted == expanded and counted["trend"]["day"]["reject_rate"]["latest"] == 1


def test_totals_with_no_word_are_found_by_their_sums(project):
    sums = ",OK,OK,907\n,OK,NG,9\nNULL,NG,NG,120\n,NG,OK,40\n"
    assert "the sum of the other rows" in error(project, TABLE + sums)
    assert run(project, TABLE + ",OK,OK,907\n")["samples"] == 1076 + 907


def test_totals_may_be_left_out_or_be_all_that_is_kept(project):
    project.write("run.csv", TABLE + "All,OK,OK,907\nAll,NG,OK,40\n")
    for lots, samples in (("[A, B]", 1076), ("All", 947)):
        config = COUNTS.replace("n}", f"n, where: {{lot: {lots}}}}}")
        assert project.evaluate(config)["samples"] == samples


def test_a_count_in_a_merged_cell_is_refused(project):
    book = workbook([["label", "prediction", "n"], ["OK", "OK", 9], ["NG", "NG", 50], ["NG", "NG"]])
    book.active.merge_cells("C3:C4")
    project.write("run.xlsx", saved(book))
    assert "row 3, column n: This count is in a merged" in project.error(
        COUNTS.replace("csv", "xlsx")
    )


@pytest.mark.parametrize(
    ("override", "said"),
    [
        ("unit=lot", "unit: This key can't be used with labels.count"),
        ("baseline={path: run.csv}", "baseline: This key can't be used"),
        ("study={appraiser: lot}", "study: This key can't be used"),
        ("labels.missing=estimate", "labels.missing: The value 'estimate' can't be used"),
        ("predictions.score=n", "predictions.score: This key can't be used"),
        (
            "predictions.probabilities={OK: a, NG: b}",
            "predictions.probabilities: This key can't be used",
        ),
        ("predictions.missing=pass", "predictions.missing: This key can't be used"),
        ("labels.id=lot", "labels.id: This key can't be used"),
        ("labels.repeated=worst", "labels.repeated: This key can't be used"),
        ("attributes={path: run.csv}", "attributes: This key can't be used"),
        ("predictions.format=yolo", "predictions.format: This key can't be used"),
        ("predictions.where={lot: A}", "Put this key under labels"),
        ("labels.count=Label", "holds the classes of the labels"),
        ("labels.count=pcs", "Set labels.count to one of these columns"),
        ("predictions.path=predictions.csv", "one table must be both"),
        ("labels.encoding=big5", "one table must be both"),
        ("labels.rows=labels", "format: matrix"),
    ],
)
def test_what_counts_cannot_do_is_refused_by_name(project, override, said):
    project.files().write("run.csv", TABLE)
    assert said in project.error(COUNTS, overrides=[override])


def test_a_pivot_table_that_leaves_its_labels_blank(project):
    said = error(project, "label,prediction,n\nOK,OK,90\n,NG,3\nNG,NG,45\n,OK,2\n")
    assert "pivot table" in said and "line 3" in said and "estimate" not in said


def test_a_table_with_ids_is_refused(project):
    assert "has a column named 'id'" in error(
        project, "id,label,prediction,n\na,OK,OK,3\nb,NG,NG,2\n"
    )


def test_a_data_frame_of_counts(project):
    frame = pd.DataFrame({"label": [0, 1, 1], "prediction": [0, 1, 0], "n": [90.0, 8.0, 2.0]})
    config = {"labels": {"count": "n"}, "classes": {"good": 0}}
    results = killgate.evaluate(config, labels=frame, predictions=frame)
    assert results["miss_kill_rate"] == 0.2 and results.mistakes.empty


def test_the_reports_say_why_no_mistake_is_listed(project):
    config = COUNTS.replace("n}", "n, where: {lot: B}}") + "gates: {missed: {max: 0}}"
    project.write("run.csv", TABLE)
    assert project.config(config).cli("run", "config.yaml").exit_code == 1
    for name in ("report.md", "report.html"):
        text = project.output(name)
        assert "no single mistake can be listed" in text and "Only counts were given" in text
        assert "samples left out: 969" in text
    assert project.output("mistakes.csv").splitlines() == ["id,kind,label,prediction"]


def test_stored_results_open_as_counts(project):
    project.write("run.csv", TABLE)
    project.config(COUNTS + "gates: {missed: {max: 40}}").cli("run", "config.yaml")
    assert project.cli("gate", "config.yaml").exit_code == 0
    assert project.cli("run", "config.yaml", "--output", "next").exit_code == 0
    assert isinstance(killgate.load("reports").run.kind, TableOfCounts)
    compared = json.loads(project.cli("compare", "reports", "next", "--json").stdout)
    assert compared["always_missed"] is None and compared["runs"][1]["same_labels"] is None
    assert "had only counts" in project.output("compare.html")


def test_from_counts_is_a_table_of_counts(project):
    results = killgate.from_counts([[907, 9], [40, 120]], classes=["OK", "NG"], good="OK")
    own = dict.fromkeys(["fingerprint", "audit"])
    assert results.document | own == run(project).document | own
    with pytest.raises(killgate.KillgateError, match="max"):
        killgate.from_counts([[9, 0], [9, 1]], good=0, gates={"miss_kill_rate": {"min": "2%"}})

    # As 0.2.0 stored it.
    stored = Path(results.write("out"), "results.json")
    document = json.loads(stored.read_text("utf-8"))
    del document["audit"]["rows_of_counts"]
    stored.write_text(json.dumps(document), "utf-8")
    assert isinstance(killgate.load("out").run.kind, TableOfCounts)


def test_a_class_of_a_matrix_from_python_that_is_named_like_a_total():
    with pytest.raises(killgate.KillgateError, match=r"(?s)class 'Total'.*another name"):
        killgate.from_counts([[19, 1], [2, 38]], classes=["OK", "Total"], good="OK")
