"""Each statement on page one says what the numbers say."""

from decimal import ROUND_HALF_UP, Decimal
from fractions import Fraction

import pytest

from killgate.reports.content.report import report_of
from killgate.wording.numbers import percent
from killgate.wording.words import sentences

from .conftest import visible
from .runs import counted, example, from_columns

AUDIT = "labels: {path: labels.csv, missing: estimate}\n"


def next_step(results):
    return str(report_of(results).front.verdict.next_step)


def test_a_rate_is_rounded_once_and_half_up():
    for n in (160, 800, 1600, 4000, 777):
        for k in range(n // 1000 + 1, min(n, 400)):
            expected = (Decimal(100 * k) / n).quantize(Decimal("0.01"), ROUND_HALF_UP)
            shown = {percent(k / n), percent(Fraction(k, n)), percent(k / n, [0.9999])}
            assert shown == {f"{expected}%"}, (k, n)


def test_one_rate_has_one_text(text_of):
    text = text_of(counted({"miss_kill_rate": {"max": "5%"}}, missed=3, caught=157))
    assert "1.88%" in text and "1.87%" not in text


def test_a_pass_stands_under_the_bound_that_decided_it():
    results = counted({"miss_kill_rate": {"max": "2%", "confidence": "95%"}}, missed=3, caught=409)
    front = visible(results, front=True)
    assert results.verdict == "pass" and results["intervals"]["miss_kill_rate"][1] > 0.02
    assert "One-sided 95% bound ≤ 1.87%" in front and "2.11%" not in front


def test_a_test_that_is_too_small_is_no_fault_of_the_model():
    step = next_step(counted({"defective": {"min": 1000}, "missed": {"max": 5}}))
    assert "until “Defective” is at least 1,000" in step and "the model" not in step


def test_the_next_step_covers_all_the_open_gates():
    gates = {
        "miss_kill_rate": {"max": "1%", "confidence": "95%"},
        "defect_recall": {"min": "99.2%", "confidence": "95%"},
        "overkill_rate": {"max": "1.2%", "confidence": "95%"},
        "accuracy": {"min": "99.9%"},
    }
    results = counted(gates)
    sizes = {g["figure"][0]: g["n"] + (g["more_needed"] or 0) for g in results["gates"]}
    step = next_step(results)
    assert (
        f"{sizes['defect_recall']:,} defective" in step
        and f"{sizes['miss_kill_rate']:,} def" not in step
    )
    assert f"{sizes['overkill_rate']:,} good" in step and "the model, and test it" in step


def line(project, times=1.0, gates="miss_kill_rate: {max: 12%, confidence: 95%}", more=""):
    sizes = {"OK,OK": 999, "NG,OK": 1, ",OK": 4000, "NG,NG": 50, "OK,NG": 10}
    project.samples("label,prediction", *((cells, round(n * times)) for cells, n in sizes.items()))
    return project.evaluate(f"{AUDIT}gates: {{{gates}}}\n{more}")


def test_a_longer_run_is_asked_for_where_it_takes_fewer_inspections(project):
    results = line(project, gates="miss_kill_rate: {max: 16%, confidence: 95%}")
    [gate] = results["gates"]
    assert gate["status"] == "inconclusive" and gate["to_audit"] == round(1000 * gate["longer_run"])
    assert f"{gate['longer_run']:g} times as long" in next_step(results)
    longer = line(
        project, int(gate["longer_run"]) + 1, "miss_kill_rate: {max: 16%, confidence: 95%}"
    )
    assert longer.verdict == "pass"


def test_an_audit_that_is_too_small_is_named_in_the_readers_language(project):
    gates = "estimate: {passed: {labelled: {min: 2000}}}"
    assert "“Accepted · Re-inspected” is at least 2,000" in next_step(line(project, gates=gates))
    assert "判良品 · 已複檢" in visible(
        line(project, gates=gates, more="language: zh-TW"), front=True
    )


def test_a_clean_audit_is_an_estimate_with_a_range(project):
    project.samples("label,prediction", ("OK,OK", 100), (",OK", 900), ("NG,NG", 50), ("OK,NG", 5))
    front = visible(project.evaluate(AUDIT), front=True)
    # With none in 100, the rate is under 3.62%.
    assert "≈ 0%" in front and "≈ 0 (0 – 37) escapes" in front


def test_a_skipped_value_that_is_over_its_limit_is_named(text_of):
    lots = ["large"] * 100 + ["small"] * 2
    results = from_columns(
        {
            "slices": "lot",
            "gates": {
                "slices": {"lot": {"*": {"miss_kill_rate": {"max": "10%", "skip_below": 5}}}}
            },
        },
        label=["OK"] * 50 + ["NG"] * 52,
        prediction=["OK"] * 50 + ["NG"] * 51 + ["OK"],
        lot=lots,
    )
    assert results.verdict == "pass"
    assert "outside the limit, but skipped for too few samples: small" in text_of(results)


@pytest.mark.parametrize(
    ("name", "own"), [("boxes", "Box miss rate"), ("masks", "Region miss rate")]
)
def test_each_meaning_of_a_miss_has_its_own_words(name, own):
    gates = ["gates.boxes.miss_kill_rate.max=90%", "gates.classes.*.miss_kill_rate.max=90%"]
    front = visible(example(name, *gates), front=True)
    for words in ("Defect miss rate", own):
        assert words in front and f"The {words.lower()} counts" in front


def test_gates_that_would_pass_any_model_are_a_caution():
    caution = "No blocking gate limits misses or overkills."
    assert caution in visible(counted({"samples": {"min": 10}}), front=True)
    assert caution not in visible(counted({"missed": {"max": 10}}), front=True)


def test_only_one_sentence_starts_the_next_step():
    assert [key for key, text in sentences("en").items() if text.startswith("Next:")] == ["next"]
