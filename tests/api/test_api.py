import re

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import confusion_matrix, roc_auc_score

import killgate

from ..support import ROOT

LABELS = pd.DataFrame({"id": [1, 2, 3, 4], "label": ["OK", "OK", "NG", "NG"]})
PREDICTIONS = pd.DataFrame({"id": [4.0, 3.0, 2.0, 1.0], "prediction": ["NG", "OK", "NG", "OK"]})
CONFIG = {"classes": {"good": "OK"}, "gates": {"missed": {"max": 1}}}


def test_dataframes_give_dataframes_and_write_nothing_until_asked(project):
    results = killgate.evaluate(CONFIG, labels=LABELS, predictions=PREDICTIONS)
    both = LABELS.merge(PREDICTIONS)
    expected = pd.crosstab(both["label"], both["prediction"]).loc[["OK", "NG"], ["OK", "NG"]]
    pd.testing.assert_frame_equal(results.matrix, expected)
    assert results.summary["miss_kill_rate"] == results.classes.loc["NG", "miss_kill_rate"] == 0.5
    assert results.gates.loc["missed", "status"] == results.verdict == "pass"
    assert list(results.mistakes["id"]) == ["3", "2"]
    assert "PASS" in repr(results)
    assert results._repr_html_().startswith("<iframe")
    assert not list(project.folder.iterdir())
    assert (results.write("out") / "mistakes.csv").read_text("utf-8-sig").count("\n") == 3


def test_results_from_a_dataframe_cannot_be_approved_for_a_file(project):
    project.files().config("gates: {missed: {max: 1}}")
    killgate.evaluate("config.yaml", labels=LABELS, predictions=PREDICTIONS).write()
    assert project.cli("gate", "config.yaml").exit_code == 2


def test_a_dataframe_is_audited_like_a_file():
    with pytest.raises(killgate.KillgateError, match="the labels DataFrame, row 2, column label"):
        killgate.evaluate(
            CONFIG, labels=LABELS.assign(label=["OK", np.nan, "NG", None]), predictions=PREDICTIONS
        )
    with pytest.raises(killgate.KillgateError, match="would score 100%"):
        killgate.evaluate(
            CONFIG | {"predictions": {"class": "label"}}, labels=LABELS, predictions=LABELS
        )
    with pytest.raises(killgate.KillgateError, match="must be a pandas DataFrame"):
        killgate.evaluate(CONFIG, labels="labels.csv", predictions=PREDICTIONS)


def test_a_matrix_in_any_form_gives_the_figures_of_its_rows(project):
    project.samples(
        "label,prediction",
        ("OK,OK", 7),
        ("OK,pit", 2),
        ("burr,OK", 1),
        ("burr,pit", 3),
        ("pit,pit", 4),
    )
    expected = project.evaluate().document
    counts, names = [[0, 1, 3], [0, 7, 2], [0, 0, 4]], ["burr", "OK", "pit"]
    frame = pd.DataFrame(counts, names, names).drop(columns="burr")
    for results in (
        killgate.from_counts(counts, classes=names, good="OK"),
        killgate.from_counts(np.array(counts, dtype=float), classes=names, good=["OK"]),
        killgate.from_counts(frame, good="OK"),
    ):
        own = dict.fromkeys(["fingerprint", "audit", "labels_digest"])
        assert results.document | own == expected | own
    assert (results.write("out") / "report.html").is_file()


@pytest.mark.parametrize(
    ("counts", "options", "said"),
    [
        ([[1, 2], [3]], {}, "the same length"),
        ([[0.9, 0.1], [0.2, 0.8]], {}, "Shares and percentages"),
        ([[1, -1], [0, 1]], {}, "0 or more"),
        ([[0, 0], [0, 0]], {}, "add up"),
        ([[1, 2, 3], [4, 5, 6]], {}, "2 rows and 3 columns"),
        ([[1, 2], [3, 4]], {"classes": ["a", "A"]}, "no name twice"),
        ([[1, 2], [3, 4]], {"classes": ["a", "b"]}, "'0', but the matrix has no such class"),
        (pd.crosstab(pd.Series([0, 1]), pd.Series([0, 1]), margins=True), {}, "holds totals"),
        (pd.DataFrame([[1, 2]], [0], [0, "timeout"]), {}, "no row for 'timeout'"),
    ],
)
def test_a_bad_matrix_is_refused(counts, options, said):
    with pytest.raises(killgate.KillgateError, match=said):
        killgate.from_counts(counts, good=0, **options)


def test_columns_of_any_type_become_text():
    labels = LABELS.assign(
        id=pd.Series([1.0, "2", 3, 4], dtype=object),
        label=["OK", "OK", "-5V", "-5V"],
        size=pd.cut([1, 2, 8, 9], [0, 5, 10]),
        month=pd.period_range("2026-01", periods=4, freq="M"),
    )
    config = {"classes": {"good": "OK", "reject": "NG"}, "slices": ["size", "month"]}
    results = killgate.evaluate(config, labels=labels, predictions=PREDICTIONS)
    assert list(results["slices"]["size"]) == ["(0, 5]", "(5, 10]"]
    assert results.mistakes.loc[2].tolist() == ["3", "missed", "-5V", "OK", "(5, 10]", "2026-03"]


@pytest.mark.parametrize("name", ["id", 0])
def test_the_fingerprint_covers_an_index_of_ids(name):
    answers = PREDICTIONS.set_index("id").rename_axis(name)
    config = CONFIG | {"predictions": {"id": str(name)}}
    digests = [
        killgate.evaluate(config, labels=LABELS, predictions=frame)["fingerprint"]["files"]
        for frame in (answers, answers.set_axis(answers.index[::-1]))
    ]
    assert digests[0] != digests[1]


TRUTH, ANSWERS, SCORES = [0, 0, 1, 1, 1], [0, 1, 0, 1, 1], [0.1, 0.7, 0.4, 0.7, 0.9]
BINARY = {"classes": {"good": 0}}
SCORED = BINARY | {"predictions": {"threshold": 0.7}}


@pytest.mark.parametrize(
    "form",
    [list, tuple, np.array, pd.Series, pd.Index, lambda values: np.array(values, np.float32)],
)
def test_arrays_give_the_figures_of_scikit_learn(form):
    given = {"labels": form(TRUTH), "scores": form(SCORES)}
    for results in (
        killgate.evaluate(SCORED, **given),
        killgate.evaluate(BINARY, **given, predictions=form(ANSWERS), baseline=form(TRUTH)),
    ):
        assert results["matrix"]["counts"] == confusion_matrix(TRUTH, ANSWERS).tolist()
        assert results.metrics["auroc"] == pytest.approx(roc_auc_score(TRUTH, SCORES))
        assert list(results.mistakes.index) == [2, 1]
    assert results["change"]["newly_missed"] == 1


def test_arrays_take_the_place_of_a_configs_files_and_columns(project):
    project.config(
        "labels: {path: a.xlsx, sheet: x, id: sn, class: truth, names: [OK, NG]}\n"
        "predictions: {path: b.csv, class: said, score: s, threshold: 0.7}"
    )
    results = killgate.evaluate("config.yaml", labels=TRUTH, scores=SCORES)
    assert (results["missed"], list(results.matrix.index)) == (1, ["OK", "NG"])


@pytest.mark.parametrize(
    ("given", "said"),
    [
        ({"labels": TRUTH, "scores": SCORES[1:]}, "labels 5, scores 4"),
        ({"labels": TRUTH, "scores": np.ones((5, 2, 2))}, "one value for each sample"),
        ({"labels": TRUTH, "scores": set(SCORES)}, "one value for each sample"),
        ({"labels": TRUTH, "scores": SCORES}, "set predictions.threshold"),
        ({"labels": ["0", np.nan], "predictions": [0, 1]}, "row 2"),
        ({"predictions": ANSWERS}, "no ids"),
        ({"labels": pd.Series(TRUTH)[::-1], "predictions": pd.Series(ANSWERS)}, "indexes"),
        (
            {"labels": pd.Series(TRUTH, [*"abcde"]), "predictions": pd.Series(ANSWERS, [*"abced"])},
            "indexes",
        ),
    ],
)
def test_arrays_that_cannot_be_paired(given, said):
    with pytest.raises(killgate.KillgateError, match=said):
        killgate.evaluate(BINARY, **given)


RUN = pd.DataFrame({"label": TRUTH, "prediction": ANSWERS, "lot": [*"AABBB"]}, [9, 7, 5, 3, 1])
NAMED = RUN.assign(id=[rf" x\{n}.png" for n in range(5)])


@pytest.mark.parametrize(
    ("labels", "predictions", "keys"),
    [
        (RUN, RUN, {}),
        (RUN, ANSWERS, {}),
        (TRUTH, RUN, {}),
        (RUN["label"], pd.Series(ANSWERS), {}),
        (NAMED, NAMED[::-1].reset_index(drop=True), {}),
        (NAMED, NAMED, {"id": ["lot", {"column": "id", "pattern": r"(\d)"}]}),
        (RUN.rename_axis("id"), RUN.rename_axis("id")[::-1], {}),
    ],
)
def test_mistakes_keep_the_index_that_was_given(labels, predictions, keys):
    config = BINARY | {"labels": keys, "predictions": keys}
    mistakes = killgate.evaluate(config, labels=labels, predictions=predictions).mistakes
    assert mistakes["kind"].to_dict() == {5: "missed", 7: "overkilled"}
    assert list(RUN.columns) == ["label", "prediction", "lot"]


def test_results_are_neither_true_nor_false():
    with pytest.raises(TypeError, match="verdict"):
        bool(killgate.evaluate(BINARY, labels=TRUTH, predictions=ANSWERS))


def test_metrics_are_numbers_under_names_that_a_tracker_takes():
    names = ["OK", "刮傷/深", "刮傷+深", "none"]
    counts = [[3, 1, 0, 0], [1, 1, 0, 0], [1, 0, 3, 0], [0, 0, 0, 0]]
    metrics = killgate.from_counts(counts, classes=names, good="OK").metrics
    assert all(re.fullmatch(r"[\w. -]+", key) and value >= 0 for key, value in metrics.items())
    rates = [value for key, value in metrics.items() if key.endswith("miss_kill_rate")]
    assert rates == [2 / 6, 1 / 2, 1 / 4]


def test_loaded_results_are_those_that_were_written(project):
    written = killgate.evaluate(SCORED, labels=TRUTH, scores=SCORES)
    loaded = killgate.load(written.write("out"))
    assert (loaded.verdict, loaded.metrics) == (written.verdict, written.metrics)
    for table in ("matrix", "classes", "gates"):
        pd.testing.assert_frame_equal(getattr(loaded, table), getattr(written, table))
    pd.testing.assert_series_equal(loaded.summary, written.summary)
    assert loaded.mistakes.to_dict("list") == written.mistakes.to_dict("list")
    assert (repr(loaded), loaded._repr_html_()) == (repr(written), written._repr_html_())
    killgate.evaluate(BINARY, labels=TRUTH, predictions=TRUTH[::-1]).write("out")
    with pytest.raises(killgate.KillgateError, match="another run"):
        _ = loaded.mistakes


@pytest.mark.parametrize("stored", sorted((ROOT / "tests/stored").iterdir()), ids=lambda p: p.name)
def test_results_of_every_format_load(stored):
    results = killgate.load(stored)
    assert (results.metrics["missed"], results.summary["samples"]) == (1, 4)
    assert (len(results.slices["lot"]), len(results.gates), "PASS" in repr(results)) == (2, 1, True)


def test_arrays_go_beside_a_frames_own_columns():
    answers = pd.DataFrame({"label": ANSWERS})
    config = BINARY | {"predictions": {"class": "label"}}
    assert killgate.evaluate(config, labels=TRUTH, predictions=answers)["missed"] == 1
    results = killgate.evaluate(BINARY, labels=RUN, predictions=RUN, scores=SCORES)
    assert results.mistakes["score"].to_dict() == {5: 0.4, 7: 0.7}


def test_an_array_that_is_given_twice_could_not_disagree():
    config, answers = {"classes": {"good": "OK"}}, ["OK", "NG", "OK", "NG"]
    for given, said in [
        ({"labels": LABELS["label"], "predictions": LABELS["label"]}, "would score 100%"),
        ({"labels": LABELS, "predictions": LABELS["label"]}, "would score 100%"),
        ({"labels": LABELS, "predictions": answers, "baseline": answers}, "same as the new model"),
    ]:
        with pytest.raises(killgate.KillgateError, match=said):
            killgate.evaluate(config, **given)
    assert killgate.evaluate(config, labels=answers, predictions=list(answers))["accuracy"] == 1


def test_one_categorical_could_not_disagree_with_itself():
    run = LABELS.astype({"label": "category"})
    with pytest.raises(killgate.KillgateError, match="would score 100%"):
        killgate.evaluate(CONFIG, labels=run["label"], predictions=run["label"])


def test_a_masked_score_is_blank():
    scores = np.ma.masked_array([0.1, 0.9], [False, True])
    with pytest.raises(killgate.KillgateError, match="score"):
        killgate.evaluate(SCORED, labels=[0, 1], scores=scores)
