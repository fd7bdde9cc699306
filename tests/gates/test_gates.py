import numpy as np
import pytest
from scipy import optimize, stats

import killgate
from killgate.metrics import statistics

from ..support import DEFAULTS


def gate(figure, limits, *, good=(100, 0), defective=(100, 0)):
    """`good` and `defective` are the samples and the mistakes among them."""
    counts = [[good[0] - good[1], good[1]], [defective[1], defective[0] - defective[1]]]
    results = killgate.from_counts(counts, classes=["OK", "NG"], good="OK", gates={figure: limits})
    assert results.verdict == results["gates"][0]["status"]
    return results["gates"][0]


@pytest.mark.parametrize(
    ("limit", "n", "k", "status"),
    [
        ("7%", 100, 7, "pass"),
        ("0.07", 100, 7, "pass"),
        ("7e-2", 100, 7, "pass"),
        ("70000ppm", 100, 7, "pass"),
        ("2.9 %", 1000, 29, "pass"),
        ("6.9999999999999999999%", 100, 7, "fail"),
        ("33.3333333333333333%", 3, 1, "fail"),
        ("0", 10**9, 1, "fail"),
    ],
)
def test_limits_are_inclusive_and_exact(limit, n, k, status):
    assert gate("overkill_rate", {"max": limit}, good=(n, k))["status"] == status


def test_a_mean_of_fractions_is_compared_exactly():
    # Each class has F1 0.7, and floats make their mean 0.6999999999999998.
    counts = [[7, 3, 0], [0, 7, 3], [3, 0, 7]]
    assert killgate.from_counts(counts, good=0, gates={"macro_f1": {"min": 0.7}}).verdict == "pass"


@pytest.mark.parametrize("figure", ["missed", "miss_kill_rate", "mistyped"])
def test_no_defects_is_no_evidence(figure):
    assert gate(figure, {"max": 0}, defective=(0, 0))["status"] == "inconclusive"


def test_too_few_samples_fail_a_minimum():
    assert gate("defective", {"min": 1}, defective=(0, 0))["status"] == "fail"


@pytest.mark.parametrize(
    ("limit", "needed"), [("5%", 59), ("2%", 149), ("1%", 299), ("0.1%", 2995)]
)
def test_how_many_defects_prove_a_limit(limit, needed):
    limits = {"max": limit, "confidence": "95%"}
    assert gate("miss_kill_rate", limits, defective=(needed, 0))["status"] == "pass"
    assert gate("miss_kill_rate", limits, defective=(needed - 1, 0))["more_needed"] == 1
    assert gate("miss_kill_rate", limits, defective=(0, 0))["more_needed"] == needed


@pytest.mark.parametrize(("n", "k"), [(120, 1), (400, 7), (50, 0)])
def test_bounds_are_one_sided_and_more_needed_is_the_least(n, k):
    upper = gate("miss_kill_rate", {"max": "2%", "confidence": "90%"}, defective=(n, k))
    lower = gate("defect_recall", {"min": "98%", "confidence": "90%"}, defective=(n, k))
    exact = stats.binomtest(k, n, alternative="less").proportion_ci(0.9).high
    assert (upper["bound"], lower["bound"]) == pytest.approx((exact, 1 - exact))
    more = upper["more_needed"]
    assert (upper["status"], lower["more_needed"]) == ("inconclusive", more)
    assert stats.binom.cdf(k, n + more, 0.02) <= 0.1 < stats.binom.cdf(k, n + more - 1, 0.02)


def score_statistic(worse, better, n, difference):
    """Tango's, with the nuisance share found by search and not by his formula."""

    def misfit(share):
        shares = [share + difference, share, 1 - 2 * share - difference]
        return -stats.multinomial.logpmf(
            [worse, better, n - worse - better], n, np.clip(shares, 0, 1)
        )

    bounds = max(0, -difference), (1 - difference) / 2
    share = optimize.minimize_scalar(misfit, bounds=bounds, options={"xatol": 1e-12}).x
    return (worse - better - n * difference) / np.sqrt(
        n * (2 * share + difference * (1 - difference))
    )


@pytest.mark.parametrize(
    ("worse", "better", "n"), [(4, 11, 200), (0, 0, 40), (3, 0, 25), (9, 9, 30)]
)
def test_the_paired_statistics(worse, better, n):
    ends = statistics.paired_interval(worse, better, n)
    assert [score_statistic(worse, better, n, end) for end in ends] == pytest.approx(
        [1.95996, -1.95996], abs=1e-3
    )
    exact = stats.binomtest(worse, worse + better).pvalue if worse + better else 1
    assert statistics.mcnemar(worse, better) == pytest.approx(exact)


def test_a_gate_on_the_change_asks_for_a_proven_gain(project):
    config = "baseline: {path: baseline.csv}\ngates: {change: {miss_kill_rate: {max: 0, confidence: 95%}}}"
    for fixed, verdict in [(2, "inconclusive"), (8, "pass")]:
        project.samples(
            "label,prediction,baseline", ("OK,OK,OK", 2), ("NG,NG,OK", fixed), ("NG,NG,NG", 60)
        )
        results = project.evaluate(config)
        assert (results.verdict, results["gates"][0]["more_needed"]) == (verdict, None)


@pytest.fixture
def lots(project, monkeypatch):
    monkeypatch.setitem(DEFAULTS, "classes", "{good: OK, defects: [burr, pit]}")
    groups = [("OK,1,OK", 30), ("OK,2,OK", 3), ("OK,2,pit", 1), ("pit,1,pit", 9), ("burr,10,OK", 1)]
    return project.samples("label,lot,prediction", *groups)


def statuses(project, gates, more=""):
    results = project.evaluate(f"slices: [lot]\ngates: {gates}\n{more}")
    return results.verdict, list(results.gates["status"].items())


def test_a_star_gives_each_member_that_has_the_figure(lots):
    gates = "{classes: {PIT: {missed: {max: 0}}, '*': {miss_kill_rate: {max: 5%}}}}"
    assert statuses(lots, gates, "classes: {good: OK, defects: [pit, void, burr]}") == (
        "fail",
        [
            ("classes.pit.missed", "pass"),
            ("classes.pit.miss_kill_rate", "pass"),
            ("classes.void.miss_kill_rate", "inconclusive"),
            ("classes.burr.miss_kill_rate", "fail"),
        ],
    )


def test_a_star_that_finds_no_member_is_inconclusive(project):
    project.samples("label,lot,prediction", ("OK,1,OK", 3))
    assert statuses(project, "{classes: {'*': {missed: {max: 0}}}}")[0] == "inconclusive"


@pytest.mark.parametrize(
    ("skip_below", "verdict", "found"),
    [
        (0, "fail", ["pass", "inconclusive", "fail"]),
        (4, "fail", ["pass", "skipped", "fail"]),
        (5, "pass", ["pass", "skipped", "skipped"]),
        (31, "inconclusive", ["skipped", "skipped", "skipped", "inconclusive"]),
    ],
)
def test_skip_below(lots, skip_below, verdict, found):
    gates = (
        f"{{slices: {{lot: {{'*': {{overkill_rate: {{max: 5%, skip_below: {skip_below}}}}}}}}}}}"
    )
    result, entries = statuses(lots, gates)
    assert (result, [status for _, status in entries]) == (verdict, found)


@pytest.mark.parametrize(
    ("gates", "verdict"),
    [
        ("{missed: {max: 0, blocking: false}}", "ungated"),
        ("{missed: {max: 0, blocking: no}, overkilled: {max: 1}}", "pass"),
        ("{auroc: {min: 0.5}, overkilled: {max: 1}}", "inconclusive"),
        ("{auroc: {min: 0.5}, overkilled: {max: 0}}", "fail"),
        ("{samples: {min: 10, max: 20}}", "fail"),
        ("{audit: {missing_labels: {max: 0}}}", "pass"),
        ("{classes: {OK: {one_vs_rest: {specificity: {min: 95%}}}}}", "fail"),
        ("{slices: {lot: {1: {classes: {pit: {f1: {min: 1}}}}}}}", "pass"),
        ("{production: {outgoing_ppm: {max: 1100ppm}}}", "pass"),
        ("{production: {outgoing_ppm: {max: 1000}}}", "fail"),
    ],
)
def test_the_verdict(lots, gates, verdict):
    assert statuses(lots, gates, "production: {defect_rate: 1%}")[0] == verdict


def test_figures_that_need_a_type_are_no_evidence_for_an_untyped_model(project):
    project.samples("label,lot,prediction", ("OK,1,OK", 3), ("pit,1,NG", 2), ("burr,1,NG", 2))
    gates = "{mistyped: {max: 0}, classes: {'*': {one_vs_rest: {fp: {max: 0}}, recall: {min: 0.5, confidence: 0.9}}}}"
    _, entries = statuses(project, gates, "classes: {good: OK, defects: [pit, burr], reject: NG}")
    assert {status for _, status in entries} == {"inconclusive"}


@pytest.mark.parametrize(
    ("gates", "said"),
    [
        ("{overkill_rate: {max: 3}}", "Did you mean 3%?"),
        ("{overkill_rate: {max: 100%}}", "can never fail"),
        ("{accuracy: {min: 0}}", "can never fail"),
        ("{accuracy: {min: 95}}", "Did you mean 95%?"),
        ("{missed: {max: -1}}", "can never pass"),
        ("{missed: {max: 1%}}", "whole number"),
        ("{missed: {max: few}}", "not a number"),
        ("{missed: {max: }}", "has no value"),
        ("{missed: {}}", "{max:"),
        (
            "{classes: {pit: {missed: {max: 0}, recall: 0.9}}}",
            "pit.recall: A gate must say whether its limit is a maximum or a minimum. Write {max: 0.9}",
        ),
        ("{missed: 0}", "{max: 0}"),
        ("{missed: max}", "Write {max: 5%} or {min: 5%}"),
        ("{missed: {maximum: 0}}", "Did you mean 'max'?"),
        ("{missed: {confidence: 95%}}", "needs a max or a min"),
        ("{mised: {max: 0}}", "Did you mean 'missed'?"),
        ("{classes: {'*': {recal: {min: 0.5}}}}", "Did you mean 'recall'?"),
        ("{classes: {pitt: {missed: {max: 0}}}}", "Did you mean 'pit'?"),
        ("{classes: {OK: {missed: {max: 0}}}}", "no such metric"),
        ("{classes: {pit: {max: 0}}}", "a group of values"),
        ("{slices: {lot: {3: {missed: {max: 0}}}}}", "This run has no '3'"),
        ("{groups: {'*': {missed: {max: 0}}}}", "no groups"),
        ("{change: {newly_missed: {max: 0}}}", "Add `baseline: "),
        ("{intervals: {accuracy: {max: 0.5}}}", "a group of values"),
        ("{macro_f1: {min: 0.5, confidence: 95%}}", "no confidence bound"),
        ("{miss_kill_rate: {max: 0, confidence: 95%}}", "and confidence can never pass"),
        ("{defect_recall: {min: 100%, confidence: 95%}}", "and confidence can never pass"),
        ("{miss_kill_rate: {max: 1%, confidence: 95}}", "Did you mean 95%?"),
        ("{miss_kill_rate: {max: 1%, confidence: 5%}}", "not a confidence"),
        ("{per_sample: {miss_kill_rate: {max: 9%, confidence: 95%}}}", "aren't independent"),
    ],
)
def test_a_gate_that_makes_no_sense_is_an_error_with_its_line(lots, gates, said):
    error = lots.error(f"slices: [lot]\nunit: id\ngates: {gates}")
    assert said in error
    assert "config.yaml, line 3" in error


@pytest.mark.parametrize(
    ("setting", "guard", "name"),
    [
        ("classes: {good: OK, review: ask}", "review_rate: {%s}", "review_rate"),
        (
            "predictions: {path: predictions.csv, missing: reject}",
            "audit: {missing_predictions: {%s}}",
            "missing_predictions",
        ),
    ],
)
def test_a_model_may_not_pass_by_not_deciding(project, setting, guard, name):
    project.files()
    for weak in ("", guard % "max: 0, blocking: false", guard % "min: 1"):
        assert name in project.error(f"{setting}\ngates: {{missed: {{max: 1}}, {weak}}}")
    assert (
        project.evaluate(f"{setting}\ngates: {{missed: {{max: 1}}, {guard % 'max: 0'}}}").verdict
        == "pass"
    )


def test_average_precision_on_its_limit_passes(project):
    project.samples("label,score", ("NG,0.9", 1), ("OK,0.8", 3), ("NG,0.5", 1), ("OK,0.1", 1))
    model = "predictions: {path: predictions.csv, score: score, threshold: 0.5}"
    assert (
        project.evaluate(model + "\ngates: {average_precision: {min: 0.7, max: 0.7}}").verdict
        == "pass"
    )


def test_accuracy_cannot_be_gated_where_it_would_hide_wrong_types(project):
    labels, swapped = "id,label\na,OK\nb,pit\nc,burr\n", "id,prediction\na,OK\nb,burr\n"
    project.files(labels, swapped).write("old.csv", swapped + "c,pit\n")
    assert "no defect type" in project.error(
        "predictions: {path: predictions.csv, missing: reject}\n"
        "classes: {good: OK, defects: [pit, burr]}\n"
        "gates: {accuracy: {min: 95%}, audit: {missing_predictions: {max: 1}}}"
    )
    project.files(labels, "id,prediction\na,OK\nb,NG\nc,OK\n")
    config = (
        "classes: {good: OK, defects: [pit, burr], reject: NG}\nbaseline: {path: old.csv}\ngates: "
    )
    assert "One of the two models names" in project.error(config + "{change: {accuracy: {min: 0}}}")
    assert project.evaluate(config + "{accuracy: {min: 0.6}}").verdict == "pass"


GRANTED = {"by": "Quality", "reason": "DEV-41", "until": "2999-12-31"}


@pytest.mark.parametrize(
    ("defective", "status"),
    [((10, 0), "pass"), ((10, 1), "waived"), ((10, 2), "fail"), ((0, 0), "inconclusive")],
)
def test_a_waiver_concedes_up_to_its_limit(defective, status):
    found = gate("missed", {"max": 0, "waiver": {"max": 1, **GRANTED}}, defective=defective)
    assert (found["status"], found["waiver"]) == (status, {"max": 1, **GRANTED})


def test_a_waivers_limit_must_be_proved_too():
    limits = {"max": "1%", "confidence": "95%"}
    statuses = [
        gate("miss_kill_rate", limits | {"waiver": {"max": conceded, **GRANTED}})["status"]
        for conceded in ("2%", "3%")
    ]
    assert statuses == ["inconclusive", "waived"]


@pytest.mark.parametrize(
    ("waiver", "said"),
    [
        ({"max": "5%", "until": "2020-01-31"}, "expired on 2020-01-31"),
        ({"max": "5%", "until": "next week"}, "not a date"),
        ({"max": "5%", "reason": " "}, "can't be blank"),
        ({"min": "5%"}, "The waiver needs a max or a min. Give it the same key that the gate has"),
        ({"max": "1%"}, "no looser"),
        ({"max": "100%"}, "can never fail"),
    ],
)
def test_a_waiver_that_is_refused(waiver, said):
    with pytest.raises(killgate.KillgateError, match=said):
        gate("miss_kill_rate", {"max": "1%", "waiver": GRANTED | waiver})
