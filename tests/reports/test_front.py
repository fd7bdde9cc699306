"""The signed page hides nothing that decided the verdict, in any format."""

import hashlib
import io
import re

import pytest
from rich.console import Console

import killgate
from killgate.reports.content.report import report_of
from killgate.reports.markdown import render_markdown
from killgate.reports.terminal import show_summary

from ..support import ONE_TABLE
from .conftest import visible
from .runs import PRODUCTS, counted, example, from_columns, plant_run

WAIVER = {"max": 3, "by": "Quality manager", "reason": "DEV-41", "until": "2999-03-31"}


def in_terminal(results, encoding="utf-8"):
    file = io.TextIOWrapper(io.BytesIO(), encoding)
    show_summary(Console(file=file, width=400), results)
    file.seek(0)
    return file.read()


@pytest.fixture(params=["html", "markdown", "terminal"])
def page_one(request):
    """What a reader sees before the details, without Markdown's escapes or the terminal's ASCII."""

    def text(results):
        if request.param == "html":
            return visible(results, front=True)
        if request.param == "terminal":
            return " ".join(in_terminal(results).replace("<=", "≤").replace(" / ", " · ").split())
        return (
            render_markdown(results).replace("\\", "").partition("<details><summary>Confusion")[0]
        )

    return text


def cautions(results):
    return {str(fact.label): str(fact.text) for fact in report_of(results).front.cautions}


def rules(results):
    rows = report_of(results).front.gates.rows
    return [(row[0].mark, str(row[1].text), *map(str, row[1].remarks)) for row in rows]


@pytest.mark.parametrize(
    ("gates", "reason", "next_step"),
    [
        (None, "No blocking gate is set, so nothing is approved.", "set limits under gates"),
        ({"missed": {"max": 3}}, "May be released: every blocking gate is met.", "sign the report"),
        (
            {"classes": {"crack": {"missed": {"max": 0}}}},
            "Blocked: the model missed crack on 3 of the 412 samples that have it; the limit is 0.",
            "see in the confusion matrix where the mistakes are",
        ),
        (
            {"missed": {"max": 0, "blocking": False}, "accuracy": {"min": "99.1%"}},
            "Blocked: Accuracy is 99.08%; the minimum is 99.1%.",
            "see in the confusion matrix where the mistakes are",
        ),
        (
            {"miss_kill_rate": {"max": "0.728%"}, "overkilled": {"max": 9}},
            "Blocked: the model accepted 3 of 412 defective samples (0.73%); the limit is 0.728%. "
            "Other gates that block it: 1.",
            "see in the confusion matrix where the mistakes are",
        ),
        (
            {"miss_kill_rate": {"max": "1%", "confidence": "95%"}},
            "Blocked for lack of evidence: Miss-kill rate is 0.73%, but at 95% confidence the test "
            "shows only ≤ 1.87%; the limit is 1%.",
            # The least n with scipy.stats.beta.ppf(0.95, 4, n - 3) <= 0.01.
            "run a fresh test of 773 defective samples",
        ),
        ({"auroc": {"min": 0.9}}, "AUROC can't be computed from these inputs.", "give the model's"),
        (
            {"missed": {"max": 0, "waiver": WAIVER}},
            "Released by waiver, not on its merits: the model accepted 3 of 412 defective samples",
            "sign for the waiver, and meet the limit before it ends on 2999-03-31",
        ),
    ],
)
def test_the_verdict_has_its_reason_and_the_next_step(page_one, gates, reason, next_step):
    text = page_one(counted(gates))
    assert reason in text
    assert f"Next: {next_step}" in text


def test_a_defect_that_the_test_set_lacks_is_said_to_be_absent(page_one):
    config = {
        "classes": {"good": "OK", "defects": ["dent", "hole"]},
        "gates": {"classes": {"hole": {"missed": {"max": 0}}}},
    }
    text = page_one(from_columns(config, label=["OK", "dent"], prediction=["OK", "dent"]))
    assert "the test set has no defective samples (hole)" in text
    assert "Next: run a fresh test with enough defective samples (hole)." in text


def test_a_model_that_passed_nothing_is_said_to_have(page_one):
    results = killgate.from_counts([[0, 9], [0, 5]], good=0, gates={"missed": {"max": 0}})
    assert "could not have failed, since the model accepted none of these samples" in page_one(
        results
    )
    assert "not only the rejects" in page_one(results)


def test_a_waiver_is_never_shown_as_a_pass(page_one):
    text = page_one(counted({"missed": {"max": 0, "waiver": WAIVER}}))
    assert "WAIVED" in text
    assert "waived to ≤ 3 by Quality manager until 2999-03-31: DEV-41" in text
    assert not re.search(r"\bPass\b|PASS", text)


@pytest.mark.parametrize(
    ("override", "mark"),
    [
        ("gates.missed.max=9", "max is 0"),
        ("gates.missed.blocking=false", "blocking is not set"),
        ("gates.missed={max: 9}", "missed is {max: 0}"),
        ("gates={missed: {max: 9}}", "missed is {max: 0}"),
    ],
)
def test_an_overridden_limit_is_marked_on_its_gate(page_one, override, mark):
    overrides = [*(f"metadata.k{number}=v" for number in range(5)), override]
    columns = {"label": ["OK", "NG", "NG"], "prediction": ["OK", "NG", "OK"]}
    text = page_one(from_columns({"gates": {"missed": {"max": 0}}}, overrides, **columns))
    assert f"overridden by --set; the config's {mark}" in text
    assert all(f"--set {each}" in text for each in overrides)


def test_each_rule_shows_once_by_its_worst_member_and_the_blocking_ones_lead():
    lots = [f"L{number // 2:04}" for number in range(4000)] + ["bad", "bad", "tiny", "L0000"]
    each_lot = {
        "accuracy": {"min": "100%", "blocking": False},
        "overkill_rate": {"max": "60%", "skip_below": 2},
    }
    config = {
        "slices": ["lot"],
        "gates": {"slices": {"lot": {"*": each_lot}}, "missed": {"max": 0}},
    }
    labels, predictions = ["OK"] * 4003 + ["NG"], ["OK"] * 4001 + ["NG"] * 3
    results = from_columns(config, label=labels, prediction=predictions, lot=lots)
    assert results.verdict == "pass"
    assert rules(results) == [
        (
            "pass",
            "lot = bad · Overkill rate",
            "the worst that was judged, of 2,002: 1 skipped · 2,001 passed",
            "outside the limit, but skipped for too few samples: tiny",
        ),
        ("pass", "Missed"),
        (
            "fail",
            "lot = tiny · Accuracy",
            "not blocking",
            "the worst of 2,002: 2 failed · 2,000 passed",
        ),
    ]
    titles = [str(table.title) for table in report_of(results).gates.tables]
    assert titles == ["Fail: 1", "Skipped: 1", "Pass: 4,000"]


@pytest.mark.parametrize(
    ("gates", "expected"),
    [
        ({"kappa": {"min": 0.9}}, ["0.978", "≥ 0.9"]),
        ({"miss_kill_rate": {"max": "50ppm"}}, ["7,281.6 ppm", "≤ 50 ppm", "≤ 18,711.2 ppm"]),
        ({"missed": {"max": 5}}, ["3", "≤ 5", "rate ≤ 1.87%"]),
    ],
)
def test_a_gate_s_numbers_are_written_like_its_limit(gates, expected):
    [row] = report_of(counted(gates)).front.gates.rows
    assert [str(cell.text) for cell in row[2:]][: len(expected)] == expected


def test_a_rule_names_its_other_members_that_block(page_one):
    config = {"slices": ["lot"], "gates": {"slices": {"lot": {"*": {"missed": {"max": 0}}}}}}
    columns = {"label": ["NG"] * 5, "prediction": ["OK"] * 4 + ["NG"], "lot": list("aabcd")}
    assert "also not met: b, c" in page_one(from_columns(config, **columns))


def test_a_p_value_is_no_percentage():
    results = example(
        "report",
        "tune=null",
        "predictions.threshold=0.5",
        "gates={change: {p_values: {miss_kill_rate: {max: 0.05}}}}",
    )
    [row] = report_of(results).front.gates.rows
    assert [cell.text for cell in row[2:4]] == ["< 0.0001", "≤ 0.05"]


def test_a_gate_without_confidence_shows_what_the_sample_proves(text_of):
    text = text_of(counted({"miss_kill_rate": {"max": "1%"}}, missed=0, caught=63))
    assert "≤ 4.64%" in text
    assert "Choose the sample size before you test" in text


def test_what_the_config_let_through_is_listed(project):
    project.files(
        "id,label,split\na,OK,test\nb,NG,test\nc,edge,test\nd,ng,test\ne,NG,test\ng,OK,train\n",
        "id,prediction\na,OK\nb,NG\nc,OK\nd,NG\nf,OK\n",
    )
    results = project.evaluate(
        "labels: {path: labels.csv, missing: ignore, independent: true, where: {split: test}}\n"
        "predictions: {path: predictions.csv, missing: pass}\n"
        "classes: {good: OK, borderline: edge}\n"
        "gates: {missed: {max: 0, blocking: false}}",
        overrides=["title=x"],
    )
    found = cautions(results)
    assert "did not choose" in found.pop("Not all samples have labels")
    assert found == {
        "--set title=x": "config: not set",
        "Filtered (Labels)": "Only split = test; rows left out: 1",
        "Gates not met, but not blocking": "1",
        "No label (ignored)": "1",
        "No prediction (taken as accepted)": "1",
        "Borderline, left out": "1",
        "Classes with merged spellings": "1",
    }


def test_defects_that_names_makes_good_are_listed(project):
    project.samples("label,prediction", ("OK,OK", 2), ("scratch,OK", 150), ("NG,NG", 1))
    results = project.evaluate("labels: {path: labels.csv, names: {scratch: OK}}")
    assert cautions(results) == {"Labels renamed to a good class": "scratch: 150"}


def test_samples_on_the_threshold_are_counted():
    config = {"predictions": {"score": "score", "threshold": 0.5, "at_threshold": "pass"}}
    results = from_columns(config, label=["OK", "NG", "NG"], score=[0.5, 0.5, 1])
    assert cautions(results) == {"Exactly on a threshold, so taken as under it": "2"}


def test_the_artifacts_are_named_with_their_hashes(project, text_of):
    project.files().write("model.onnx", b"weights")
    text = text_of(project.evaluate("artifacts: model.onnx")).partition("Confusion matrix")[0]
    assert "model.onnx" in text
    assert hashlib.sha256(b"weights").hexdigest()[:10] in text


def test_the_sizes_are_stated_with_what_they_left_out(page_one):
    results = example("masks")
    size, count = results["sizes"]["labels"]["min_length"]["pit"], results["audit"]["below_size"]
    assert f"length < {size} (pit); left out: {count['labels']}" in page_one(results)


def test_an_estimate_says_what_was_inspected_and_how_many_to_audit(project, page_one):
    groups = ("OK,OK", 98), ("NG,OK", 2), (",OK", 4900), ("NG,NG", 900), ("OK,NG", 100)
    results = project.samples("label,prediction", *groups).evaluate(
        "labels: {path: labels.csv, missing: estimate}\n"
        "gates: {miss_kill_rate: {max: 15%, confidence: 95%}}"
    )
    text = " ".join(page_one(results).replace("|", " ").replace("~", "≈").split())
    # 2 in 100 of the 5,000 passed are 100 escapes, beside 900 catches.
    for expected in ("Miss-kill rate, estimated", "≈ 10.00%", "found: 2/902", "Accepted 5,000 100"):
        assert expected in text
    assert "chosen at random" in text
    assert re.search(r"≈ 100 \(.+?\) escapes", text)
    assert f"about {results['gates'][0]['to_audit']:,} accepted parts" in text


def test_a_study_says_that_it_counts_decisions_and_shows_each_appraiser(project, page_one):
    project.write("run.csv", "id,label,A1,A2,B1,B2\n1,OK,OK,OK,OK,NG\n2,NG,NG,NG,OK,OK\n")
    results = project.evaluate(
        ONE_TABLE + "study: {columns: {Ann: [A1, A2], Bo: [B1, B2]}}\n"
        "gates: {study: {kappa: {Ann: {Bo: {min: 0.75}}}}}"
    )
    text = " ".join(re.sub("[|()]", " ", page_one(results)).split())
    assert "8 decisions" in text
    assert "Bo 50.00% 1/2 0% 0/2 100.00% 2/2 50.00% 1/2" in text
    assert re.search("Ann . Bo · Kappa is -0.500; the minimum is 0.75", text)


def test_no_luck_is_claimed_where_none_was_measured(project, text_of):
    project.files("id,label\na,OK\nb,NG\nb,NG\n", "id,prediction\na,OK\nb,NG\n")
    text = text_of(project.evaluate("labels: {path: labels.csv, repeated: worst}"))
    assert "sent to review or caught by luck" not in text


def test_review_says_how_many_defects_it_holds_and_accuracy_is_no_headline():
    config = {"predictions": {"score": "score", "threshold": 0.8, "review_threshold": 0.4}}
    results = from_columns(config, label=["OK"] * 7 + ["NG"] * 3, score=[0] * 7 + [0.5, 1, 1])
    assert cautions(results) == {
        "Sent to review": "10.00% (1/10), with 33.33% (1/3) of the defective ones"
    }
    assert "Accuracy" not in in_terminal(results)


def test_a_lot_that_is_far_worse_is_named(page_one):
    text = page_one(example("report"))
    assert "lot = L2404 · Overkill rate" in text
    assert "4.43% (26/587), 3.3" in text


def test_with_units_the_words_count_what_the_figures_do():
    config = {"unit": "board", "gates": {"classes": {"crack": {"missed": {"max": 0}}}}}
    results = from_columns(
        config,
        board=["escaped"] * 3 + ["stopped"] * 2 + ["good"],
        label=["crack"] * 4 + ["dent", "OK"],
        prediction=["OK"] * 4 + ["dent", "OK"],
        baseline=["crack"] * 4 + ["dent", "OK"],
    )
    assert "missed crack on 2 of the 2 units that have it" in str(
        report_of(results).front.verdict.reason
    )
    assert cautions(results)["Newly missed"] == "escaped"


def test_forty_thresholds_are_given_by_their_range():
    values = {name: 50 + place for place, name in enumerate(PRODUCTS)}
    results = plant_run(
        boards=80, threshold={"by": "product", "values": values}, at_threshold="pass"
    )
    assert "Reject at score > 50 – 89, by product" in visible(results, front=True)


def test_the_terminal_speaks_the_reports_language_where_it_can():
    results = example("report", "language=zh-TW")
    assert "漏殺率" in in_terminal(results)
    assert "Miss-kill rate" in in_terminal(results, "ascii")
