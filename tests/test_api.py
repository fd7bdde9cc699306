import numpy as np
import pandas as pd
import pytest

import killgate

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
    with pytest.raises(killgate.KillgateError, match="takes a pandas DataFrame"):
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
        assert results.document | {"fingerprint": None, "audit": None} == expected | {
            "fingerprint": None,
            "audit": None,
        }
    assert (results.write("out") / "report.html").is_file()


@pytest.mark.parametrize(
    ("counts", "options", "said"),
    [
        ([[1, 2], [3]], {}, "one length"),
        ([[0.9, 0.1], [0.2, 0.8]], {}, "not shares"),
        ([[1, -1], [0, 1]], {}, "0 or more"),
        ([[0, 0], [0, 0]], {}, "add up"),
        ([[1, 2, 3], [4, 5, 6]], {}, "2 by 3"),
        ([[1, 2], [3, 4]], {"classes": ["a", "A"]}, "different class name"),
        ([[1, 2], [3, 4]], {"classes": ["a", "b"]}, "no class '0'"),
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
    assert results.mistakes.loc[0].tolist() == ["3", "missed", "-5V", "OK", "(5, 10]", "2026-03"]


@pytest.mark.parametrize("name", ["id", 0])
def test_the_fingerprint_covers_an_index_of_ids(name):
    answers = PREDICTIONS.set_index("id").rename_axis(name)
    config = CONFIG | {"predictions": CONFIG.get("predictions", {}) | {"id": str(name)}}
    digests = [
        killgate.evaluate(config, labels=LABELS, predictions=frame)["fingerprint"]["files"]
        for frame in (answers, answers.set_axis(answers.index[::-1]))
    ]
    assert digests[0] != digests[1]
