"""The attribute study, against pandas, SciPy and scikit-learn."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import binomtest
from sklearn.metrics import cohen_kappa_score

from .support import save

INPUTS = "labels: {path: run.csv, id: part}\npredictions: {path: run.csv, id: part}\n"
LONG = INPUTS + "study: {appraiser: who, trial: trial}\n"


def decisions(seed=0):
    rng = np.random.default_rng(seed)
    truth = rng.choice(["OK", "NG"], 30)
    rows = [
        (f"p{part}", who, trial, label, label if rng.random() < 0.9 else rng.choice(["OK", "NG"]))
        for trial in (1, 2, 10)
        for who in "ABC"
        for part, label in enumerate(truth)
    ]
    return pd.DataFrame(rows, columns=["part", "who", "trial", "label", "prediction"])


@pytest.mark.parametrize("seed", range(3))
def test_the_figures_count_parts(project, seed):
    run = decisions(seed)
    results = save(project, run.sample(frac=1, random_state=seed)).evaluate(LONG)
    study = results["study"]
    for block, own in [
        (study, run),
        *((study["appraisers"][w], run[run["who"] == w]) for w in "ABC"),
    ]:
        right = (own["label"] == own["prediction"]).groupby(own["part"]).all()
        bad = own[own["label"] == "NG"]
        assert block["agreement"] == pytest.approx(
            (own.groupby("part")["prediction"].nunique() == 1).mean()
        )
        assert block["effectiveness"] == pytest.approx(right.mean())
        assert block["ever_missed_rate"] == pytest.approx(
            (bad["prediction"] == "OK").groupby(bad["part"]).any().mean()
        )
        assert block["intervals"]["effectiveness"] == pytest.approx(
            list(binomtest(right.sum(), 30).proportion_ci())
        )
    wide = run.pivot(
        index=["part", "trial", "label"], columns="who", values="prediction"
    ).reset_index()
    assert study["kappa"]["C"]["A"] == pytest.approx(cohen_kappa_score(wide["A"], wide["C"]))
    assert study["appraisers"]["B"]["verdict_kappa"] == pytest.approx(
        cohen_kappa_score(wide["B"], wide["label"])
    )
    assert (results["samples"], results["intervals"]["miss_kill_rate"]) == (270, None)
    assert study["grid"]["trials"] == ["1", "2", "10"]
    assert study["grid"]["total"] == round(30 * (1 - study["effectiveness"]))


def test_a_wide_sheet_and_rows_in_order_give_the_same(project):
    run = decisions()
    expected = save(project, run).evaluate(LONG)["study"]
    in_order = project.evaluate(INPUTS + "study: {appraiser: who}")["study"]
    wide = run.pivot(index=["part", "label"], columns=["who", "trial"], values="prediction")
    wide.columns = [f"{who}{trial}" for who, trial in wide.columns]
    columns = ", ".join(f"{w}: [{w}1, {w}2, {w}10]" for w in "ABC")
    from_sheet = save(project, wide.reset_index()).evaluate(
        INPUTS + f"study: {{columns: {{{columns}}}}}"
    )["study"]
    for found in (in_order, from_sheet):
        assert found | {"grid": found["grid"]["parts"]} == expected | {
            "grid": expected["grid"]["parts"]
        }


@pytest.mark.parametrize(
    ("damage", "said"),
    [
        (lambda run: run.drop(index=1), "1 decision missing.\n  part p1, appraiser A, trial 1"),
        (lambda run: pd.concat([run, run[:1]]), "1 decision given twice"),
        (lambda run: run.assign(label=["pit", *run["label"][1:]]), "label or slice differs"),
    ],
)
def test_every_appraiser_has_every_trial_of_every_part(project, damage, said):
    assert said in save(project, damage(decisions())).error(LONG)


def test_one_bad_appraiser_is_not_hidden(project):
    save(project, decisions())
    assert 'study.appraisers."*".miss_kill_rate' in project.error(
        LONG + "gates: {miss_kill_rate: {max: 30%}}"
    )
    each = LONG + "gates: {study: {appraisers: {'*': {%s}}}}"
    assert "remove confidence" in project.error(
        each % "miss_kill_rate: {max: 30%, confidence: 95%}"
    )
    gates = project.evaluate(each % "ever_missed_rate: {max: 2%, confidence: 95%}")["gates"]
    assert [gate["n"] for gate in gates] == [(decisions()["label"] == "NG").sum() // 9] * 3


def test_an_appraiser_who_rejects_everything_has_shown_nothing(project):
    run = decisions()
    run.loc[run["who"] == "B", "prediction"] = "NG"
    results = save(project, run).evaluate(
        LONG + "gates: {study: {appraisers: {B: {missed: {max: 0}}}}}"
    )
    assert results.verdict == "inconclusive"


def test_a_single_trial_shows_no_repeatability(project):
    run = decisions()
    save(project, run[run["trial"] == 1])
    assert (
        project.evaluate(
            LONG + "gates: {study: {appraisers: {A: {agreement: {min: 90%}}}}}"
        ).verdict
        == "inconclusive"
    )


def test_repeated_ids_offer_a_study(project):
    assert "set study" in save(project, decisions()).error(INPUTS)


@pytest.mark.parametrize(("column", "said"), [("who", "appraiser"), ("trial", "trial")])
def test_every_decision_has_an_appraiser_and_a_trial(project, column, said):
    run = decisions().astype(str)
    run.loc[run[column] == run[column][0], column] = " "
    assert f"a blank {said}" in save(project, run).error(LONG)


@pytest.mark.parametrize("study", ["{}", "{columns: {A: [prediction]}}"])
def test_rows_are_not_taken_for_parts(project, study):
    config = f"labels: {{path: run.csv}}\npredictions: {{path: run.csv}}\nstudy: {study}"
    assert "labels.id" in save(project, decisions()).error(config)
