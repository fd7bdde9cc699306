"""The figures block, against scikit-learn and SciPy."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import binomtest
from sklearn import metrics

import killgate

WORKED = [[19, 0, 1], [1, 18, 1], [8, 1, 11]]
NAMES = ["OK", "burr", "crack", "dent", "pit"]


def random_run(seed):
    rng = np.random.default_rng(seed)
    size, names = rng.integers(8, 300), NAMES[: rng.integers(2, 6)]
    labels = np.array(["OK", "burr", *rng.choice(names, size)])
    predictions = np.where(rng.random(len(labels)) < 0.7, labels, rng.choice(names, len(labels)))
    # Few decimals, so that many scores are equal.
    scores = (rng.normal(labels != "OK", 1)).round(rng.integers(0, 3))
    lots = rng.choice(["a", "b", "c"], len(labels))
    return pd.DataFrame({"label": labels, "prediction": predictions, "score": scores, "lot": lots})


def evaluate(run, good="OK", defects=NAMES[1:]):
    config = {
        "predictions": {"score": "score"},
        "classes": {"good": good, "defects": defects},
        "slices": ["lot"],
    }
    return killgate.evaluate(config, labels=run, predictions=run)


def test_the_worked_example():
    results = killgate.from_counts(WORKED, classes=["A", "B", "C"], good="A")
    assert (results["overkilled"], results["missed"], results["mistyped"]) == (1, 9, 2)
    assert (results["overkill_rate"], results["miss_kill_rate"]) == (1 / 20, 9 / 40)
    assert list(results.one_vs_rest["overkill_rate"]) == [0.05, 0.10, 0.45]
    assert list(results.one_vs_rest["miss_kill_rate"]) == [0.225, 0.025, 0.05]
    assert list(results.classes["f1"].round(4)) == [0.7917, 0.9231, 0.6667]
    assert results["classes"]["C"]["miss_kill_rate"] == 8 / 20
    assert results.verdict == "ungated"


def check_block(block, run):
    truth, answer = run["label"], run["prediction"]
    defective, rejected = truth != "OK", answer != "OK"
    matrix = metrics.confusion_matrix(truth, answer, labels=NAMES)
    assert block["matrix"] == {"rows": NAMES, "columns": NAMES, "counts": matrix.tolist()}
    assert block["samples"] == matrix.sum() == len(run)
    undefined = {"zero_division": np.nan}
    expected = {
        "accuracy": metrics.accuracy_score(truth, answer),
        "macro_f1": metrics.f1_score(truth, answer, average="macro"),
        "weighted_f1": metrics.f1_score(truth, answer, average="weighted"),
        "kappa": metrics.cohen_kappa_score(truth, answer),
        "defect_precision": metrics.precision_score(defective, rejected, **undefined),
        "defect_recall": metrics.recall_score(defective, rejected, **undefined),
        "defect_f1": metrics.f1_score(defective, rejected, **undefined),
        "miss_kill_rate": 1 - metrics.recall_score(defective, rejected, **undefined),
        "overkill_rate": 1 - metrics.recall_score(~defective, ~rejected, **undefined),
    }
    if defective.nunique() == 2:
        expected["auroc"] = metrics.roc_auc_score(defective, run["score"])
        expected["average_precision"] = metrics.average_precision_score(defective, run["score"])
    else:
        assert block["auroc"] is None
    assert_close(block, expected)

    by_class = metrics.precision_recall_fscore_support(truth, answer, labels=NAMES, **undefined)
    against_rest = metrics.multilabel_confusion_matrix(truth, answer, labels=NAMES)
    for index, name in enumerate(NAMES):
        keys = ["precision", "recall", "f1", "samples"]
        assert_close(
            block["classes"][name], {k: v[index] for k, v in zip(keys, by_class, strict=True)}
        )
        tn, fp, fn, tp = against_rest[index].ravel().astype(float)
        with np.errstate(invalid="ignore"):
            rates = {"specificity": tn / (tn + fp), "npv": tn / (tn + fn), "fdr": fp / (fp + tp)}
        counts = {"tp": tp, "fn": fn, "fp": fp, "tn": tn, "accuracy": (tp + tn) / len(run)}
        assert_close(block["classes"][name]["one_vs_rest"], counts | rates)


def assert_close(block, expected):
    found = {key: np.nan if block[key] is None else block[key] for key in expected}
    assert found == pytest.approx(expected, abs=1e-12, nan_ok=True)


@pytest.mark.filterwarnings("ignore::UserWarning", "ignore::RuntimeWarning")
@pytest.mark.parametrize("seed", range(20))
def test_the_whole_and_each_slice_agree_with_scikit_learn(seed):
    run = random_run(seed)
    results = evaluate(run)
    check_block(results.document, run)
    assert list(results["slices"]["lot"]) == sorted(set(run["lot"]))
    for lot, part in run.groupby("lot"):
        check_block(results["slices"]["lot"][lot], part)


@pytest.mark.parametrize(("k", "n"), [(0, 1), (1, 1), (0, 63), (3, 412), (50, 100), (7, 10**7)])
def test_intervals_agree_with_scipy(k, n):
    results = killgate.from_counts([[n - k, k], [k, n - k]], good=0)
    exact = binomtest(k, n).proportion_ci(0.95, "exact")
    for interval in (
        results["intervals"]["overkill_rate"],
        results["classes"]["1"]["intervals"]["miss_kill_rate"],
    ):
        assert interval == pytest.approx([exact.low, exact.high], abs=1e-9)


@pytest.mark.parametrize("seed", range(4))
def test_row_order_and_class_names_change_nothing(seed):
    run = random_run(seed)
    other_names = dict(zip(NAMES, ["良品", "z", "NA", "0", "a'b"], strict=True))
    renamed = run.sample(frac=1, random_state=seed).replace(other_names)
    first, second = evaluate(run), evaluate(renamed, "良品", list(other_names.values())[1:])
    assert first.summary.to_dict() == second.summary.to_dict()
    assert first["matrix"]["counts"] == second["matrix"]["counts"]
    assert list(first["classes"].values()) == list(second["classes"].values())


def test_nothing_out_of_nothing_is_null(project):
    results = project.samples("label,prediction", ("OK,OK", 5)).evaluate(
        "classes: {good: OK, defects: pit}"
    )
    assert results["matrix"]["counts"] == [[5, 0], [0, 0]]
    for key in ("miss_kill_rate", "defect_precision", "defect_f1", "kappa", "auroc"):
        assert results[key] is None
    assert results["intervals"]["miss_kill_rate"] is None
    assert results["classes"]["pit"]["f1"] is None


def test_an_untyped_model_has_kill_rates_but_nothing_that_needs_a_type(project):
    project.samples(
        "label,score", ("OK,0.1", 6), ("OK,0.9", 1), ("pit,0.2", 1), ("pit,0.8", 2), ("burr,0.7", 3)
    )
    results = project.evaluate("predictions: {path: predictions.csv, score: score, threshold: 0.5}")
    assert results["matrix"] == {
        "rows": ["OK", "burr", "pit"],
        "columns": ["OK", "reject"],
        "counts": [[6, 1], [0, 3], [1, 2]],
    }
    assert results["accuracy"] == 11 / 13
    assert results["classes"]["pit"]["miss_kill_rate"] == 1 / 3
    assert [results[key] for key in ("mistyped", "macro_f1", "weighted_f1", "kappa")] == [None] * 4
    assert [results["classes"]["pit"][key] for key in ("recall", "f1", "one_vs_rest")] == [None] * 3


def test_with_one_good_class_and_one_defect_a_reject_is_that_defect(project):
    project.samples("label,prediction", ("OK,OK", 3), ("pit,bad", 2), ("pit,OK", 1))
    results = project.evaluate("classes: {good: OK, reject: bad}")
    assert results["matrix"]["columns"] == ["OK", "pit"]
    assert results["classes"]["pit"]["f1"] == 0.8


def test_a_threshold_decides_and_the_class_only_types_the_reject(project):
    groups = [("OK,pit,0.2", 2), ("pit,pit,0.9", 1), ("burr,pit,0.9", 1)]
    config = "predictions: {path: predictions.csv, score: score, threshold: 0.5, class: prediction}"
    typed = project.samples("label,prediction,score", *groups).evaluate(config)
    assert (typed["overkilled"], typed["mistyped"]) == (0, 1)
    mixed = project.samples("label,prediction,score", *groups, ("pit,OK,0.6", 1)).evaluate(config)
    assert (mixed["missed"], mixed["mistyped"]) == (0, None)


def test_probabilities_tie_to_the_most_severe_and_score_to_twelve_decimals(project):
    project.files(
        "id,label\na,pit\nb,burr\nc,OK\nd,dust\n",
        "id,g,d,p,b\na,0.1,0.1,0.4,0.4\nb,0.4,0,0.2,0.4\nc,0.7,0.2,0.1,0\nd,0.3,0.65,0,0.05\n",
    )
    classes = "classes: {good: [OK, dust], defects: [pit, burr]}\n"
    model = "predictions: {path: predictions.csv, probabilities: {OK: g, dust: d, burr: b, pit: p}"
    assert project.evaluate(classes + model + "}")["accuracy"] == 1
    # In floats, 1 - (0.7 + 0.2) is a little over 0.1 and 1 - (0.3 + 0.65) over 0.05.
    results = project.evaluate(classes + model + ", threshold: 0.1}")
    assert results.mistakes.to_numpy().tolist() == [["c", "overkilled", "OK", "pit", 0.1]]
    assert results["classes"]["dust"]["recall"] == 1


def test_the_projection_to_production(project):
    project.samples(
        "label,prediction",
        ("OK,OK", 90),
        ("OK,NG", 4),
        ("OK,ask", 6),
        ("NG,OK", 1),
        ("NG,ask", 4),
        ("NG,NG", 15),
    )
    line = project.evaluate(
        "classes: {good: OK, review: ask}\nproduction: {defect_rate: 2%, overkill_cost: 3, miss_cost: 100}"
    )["production"]
    # Of 100,000 parts: 2,000 defects, of which 100 ship; 98,000 good, of which 3,920 don't.
    assert line == pytest.approx(
        {
            "outgoing_ppm": 1e6 * 100 / (100 + 98_000 - 3_920),
            "yield_loss": 3_920 / 100_000,
            "review_load": (5_880 + 400) / 100_000,
            "cost_per_1000": (3_920 * 3 + 100 * 100) / 100,
        }
    )


@pytest.mark.parametrize("seed", range(6))
def test_each_point_of_the_score_curve_is_an_exact_count(seed):
    run = random_run(seed)
    sign, higher_is = [(1, "defect"), (-1, "good")][seed % 2]
    model = {"score": "score", "threshold": 0.25, "higher_is": higher_is}
    config = {"predictions": model, "classes": {"good": "OK"}}
    scores = killgate.evaluate(config, labels=run, predictions=run).scores
    good = run["label"] == "OK"
    assert 0.25 in [point.threshold for point in scores.curve]
    for point in scores.curve:
        rejected = sign * run["score"] >= sign * point.threshold
        assert (point.overkilled, point.missed) == (
            (good & rejected).sum(),
            (~good & ~rejected).sum(),
        )
    assert sum(b.good for b in scores.bins) == good.sum()
    assert sum(b.defective for b in scores.bins) == (~good).sum()


def test_the_histogram_reaches_a_threshold_that_is_far_from_the_scores(project):
    project.samples("label,score", ("OK,0.1", 2), ("NG,0.4", 1))
    bins = project.evaluate(
        "predictions: {path: predictions.csv, score: score, threshold: 50}"
    ).scores.bins
    assert (bins[0].start, bins[0].good, bins[-1].end) == (0.1, 2, pytest.approx(50))
