import json
import random

import numpy as np
import pytest
from PIL import Image
from scipy import stats

import killgate


def model(keys=""):
    return f"predictions: {{path: predictions.csv, score: score, {keys}}}"


def tuned(project, config, *options):
    done = project.config(config).cli("tune", "config.yaml", "--json", "--max-miss-kill", *options)
    assert done.exit_code == 0, done.stderr
    return json.loads(done.stdout)


@pytest.mark.parametrize("seed", range(12))
def test_tune_finds_what_trying_every_threshold_finds(project, seed):
    rng, sign, by_unit = random.Random(seed), [1, -1][seed % 2], seed % 3 == 0
    rows = [
        (
            f"{bad},{rng.randrange(40) if by_unit else n},{sign * rng.randrange(12 + 8 * (bad == 'NG')) / 10}",
            1,
        )
        for n, bad in enumerate(rng.choices(["OK", "OK", "NG"], k=120))
    ]
    project.samples("label,part,score", *rows)
    parts = {}
    for cells, _ in rows:
        label, part, score = cells.split(",")
        bad, risk = parts.get(part, (False, -9))
        parts[part] = bad or label == "NG", max(risk, sign * float(score))
    defects = [risk for bad, risk in parts.values() if bad]
    best = max(t for t in defects if sum(risk < t for risk in defects) * 5 <= len(defects))

    config = model("higher_is: good" * (sign < 0)) + "\nunit: part" * by_unit
    found = tuned(project, config, "20%")
    assert found["threshold"] == sign * best
    assert found["missed"] == sum(risk < best for risk in defects)
    assert found["overkilled"] == sum(not bad and risk >= best for bad, risk in parts.values())


def test_a_threshold_tuned_with_confidence_keeps_its_promise(project):
    """Defects score uniformly from 0 to 1, so a threshold is its own miss-kill rate on fresh samples."""
    rng = np.random.default_rng(1)
    samples = np.sort(rng.random((20_000, 80)))
    ranks = set()
    for scores in samples[:3].tolist():
        given = {"labels": [0] + [1] * 80, "scores": [0, *scores]}
        found = killgate.tune({"classes": {"good": 0}}, max_miss_kill=0.1, confidence=0.9, **given)
        ranks.add(scores.index(found.threshold))
    assert not list(project.folder.iterdir())
    [rank] = ranks
    assert (samples[:, rank] > 0.1).mean() <= 0.1 < (samples[:, rank + 1] > 0.1).mean()
    assert stats.binom.cdf(rank, 80, 0.1) <= 0.1


def test_the_printed_line_gives_the_printed_figures_and_the_config_is_untouched(project):
    project.samples(
        "label,score",
        ("OK,0.1", 8),
        ("OK,0.30000000000000004", 2),
        ("NG,0.2", 1),
        ("NG,0.30000000000000004", 9),
    )
    project.config(model() + "\ngates: {missed: {max: 0}}")
    before = (project.folder / "config.yaml").read_bytes()
    printed = project.cli("tune", "config.yaml", "--max-miss-kill", "10%").stdout
    assert (project.folder / "config.yaml").read_bytes() == before
    assert "other samples" in printed
    assert "20.00% (2/10)" in printed
    assert {"threshold": 0.2, "overkill_rate": 0.2, "miss_kill_rate": 0} in project.output(
        "plots/tune.json"
    )
    line = next(line for line in printed.splitlines() if line.strip().startswith("threshold:"))
    assert project.evaluate(model(line))["matrix"]["counts"] == [[8, 2], [1, 9]]


def test_with_a_review_band_the_answer_is_where_review_starts(project):
    project.samples(
        "label,score", ("OK,0.1", 5), ("OK,0.5", 2), ("NG,0.2", 1), ("NG,0.4", 2), ("NG,0.9", 7)
    )
    band = model("threshold: 0.8, review_threshold: 0.7")
    found = tuned(project, band, "10%")
    assert [found[k] for k in ("key", "threshold", "reviewed", "overkilled")] == [
        "review_threshold",
        0.4,
        4,
        0,
    ]
    assert tuned(project, band, "50%")["threshold"] == 0.8


@pytest.mark.parametrize(
    ("config", "options", "status", "said"),
    [
        (model(), ["5%", "--confidence", "95%"], 1, "at least 59"),
        (
            "labels: {path: labels.csv, where: {label: OK}, missing: ignore}\n" + model(),
            ["5%"],
            1,
            "0 defective",
        ),
        (model("missing: pass, where: {score: 0.1}"), ["5%"], 1, "no score"),
        (model(), ["5"], 2, "Did you mean 5%?"),
        (model(), ["0", "--confidence", "95%"], 2, "A limit of 0 can never be met"),
        ("", ["5%"], 2, "Set predictions.score"),
        (model(), ["5%", "--by", "lot"], 2, "is not in slices"),
        (
            model() + "\nslices: label",
            ["5%", "--by", "label"],
            1,
            "label 'OK': The tuning data has 0",
        ),
        (model() + "\nslices: label", ["5%", "--by", "label"], 1, "remove tune.by or the option"),
        (model("higher_is: good"), ["5%", "--max-overkill", "1%"], 1, "overkill limit"),
        (model(), ["50%", "--max-overkill", "5%", "--confidence", "95%"], 1, "5 good samples"),
        (model() + "\nlabels: {path: labels.csv, missing: estimate}", ["5%"], 2, "estimate"),
        (model() + "\nstudy: {trial: trial}", ["5%"], 2, "study"),
        (
            "predictions: {path: maps, format: mask, threshold: 1, min_area: 4}\ninspected: a",
            ["5%"],
            2,
            "heat map",
        ),
    ],
)
def test_when_there_is_no_answer(project, config, options, status, said):
    project.samples("label,score", ("OK,0.1", 5), ("NG,0.9", 7)).config(config)
    done = project.cli("tune", "config.yaml", "--max-miss-kill", *options)
    assert (done.exit_code, said in done.stderr) == (status, True), done.stderr


@pytest.mark.parametrize("seed", range(16))
def test_bands_by_product_are_what_trying_every_threshold_finds(project, seed):
    rng, sign, strict, by = random.Random(seed), [1, -1][seed % 2], seed % 4 > 1, seed % 8 > 3
    rows = [
        (bad, rng.choice(["001", "蓋 #2"]), rng.randrange(20) + rng.choice([6, 14]) * bad)
        for bad in rng.choices([0, 1], k=160)
    ]
    cells = [(f"{['OK', 'NG'][bad]},{kind},{sign * risk}", 1) for bad, kind, risk in rows]
    project.samples("label,product,score", *cells)
    most_overkill = rng.choice([5, 30, 80])
    stops, rejects = {}, {}
    for name in {kind if by else "" for _, kind, _ in rows}:
        good, defects = ([r for b, k, r in rows if b == bad and name in k] for bad in (0, 1))
        stop = max(t for t in defects if sum(r < t for r in defects) * 10 <= len(defects))
        reject = min(
            t for t in defects if sum(r >= t for r in good) * 100 <= most_overkill * len(good)
        )
        for edges, edge in [(stops, stop), (rejects, max(reject, stop))]:
            edges[name] = sign * (max(r for r in good + defects if r < edge) if strict else edge)

    keys = "higher_is: good, " * (sign < 0) + "at_threshold: pass" * strict
    config = f"slices: product\n{model(keys)}"
    options = ["10%", "--max-overkill", f"{most_overkill}%", *["--by", "product"] * by]
    found = tuned(project, config, *options)
    assert found["threshold"] == (rejects if by else rejects[""])
    assert found["review_threshold"] == (None if stops == rejects else stops if by else stops[""])
    assert (found["miss_kill_rate"] <= 0.1, found["overkill_rate"] <= most_overkill / 100) == (
        True,
        True,
    )

    printed = project.cli("tune", "config.yaml", "--max-miss-kill", *options).stdout
    assert ("No review band" in printed) == (stops == rejects)
    block = "".join(
        f"\n  {key}" for key in f"path: predictions.csv, score: score, {keys}".split(", ")
    )
    pasted = printed.split("\n\n")[1]
    assert (
        project.evaluate(f"slices: product\npredictions:{block}\n{pasted}")["matrix"]
        == found["matrix"]
    )


def test_set_points_it_at_the_validation_split_before_a_threshold_is_chosen(project):
    project.samples("label,split,score", ("OK,val,0.1", 5), ("NG,val,0.4", 2), ("NG,test,0.2", 1))
    config = "labels: {path: labels.csv, where: {split: test}}\n" + model("threshold: '???'")
    assert tuned(project, config, "0", "--set", "labels.where.split=val")["threshold"] == 0.4


@pytest.mark.parametrize("lowest", [0, 0.3, -2])
def test_a_strict_threshold_goes_under_a_defect_with_the_lowest_score(lowest):
    config = {"classes": {"good": 0}, "predictions": {"at_threshold": "pass"}}
    found = killgate.tune(config, max_miss_kill=0, labels=[1, 0], scores=[lowest, 1])
    assert (found.threshold < lowest, found.document["missed"]) == (True, 0)


def test_a_band_by_product_keeps_each_products_upper_edge(project):
    project.samples("label,p,score", ("OK,a,0.1", 2), ("NG,a,0.6", 1), ("NG,b,0.7", 1))
    band = model("threshold: {by: p, values: {A: 0.5, b: 0.9}}, review_threshold: 0.2")
    found = tuned(project, f"slices: p\n{band}", "0", "--by", "p")
    assert (found["review_threshold"], found["reviewed"]) == ({"a": 0.5, "b": 0.7}, 1)


def test_a_column_for_each_defect_is_tuned_by_its_highest_score(project):
    project.files(predictions="id,pit,burr\na,0.1,0.2\nb,0.5,0.1\nc,0.1,0.4\nd,0.9,0.3\n")
    config = "predictions: {path: predictions.csv, defect_columns: [pit, burr], threshold: 0.8}"
    found = tuned(project, config, "0")
    assert [found[key] for key in ("threshold", "missed", "overkilled")] == [0.4, 0, 1]


def test_a_heat_map_is_tuned_by_its_peak_and_its_regions_are_found_anew(project):
    for folder in ("images", "truth", "maps"):
        (project.folder / folder).mkdir()
    for name, peak in {"a": 0.2, "b": 0.6, "c": 0.4, "d": 0.9}.items():
        spot = np.zeros((4, 4), np.uint8)
        spot[1, 1] = 1
        Image.fromarray(spot).save(f"images/{name}.png")
        Image.fromarray(spot * (name in "cd")).save(f"truth/{name}.png")
        np.save(f"maps/{name}.npy", spot * np.float32(peak))
    config = (
        "labels: {path: truth, format: mask}\ninspected: images\n"
        "predictions: {path: maps, format: mask, threshold: 0.8}"
    )
    found = tuned(project, config, "0")
    assert found["threshold"] == pytest.approx(0.4)
    assert (found["overkilled"], found["classes"]["defect"]["missed"]) == (1, 0)


@pytest.mark.parametrize(
    "keys",
    [
        "threshold: '???', review_threshold: '???'",
        "threshold: '???', review_threshold: 0.3",
        "threshold: 0.9, review_threshold: '???'",
    ],
)
def test_either_edge_of_a_band_may_be_undecided(project, keys):
    project.samples("label,score", ("OK,0.1", 5), ("NG,0.4", 1), ("OK,0.5", 1), ("NG,0.8", 1))
    found = tuned(project, model(keys), "0", "--max-overkill", "0")
    assert (found["review_threshold"], found["threshold"]) == (0.4, 0.8)
