"""Each record is held against what the metric really does when a model gets worse."""

import pytest

import killgate
from killgate.analyses.registry import all_records
from killgate.metrics import block
from killgate.metrics.record import ANY_NAME, Harm, Metric, find
from killgate.metrics.series import count
from killgate.wording.words import sentences

RECORDS = all_records()
CONFIG = """
predictions: {path: predictions.csv}
baseline: {path: baseline.csv}
classes: {good: OK, defects: [crack, dent], review: unsure, groups: {all: [crack, dent]}}
production: {defect_rate: 1%, overkill_cost: 1, miss_cost: 50}
slices: [lot]
"""
USUAL = [("OK,OK", 50), ("crack,crack", 20), ("dent,dent", 20), ("OK,dent", 2), ("crack,OK", 2)]
# A sample that was right, and what each mistake makes of it.
MISTAKES = {
    Harm.MISS: ("crack,crack", "crack,OK"),
    Harm.OVERKILL: ("OK,OK", "OK,crack"),
    Harm.WRONG_TYPE: ("crack,crack", "crack,dent"),
    Harm.REVIEW: ("crack,crack", "crack,unsure"),
}


def numbers(node, path=()):
    if isinstance(node, dict):
        for key, child in node.items():
            yield from numbers(child, (*path, key))
    elif isinstance(node, int | float) and find(RECORDS, path):
        yield path, node


def run_with(project, right, answer):
    rows = [(f"{cells},{cells.split(',')[1]},a", n) for cells, n in USUAL]
    rows.append((f"{answer},{right.split(',')[1]},a", 5))
    project.samples("label,prediction,baseline,lot", *rows)
    return dict(numbers(project.evaluate(CONFIG).document))


@pytest.mark.parametrize("harm", MISTAKES)
def test_a_mistake_moves_a_metric_only_as_its_record_says(project, harm):
    right, wrong = MISTAKES[harm]
    before, after = run_with(project, right, right), run_with(project, right, wrong)
    worse = set()
    for path, value in after.items():
        record = find(RECORDS, path)
        change = value - before[path]
        if record.better == "neither" or abs(change) < 1e-12:
            continue
        if (change > 0) == (record.better == "lower"):
            worse.add(path)
        elif harm != Harm.REVIEW:
            # A sample in review is taken from the rejects, which may flatter another class.
            assert "one_vs_rest" in path or path[0] == "production", path
    assert worse
    unrecorded = {path for path in worse if harm not in find(RECORDS, path).harmed_by}
    # These two have the right verdicts in their denominators, which moves them a little.
    assert {path[-1] for path in unrecorded} <= {"defect_precision", "outgoing_ppm"}


def test_a_metric_with_no_record_stops_the_run(project, monkeypatch):
    usual = block._verdict_metrics

    def with_a_new_metric(totals):
        return usual(totals) | {"escapes_squared": count(totals.total, totals.total)}

    monkeypatch.setattr(block, "_verdict_metrics", with_a_new_metric)
    with pytest.raises(LookupError, match="escapes_squared has no record"):
        project.files().evaluate()


def test_each_gate_has_the_kind_of_its_record(project):
    paths = run_with(project, "OK,OK", "OK,OK")
    overrides = ["gates.review_rate.max=50%"]
    for path in paths:
        limit = {"count": 1, "ppm": 1, "amount": 1}.get(find(RECORDS, path).kind, 0.5)
        overrides += [f"gates.{'.'.join(path)}.{side}={limit}" for side in ("max", "min")]
    gates = killgate.evaluate("config.yaml", overrides=overrides)["gates"]
    assert {tuple(gate["figure"]) for gate in gates} >= paths.keys()
    assert all(gate["kind"] == find(RECORDS, gate["figure"]).kind for gate in gates)


def names(records):
    for name, node in records.items():
        if not isinstance(node, Metric):
            yield from names(node)
        elif name != ANY_NAME:
            yield name


def test_each_metric_has_a_name_in_the_reports():
    assert {name for name in names(RECORDS) if f"metric.{name}" not in sentences("en")} == set()
