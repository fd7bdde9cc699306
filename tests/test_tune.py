import json
import random
from fractions import Fraction

import numpy as np
import pytest
from scipy import stats

from killgate.api import tune
from killgate.config import read_document

from .support import csv_text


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
    rng, limit, confidence = np.random.default_rng(1), Fraction(1, 10), Fraction(9, 10)
    samples = np.sort(rng.random((20_000, 80)))
    project.files("id,label\ng,OK\n" + "".join(f"{n},NG\n" for n in range(80))).config(model())
    ranks = set()
    for scores in samples[:3].tolist():
        project.write("predictions.csv", csv_text([["id", "score"], ["g", 0], *enumerate(scores)]))
        config = tune.tuning_config(read_document("config.yaml"))
        ranks.add(scores.index(tune.tune(config, limit, confidence).threshold))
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
        (model(), ["5"], 2, "Was 5% meant?"),
        (model(), ["0", "--confidence", "95%"], 2, "can prove"),
        ("", ["5%"], 2, "needs predictions.score"),
    ],
)
def test_when_there_is_no_answer(project, config, options, status, said):
    project.samples("label,score", ("OK,0.1", 5), ("NG,0.9", 7)).config(config)
    done = project.cli("tune", "config.yaml", "--max-miss-kill", *options)
    assert (done.exit_code, said in done.stderr) == (status, True), done.stderr
