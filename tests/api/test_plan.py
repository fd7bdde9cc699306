import json

import numpy as np
import pytest
from scipy.stats import binom

import killgate


def planned(project, options):
    return json.loads(project.cli("plan", "--json", *options.split()).stdout)


@pytest.mark.parametrize("seed", range(8))
def test_the_plan_is_the_first_size_that_has_the_power(project, seed):
    rng = np.random.default_rng(seed)
    limit = round(rng.uniform(0.02, 0.4), 3)
    expected = round(limit * rng.uniform(0, 0.65), 4)
    confidence, power = rng.choice([0.8, 0.9, 0.95, 0.99], 2)
    sizes = np.arange(1, 10_000)
    allowed = binom.ppf(1 - confidence, sizes, limit) - 1
    first = np.argmax(binom.cdf(allowed, sizes, expected) >= power)
    options = f"--max {limit} --expect {expected} --confidence {confidence} --power {power}"
    assert planned(project, options) == {"samples": sizes[first], "allowed": allowed[first]}


def test_the_gate_allows_just_the_planned_mistakes(project):
    assert planned(project, "--max 2% --expect 1%") == {"samples": 1271, "allowed": 17}
    assert "1,271 samples" in project.cli("plan", "--max", "2%", "--expect", "1%").stdout
    gates = {"miss_kill_rate": {"max": "2%", "confidence": "95%"}}
    verdicts = [
        killgate.from_counts([[9, 0], [missed, 1271 - missed]], good=0, gates=gates).verdict
        for missed in (17, 18)
    ]
    assert verdicts == ["pass", "inconclusive"]


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ("--max 2% --expect 2%", "--expect must be below"),
        ("--max 2 --expect 0", "Did you mean 2%?"),
        ("--max 2% --expect 1% --power 90", "--power"),
        ("--max 50% --expect 49.9999%", "too large"),
    ],
)
def test_a_plan_that_cannot_be_made(project, options, said):
    done = project.cli("plan", *options.split())
    assert (done.exit_code, said in done.stderr) == (2, True)
