"""A model that is exactly at its limit passes a 95% gate at most 5% of the time.

The chance to pass is summed over all the outcomes where that is possible, and simulated otherwise.
Both use the bounds that a gate uses. Real runs then show that a gate stops passing at the same count.
"""

import json
from fractions import Fraction
from functools import cache
from typing import NamedTuple

import numpy as np
import pandas as pd
import pytest
from scipy.stats import binom

import killgate
from killgate.analyses.estimate.counts import AuditCell, AuditCounts
from killgate.analyses.estimate.metrics import estimate, estimated_blocks
from killgate.config.model import ClassLists
from killgate.metrics.measurement import Measurement
from killgate.tally.classes import Axes, find_classes
from killgate.tally.codes import GOOD, REVIEW
from killgate.tally.model import MatrixCell

CONFIDENCES = [0.9, 0.95, 0.99]
SIDES = ["max", "min"]


def passes(metric, side, limit, confidence=0.95):
    if metric.exact is None:
        return False
    bound = metric.bound(side, confidence)
    return bound <= limit if side == "max" else bound >= limit


# Rates


def rate(k, n):
    return Measurement("rate", Fraction(k, n) if n else None, k, n)


def passing_counts(n, side, limit, confidence=0.95):
    return [k for k in range(n + 1) if passes(rate(k, n), side, limit, confidence)]


def chance_to_pass(n, side, limit, confidence=0.95):
    return binom.pmf(passing_counts(n, side, limit, confidence), n, limit).sum()


@pytest.mark.parametrize("side", SIDES)
@pytest.mark.parametrize("confidence", CONFIDENCES)
def test_a_rate_keeps_its_confidence(side, confidence):
    worst = max(
        chance_to_pass(n, side, limit, confidence)
        for n in (1, 5, 29, 59, 100, 299, 1000)
        for limit in (0.003, 0.01, 0.05, 0.3, 0.9, 0.99)
    )
    # One sample at a limit of 90% meets the level exactly, so the last digits are rounded off.
    assert 0.9 * (1 - confidence) < round(worst, 12) <= round(1 - confidence, 12)


@pytest.mark.parametrize(("side", "limit"), [("min", 0.9), ("max", 0.1)])
@pytest.mark.parametrize("share", [0.25, 0.5, 0.9])
def test_a_rate_with_a_random_denominator_keeps_its_confidence(side, limit, share):
    """Only a `share` of the samples count: the rejects for precision, or one class or one lot."""
    sizes = range(121)
    chances = [chance_to_pass(n, side, limit) for n in sizes]
    assert 0.01 < binom.pmf(sizes, 120, share) @ chances <= 0.05


class RateGate(NamedTuple):
    """A run in which one rate counts the rows `wrong` and `right`, and doesn't count `others`."""

    config: str
    side: str
    header: str
    wrong: str
    right: str
    others: tuple[str, ...]


LIMITS = {"max": "{max: 10%, confidence: 95%}", "min": "{min: 90%, confidence: 95%}"}
RATE_GATES = {
    "a kill rate": RateGate(
        "gates: {miss_kill_rate: LIMIT}", "max", "label,prediction", "NG,OK", "NG,NG", ("OK,OK",)
    ),
    "recall": RateGate(
        "gates: {defect_recall: LIMIT}", "min", "label,prediction", "NG,OK", "NG,NG", ("OK,OK",)
    ),
    "precision": RateGate(
        "gates: {defect_precision: LIMIT}",
        "min",
        "label,prediction",
        "OK,NG",
        "NG,NG",
        ("OK,OK", "NG,OK"),
    ),
    "npv": RateGate(
        "gates: {classes: {NG: {one_vs_rest: {npv: LIMIT}}}}",
        "min",
        "label,prediction",
        "NG,OK",
        "OK,OK",
        ("NG,NG", "OK,NG"),
    ),
    "a class": RateGate(
        "classes: {good: OK, defects: [burr, pit]}\n"
        "gates: {classes: {pit: {miss_kill_rate: LIMIT}}}",
        "max",
        "label,prediction",
        "pit,OK",
        "pit,pit",
        ("OK,OK", "burr,burr"),
    ),
    "a slice": RateGate(
        "slices: lot\ngates: {slices: {lot: {a: {miss_kill_rate: LIMIT}}}}",
        "max",
        "label,prediction,lot",
        "NG,OK,a",
        "NG,NG,a",
        ("OK,OK,a", "OK,OK,b", "NG,NG,b"),
    ),
}
SIZE = 100


@pytest.fixture(scope="module")
def allowed():
    """The most mistakes among `SIZE` that a model at 10% stays within at most 5% of the time."""
    most = int(binom.ppf(0.05, SIZE, 0.1)) - 1
    assert passing_counts(SIZE, "max", 0.1) == list(range(most + 1))
    assert passing_counts(SIZE, "min", 0.9) == list(range(SIZE - most, SIZE + 1))
    return most


@pytest.mark.parametrize("name", RATE_GATES)
def test_a_gate_on_a_rate_stops_passing_at_the_enumerated_count(project, allowed, name):
    gate = RATE_GATES[name]

    def verdict(mistakes):
        others = [(row, 50) for row in gate.others]
        project.samples(gate.header, (gate.wrong, mistakes), (gate.right, SIZE - mistakes), *others)
        return project.evaluate(gate.config.replace("LIMIT", LIMITS[gate.side])).verdict

    assert [verdict(allowed), verdict(allowed + 1)] == ["pass", "inconclusive"]


def test_more_views_of_the_same_units_are_no_more_evidence(project, allowed):
    """The views of a unit are alike here, so a bound on the views would pass far too often."""

    def verdict(mistakes):
        units = ["NG,OK"] * mistakes + ["NG,NG"] * (SIZE - mistakes) + ["OK,OK"] * 20
        views = [(f"{row},u{number}", 4) for number, row in enumerate(units)]
        project.samples("label,prediction,board", *views)
        return project.evaluate(f"unit: board\ngates: {{miss_kill_rate: {LIMITS['max']}}}").verdict

    assert [verdict(allowed), verdict(allowed + 1)] == ["pass", "inconclusive"]


@pytest.mark.parametrize(
    ("metric", "side", "good_parts"),
    [("agreement", "min", 0), ("effectiveness", "min", 0), ("ever_missed_rate", "max", 20)],
)
def test_more_trials_of_the_same_parts_are_no_more_evidence(
    project, allowed, metric, side, good_parts
):
    """`ever_missed_rate` counts only the defective parts, so it gets good parts on top of `SIZE`."""

    def verdict(mistakes):
        parts = ["NG,NG,OK,NG"] * mistakes + ["NG,NG,NG,NG"] * (SIZE + good_parts - 20 - mistakes)
        rows = [f"p{number},{row}" for number, row in enumerate(parts + ["OK,OK,OK,OK"] * 20)]
        project.write("study.csv", "\n".join(["id,label,t1,t2,t3", *rows, ""]))
        return project.evaluate(
            "labels: {path: study.csv}\npredictions: {path: study.csv}\n"
            "study: {columns: {A: [t1, t2, t3]}}\n"
            f"gates: {{study: {{{metric}: {LIMITS[side]}}}}}"
        ).verdict

    assert [verdict(allowed), verdict(allowed + 1)] == ["pass", "inconclusive"]


def test_a_waiver_is_held_to_the_confidence_of_its_gate(allowed):
    waiver = {"max": "10%", "by": "Quality manager", "reason": "DEV-41", "until": "2999-12-31"}
    gates = {"miss_kill_rate": {"max": "1%", "confidence": "95%", "waiver": waiver}}
    verdicts = [
        killgate.from_counts([[9, 1], [missed, SIZE - missed]], good=0, gates=gates).verdict
        for missed in (allowed, allowed + 1)
    ]
    assert verdicts == ["waived", "fail"]


# Sample sizes and thresholds


@pytest.mark.parametrize("confidence", CONFIDENCES)
@pytest.mark.parametrize(("limit", "expected"), [(0.01, 0), (0.02, 0.01), (0.1, 0.03)])
def test_a_planned_test_keeps_its_confidence(project, limit, expected, confidence):
    options = f"--json --max {limit} --expect {expected} --confidence {confidence}"
    plan = json.loads(project.cli("plan", *options.split()).stdout)
    samples, mistakes = plan["samples"], plan["allowed"]
    assert passing_counts(samples, "max", limit, confidence) == list(range(mistakes + 1))
    assert binom.cdf(mistakes, samples, limit) <= 1 - confidence


@pytest.mark.parametrize(
    ("defects", "limit", "confidence"), [(29, 0.1, 0.95), (400, 0.02, 0.95), (300, 0.05, 0.99)]
)
def test_a_tuned_threshold_keeps_its_confidence(defects, limit, confidence):
    """A threshold is too high if it lies over the score that a share `limit` of all defects is under.

    That happens if the tuning data has too few defects under that score. Their number is binomial.
    """
    tuned = killgate.tune(
        {"classes": {"good": 0}},
        max_miss_kill=limit,
        confidence=confidence,
        labels=[0] + [1] * defects,
        scores=[-1, *range(defects)],
    )
    missed = int(tuned.threshold)
    assert binom.cdf(missed, defects, limit) <= 1 - confidence
    assert binom.cdf(missed + 1, defects, limit) > 1 - confidence


# The change from a baseline

# The first sizes and the negative limits are those at which half a sample of correction is too little.
PAIRED_SIZES = (3, 4, 7, 18, 29, 50, 108, 135, 190, 500)
PAIRED_LIMITS = (-0.1, -0.05, -0.02, 0, 0.001, 0.01, 0.02, 0.05, 0.2)
# The share of samples that get worse, and that get better, on top of those that make the difference.
SWAPPED_SHARES = np.array(
    [0, 0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.3, 0.4, 0.45, 0.499]
)


def change(worse, better, n):
    return Measurement("signed", Fraction(worse - better, n), n=n, changed=(worse, better))


@cache
def change_bound(worse, better, n, confidence):
    return change(worse, better, n).bound("max", confidence)


def most_worse_that_pass(n, limit, confidence):
    """For each count of samples that got better, the most that may get worse; -1 if none passes.

    One more better sample never raises the bound, so each search goes on from the one before.
    """
    most, worse = [], -1
    for better in range(n + 1):
        while worse + better < n and change_bound(worse + 1, better, n, confidence) <= limit:
            worse += 1
        most.append(worse)
    return most


def worst_chance_to_pass_a_change(n, limit, confidence):
    swapped = SWAPPED_SHARES[2 * SWAPPED_SHARES + abs(limit) < 1, np.newaxis]
    worse_share, better_share = swapped + max(limit, 0), swapped + max(-limit, 0)
    better, most_worse = np.arange(n + 1), most_worse_that_pass(n, limit, confidence)
    chances = binom.pmf(better, n, better_share) * binom.cdf(
        most_worse, n - better, worse_share / (1 - better_share)
    )
    return chances.sum(axis=1).max()


@pytest.mark.parametrize("confidence", CONFIDENCES)
def test_a_change_keeps_its_confidence(confidence):
    worst = max(
        worst_chance_to_pass_a_change(n, limit, confidence)
        for n in PAIRED_SIZES
        for limit in PAIRED_LIMITS
    )
    assert 0.8 * (1 - confidence) < worst <= 1 - confidence


@pytest.mark.parametrize("confidence", CONFIDENCES)
@pytest.mark.parametrize("n", [4, 29])
def test_the_bound_on_a_change_is_ordered_and_the_same_on_both_sides(n, confidence):
    """The enumeration relies on the order. By the symmetry, its result holds for `min` too."""
    for worse in range(n):
        for better in range(n - worse):
            bound = change_bound(worse, better, n, confidence)
            assert change_bound(worse, better + 1, n, confidence) <= bound
            assert change_bound(worse + 1, better, n, confidence) >= bound
            assert change(better, worse, n).bound("min", confidence) == -bound


def test_the_correction_is_half_a_sample():
    """If no sample changed, the bound d solves (nd - 0.5)² = z² nd(1 - d)."""
    n, z = 135, 1.6448536269514722
    roots = np.roots([n**2 + z**2 * n, -n - z**2 * n, 0.25])
    assert change_bound(0, 0, n, 0.95) == pytest.approx(roots.max())


@pytest.mark.parametrize(
    ("metric", "rows"),
    [
        ("miss_kill_rate", ("NG,OK,NG", "NG,NG,OK", "NG,NG,NG", "OK,OK,OK")),
        ("overkill_rate", ("OK,NG,OK", "OK,OK,NG", "OK,OK,OK", "NG,NG,NG")),
    ],
)
@pytest.mark.parametrize("limit", [0.02, 0, -0.02])
def test_a_gate_on_a_change_stops_passing_at_the_enumerated_count(project, metric, rows, limit):
    n, better = 190, 14
    most = most_worse_that_pass(n, limit, 0.95)[better]

    def verdict(worse):
        counts = (worse, better, n - worse - better, 20)
        project.samples("label,prediction,baseline", *zip(rows, counts, strict=True))
        return project.evaluate(
            "baseline: {path: baseline.csv}\n"
            f"gates: {{change: {{{metric}: {{max: {limit}, confidence: 95%}}}}}}"
        ).verdict

    assert [verdict(most), verdict(most + 1)] == ["pass", "inconclusive"]


# Estimates

DEFECT = 0
VERDICTS = (GOOD, REVIEW, DEFECT)
NAMES = {GOOD: "OK", REVIEW: "ask", DEFECT: "NG", None: ""}
RUNS = 1000


class Line(NamedTuple):
    """One stratum. `audited` has the labelled shares of the accepted, reviewed and rejected parts."""

    parts: int
    audited: tuple[float, float, float]
    miss_kill_rate: float = 0.1
    overkill_rate: float = 0.05
    review_rate: float = 0
    defect_rate: float = 0.1

    def shares(self):
        """Of all the parts: a row for the defective and for the good, and a column for each verdict."""
        missed, overkilled, reviewed = self.miss_kill_rate, self.overkill_rate, self.review_rate
        defective = np.array([missed, reviewed, 1 - missed - reviewed])
        good = np.array([1 - overkilled - reviewed, reviewed, overkilled])
        return np.array([self.defect_rate * defective, (1 - self.defect_rate) * good])


PLANTS = {
    "a plain audit": [Line(6000, (0.1, 1, 1))],
    "a small audit": [Line(2000, (0.02, 1, 1), miss_kill_rate=0.5)],
    "a sample of the rejects": [Line(4000, (0.2, 1, 0.1))],
    "a review band": [Line(4000, (0.15, 0.5, 1), review_rate=0.1)],
    # The line that is audited least is the worst one, so that its few finds weigh most.
    "strata": [
        Line(4000, (0.05, 1, 1), miss_kill_rate=0.3, review_rate=0.1),
        Line(1000, (0.5, 0.5, 0.8), miss_kill_rate=0.01, review_rate=0.1),
    ],
    "a list of strata": [
        Line(1500, (0.1, 1, 0.5), miss_kill_rate=0.3, overkill_rate=0.1),
        Line(1500, (0.2, 1, 1), defect_rate=0.2),
        Line(1500, (0.3, 1, 1), miss_kill_rate=0.02),
        Line(1500, (0.1, 1, 0.8), defect_rate=0.05),
    ],
}


def true_values(lines):
    defective, good = sum(line.parts * line.shares() for line in lines)
    return {
        "miss_kill_rate": defective[0] / defective.sum(),
        "overkill_rate": good[2] / good.sum(),
        "outgoing_ppm": 1e6 * defective[0] / (defective[0] + good[0]),
    }


def simulate_run(rng, run, lines):
    cells = []
    for place, line in enumerate(lines):
        made = rng.multinomial(line.parts, line.shares().ravel()).reshape(2, 3)
        labelled = rng.binomial(made, line.audited)
        rows = {DEFECT: labelled[0], GOOD: labelled[1], None: (made - labelled).sum(axis=0)}
        cells += [
            AuditCell(run, place, label, verdict, size)
            for label, sizes in rows.items()
            for verdict, size in zip(VERDICTS, sizes.tolist(), strict=True)
            if size
        ]
    return cells


def counts_of(runs, axes):
    """Each run is counted like one value of a slice, so that all are computed at once."""
    cells = [cell for run in runs for cell in run]
    found = [
        MatrixCell(c.slice_value, c.label, c.prediction, c.size)
        for c in cells
        if c.label is not None
    ]
    names = {cell.slice_value: str(cell.slice_value) for cell in cells}
    return AuditCounts(axes, names, found, all_cells=cells)


@cache
def simulated(plant):
    """The cells of each run, and each metric in each run."""
    rng = np.random.default_rng(0)
    runs = [simulate_run(rng, run, PLANTS[plant]) for run in range(RUNS)]
    classes = find_classes(ClassLists.model_validate({"good": "OK", "defects": "NG"}), {}, [])
    axes = Axes(classes, True, True)
    counts = counts_of(runs, axes)
    estimated = estimated_blocks(counts).values()
    return runs, {
        "miss_kill_rate": [block["miss_kill_rate"] for block in estimated],
        "overkill_rate": [block["overkill_rate"] for block in estimated],
        "outgoing_ppm": [estimate(counts_of([run], axes))["outgoing_ppm"] for run in runs],
    }


@pytest.mark.parametrize("plant", PLANTS)
def test_an_estimate_keeps_its_confidence_on_both_sides(plant):
    _, metrics = simulated(plant)
    for name, truth in true_values(PLANTS[plant]).items():
        for side in SIDES:
            assert np.mean([passes(m, side, truth) for m in metrics[name]]) <= 0.05, (name, side)
        values = [metric.value for metric in metrics[name] if metric.exact is not None]
        assert np.mean(values) == pytest.approx(truth, rel=0.2)


def real_gate(cells, name, limit):
    """The gate of a real run on simulated cells. A line and a shift together name each stratum."""
    rows = [
        (NAMES[cell.label], NAMES[cell.prediction], "ab"[cell.stratum % 2], cell.stratum // 2)
        for cell in cells
        for _ in range(cell.size)
    ]
    table = pd.DataFrame(rows, columns=["label", "prediction", "line", "shift"])
    gate = {name: {"max": limit, "confidence": "95%"}}
    config = {
        "labels": {"missing": "estimate", "strata": ["line", "shift"]},
        "classes": {"good": "OK", "review": "ask"},
        "slices": ["line", "shift"],
        "gates": {"review_rate": {"max": "50%"}}
        | ({"estimate": gate} if name == "outgoing_ppm" else gate),
    }
    gates = killgate.evaluate(config, labels=table, predictions=table)["gates"]
    return next(gate for gate in gates if gate["figure"][-1] == name)


@pytest.mark.parametrize(
    ("plant", "name"),
    [
        ("a plain audit", "outgoing_ppm"),
        ("a review band", "overkill_rate"),
        ("a list of strata", "miss_kill_rate"),
    ],
)
def test_a_gate_on_an_estimate_stops_passing_at_the_simulated_bound(plant, name):
    runs, metrics = simulated(plant)
    bound = metrics[name][0].bound("max", 0.95)
    gates = [real_gate(runs[0], name, round(bound * factor, 8)) for factor in (1.001, 0.999)]
    assert [gate["status"] for gate in gates] == ["pass", "inconclusive"]
    assert gates[0]["bound"] == pytest.approx(bound)
