"""A line on which only some parts are re-inspected."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import beta
from sklearn.metrics import cohen_kappa_score, f1_score

import killgate

AUDIT = [
    ("NG", "NG", 360),
    ("OK", "NG", 392),
    ("OK", "OK", 499),
    ("NG", "OK", 1),
    ("", "OK", 18748),
]
PROVEN = {"max": "10%", "confidence": "95%"}


def frame(groups, columns=("label", "prediction")):
    return pd.DataFrame(
        [cells for *cells, size in groups for _ in range(size)], columns=list(columns)
    )


def estimate(run, labels=None, **keys):
    config = {"labels": {"missing": "estimate", **(labels or {})}, "classes": {"good": "OK"}} | keys
    return killgate.evaluate(config, labels=run, predictions=run)


def refusal(run, labels=None, **keys):
    with pytest.raises(killgate.KillgateError) as caught:
        estimate(run, labels, **keys)
    return str(caught.value)


def test_the_audited_passes_stand_for_all_the_passes():
    results = estimate(frame(AUDIT), gates={"miss_kill_rate": PROVEN})
    weight, found = 19248 / 500, beta.ppf(0.95, 2, 360)
    assert (results["missed"], results["auroc"]) == (1, None)
    assert results["miss_kill_rate"] == pytest.approx(weight / (weight + 360))
    assert results["overkill_rate"] == pytest.approx(392 / (392 + 499 * weight))
    assert results["gates"][0]["bound"] == pytest.approx(
        found * weight / (found * weight + 1 - found)
    )
    line = results["estimate"]
    assert line["passed"] == {"samples": 19248, "labelled": 500, "defective": 1}
    assert (line["missed"], line["outgoing_ppm"]) == pytest.approx((weight, 2000))
    assert line["intervals"]["outgoing_ppm"][1] == pytest.approx(1e6 * beta.ppf(0.975, 2, 499))
    assert results["intervals"]["accuracy"] is None


def test_the_audit_that_is_asked_for_proves_the_limit():
    def gate(audited):
        groups = [("NG", "NG", 360), ("OK", "OK", audited), ("", "OK", 20_000 - audited)]
        return estimate(frame(groups), gates={"miss_kill_rate": PROVEN})["gates"][0]

    needed = gate(100)["to_audit"]
    assert [gate(needed - 1)["status"], gate(needed)["status"]] == ["inconclusive", "pass"]


@pytest.mark.parametrize("seed", range(4))
def test_weighted_figures_agree_with_scikit_learn(seed):
    rng, names = np.random.default_rng(seed), ["OK", "pit", "dent"]
    truth = rng.choice(names, 3000, p=[0.8, 0.1, 0.1])
    run = pd.DataFrame(
        {"prediction": np.where(rng.random(3000) < 0.8, truth, rng.choice(names, 3000))}
    )
    run["line"] = rng.choice(["a", "b"], 3000)
    run["passed"] = run["prediction"] == "OK"
    run["seen"] = rng.random(3000) < np.where(
        run["passed"], np.where(run["line"] == "a", 0.1, 0.5), 0.9
    )
    run["label"] = np.where(run["seen"], truth, "")
    run["weight"] = 1 / run.groupby(["line", "passed"])["seen"].transform("mean")
    assert "labels.strata: line" in refusal(run, slices="line")
    results = estimate(run, {"strata": "line"}, slices="line")
    for block, part in [(results, run), (results["slices"]["line"]["a"], run[run["line"] == "a"])]:
        seen = part[part["seen"]]
        pairs = {"y1": seen["label"], "y2": seen["prediction"], "sample_weight": seen["weight"]}
        assert block["kappa"] == pytest.approx(cohen_kappa_score(**pairs))
        macro = f1_score(
            seen["label"], seen["prediction"], average="macro", sample_weight=seen["weight"]
        )
        assert block["macro_f1"] == pytest.approx(macro)
        pits = seen[seen["label"] == "pit"]
        assert block["classes"]["pit"]["miss_kill_rate"] == pytest.approx(
            np.average(pits["passed"], weights=pits["weight"])
        )
        assert block["samples"] == len(seen)


def test_a_verdict_with_no_label_leaves_null_what_depends_on_it():
    results = estimate(frame([*AUDIT[:2], ("", "OK", 900)]), gates={"miss_kill_rate": PROVEN})
    assert results.verdict == "inconclusive"
    assert [results["miss_kill_rate"], results["overkill_rate"], results["estimate"]["missed"]] == [
        None
    ] * 3
    assert results["defect_precision"] == pytest.approx(360 / 752)


def test_a_log_with_several_defects_on_a_part(project):
    project.files(
        "id,label\na,pit\na,dent\nb,dent\nc,OK\nb,pit\nx,dent\n",
        "id,prediction\na,pit\na,dent\nx,dent\n",
    )
    project.write("all.txt", "".join(f"{name}\n" for name in "abcdefgx"))
    config = (
        "labels: {path: labels.csv, missing: estimate, repeated: worst}\n"
        "predictions: {path: predictions.csv, missing: pass, repeated: worst}\n"
        "classes: {good: OK, defects: [pit, dent], groups: {both: [pit, dent]}}\n"
    )
    assert "inspected" in project.error(config)
    results = project.evaluate(config + "inspected: all.txt")
    rates = [results["classes"]["pit"], results["classes"]["dent"], results["groups"]["both"]]
    assert [block["miss_kill_rate"] for block in rates] == pytest.approx([3 / 4, 3 / 5, 3 / 5])


def test_where_chooses_the_unlabelled_parts_with_the_labelled():
    december = [(*cells, "Dec", size) for *cells, size in AUDIT]
    run = frame(
        [*december, ("NG", "NG", "Nov", 5), ("", "OK", "Nov", 9000)],
        ["label", "prediction", "month"],
    )
    results = estimate(run, {"where": {"month": "Dec", "label": "*"}})
    assert results["estimate"]["passed"]["samples"] == 19248


@pytest.mark.parametrize(
    ("keys", "said"),
    [
        ({"gates": {"miss_kill_rate": {"max": "20%"}}}, "needs confidence"),
        ({"gates": {"missed": {"max": 1}}}, "needs confidence"),
        (
            {"gates": {"defect_recall": {"min": "80%", "confidence": "95%"}}},
            "use one of these three",
        ),
        (
            {"gates": {"classes": {"NG": {"one_vs_rest": {"overkill_rate": PROVEN}}}}},
            "use one of these three",
        ),
        ({"unit": "label"}, "can't be used together with unit"),
        ({"study": {"trial": "label"}}, "can't be used together with study"),
    ],
)
def test_what_an_estimate_refuses(keys, said):
    assert said in refusal(frame(AUDIT), **keys)


def test_a_slice_that_only_the_inspected_parts_have(project):
    project.files("id,label,lot\na,OK,1\nd,NG,1\n")
    assert "slices.lot: This column is blank for 2 samples" in project.error(
        "labels: {path: labels.csv, missing: estimate}\nslices: lot"
    )


@pytest.mark.parametrize(
    ("keys", "unknown", "strata", "said"),
    [
        ({"bins": [0.5]}, "", None, "blank for 9,800 samples"),
        ({}, "", "size", "blank for 9,800 samples"),
        ({"bins": [0.5]}, "0", None, "All 301 samples in '>=0.5' have a label"),
    ],
)
def test_a_value_that_only_an_inspection_gives_is_no_slice(keys, unknown, strata, said):
    groups = [("NG", "NG", "0.9", 300), ("NG", "OK", "0.9", 1), ("OK", "OK", unknown, 199)]
    run = frame([*groups, ("", "OK", unknown, 9800)], ["label", "prediction", "length"])
    slices = {"size": {"column": "length", **keys}}
    assert said in refusal(run, {"strata": strata} if strata else {}, slices=slices)


@pytest.mark.parametrize(
    ("blank", "model", "more", "said"),
    [
        ("", "", "", "labels.where to predictions.where"),
        ("a9,A,\n", "", "", "labels.where to predictions.where"),
        ("", ", where: {status: done}", "", "labels.where to predictions.where"),
        (
            "",
            ", where: {line: A}, missing: pass",
            "inspected: all.txt",
            "the key inspected names, list only",
        ),
        ("", ", where: {line: A}", "", None),
    ],
)
def test_a_where_must_reach_the_parts_that_the_labels_lack(project, blank, model, more, said):
    parts = [(f"{line.lower()}{n}", line, "OK" if n else "NG") for line in "AB" for n in range(10)]
    labels = "".join(f"{part},{line},{answer}\n" for part, line, answer in parts if part[1] < "3")
    answers = "".join(f"{part},{line},done,{answer}\n" for part, line, answer in parts)
    project.files(f"id,line,label\n{labels}{blank}", f"id,line,status,prediction\n{answers}")
    project.write("all.txt", "\n".join(part for part, _, _ in parts))
    config = (
        "labels: {path: labels.csv, missing: estimate, where: {line: A}}\n"
        f"predictions: {{path: predictions.csv{model}}}\n{more}"
    )
    if said:
        assert said in project.error(config)
    else:
        assert project.evaluate(config)["estimate"]["passed"]["samples"] == 9
