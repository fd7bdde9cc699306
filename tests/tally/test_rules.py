"""Units, defect logs, slices, groups, review and a baseline together, against a slow, obvious model."""

import random
from collections import Counter, defaultdict
from typing import NamedTuple

import pytest
from sklearn.metrics import roc_auc_score

from ..support import csv_text

DEFECTS = ["crack", "hole", "stain"]
CRITICAL = {"crack", "hole"}
LABELS = [*DEFECTS, "limit", "OK"]
ANSWERS = [*DEFECTS, "review", "OK"]
THRESHOLDS = {"a": 0.6, "b": 0.7}
NO_SCORE = -1


class Sample(NamedTuple):
    id: str
    unit: str
    line: str
    labels: list
    rows: dict  # by role: the (class, score) of each row


def draw(rng, features):
    def some(choices, least):
        return rng.choices(choices, k=rng.randint(least, 3) if "logs" in features else 1)

    samples = []
    for number in range(rng.randint(30, 90)):
        unit, line = f"u{rng.randrange(25)}", rng.choice("ab")
        labels = some([*LABELS, "OK", "OK", "OK"], 1)
        rows = {
            role: [(name, rng.randrange(11) / 10) for name in some(DEFECTS, 0)]
            for role in ("predictions", "baseline")
        }
        samples.append(Sample(f"{unit}_{line}_{number}", unit, line, labels, rows))
    return samples


def answer(sample, role, features):
    limit = THRESHOLDS[sample.line] if "by line" in features else 0.6
    start = 0.4 if "review" in features else limit
    rows = sample.rows[role]
    answers = [
        name if score >= limit else "review" if score >= start else "OK" for name, score in rows
    ]
    return min(answers, key=ANSWERS.index, default="OK"), max(
        (s for _, s in rows), default=NO_SCORE
    )


def judge(samples, role, features, key):
    """For each unit: its label, its answer, its score, and each defect with whether it was missed."""
    units = defaultdict(list)
    for sample in samples:
        if min(sample.labels, key=LABELS.index) != "limit":
            units[getattr(sample, key)].append(sample)
    judged = {}
    for name, members in units.items():
        answers = {sample.id: answer(sample, role, features) for sample in members}
        carried = {
            defect: all(answers[s.id][0] == "OK" for s in members if defect in s.labels)
            for defect in DEFECTS
            if any(defect in s.labels for s in members)
        }
        worst = min((a for a, _ in answers.values()), key=ANSWERS.index)
        judged[name] = (
            next(iter(carried), "OK"),
            worst,
            max(s for _, s in answers.values()),
            carried,
        )
    return judged


def check(block, judged):
    units = list(judged.values())
    cells = Counter((label, answered) for label, answered, *_ in units)
    matrix = block["matrix"]
    assert matrix["counts"] == [[cells[r, c] for c in matrix["columns"]] for r in matrix["rows"]]
    assert block["samples"] == len(units)
    assert block["missed"] == sum(cells[defect, "OK"] for defect in DEFECTS)
    assert block["overkilled"] == sum(cells["OK", defect] for defect in DEFECTS)
    assert block["reviewed"] == sum(cells[label, "review"] for label in LABELS)
    for defect in DEFECTS:
        fates = [carried[defect] for *_, carried in units if defect in carried]
        figures = block["classes"][defect]
        assert (figures["samples"], figures["missed"]) == (len(fates), sum(fates))
    pooled = [[m for d, m in carried.items() if d in CRITICAL] for *_, carried in units]
    group = block["groups"]["critical"]
    assert (group["samples"], group["missed"]) == (sum(map(bool, pooled)), sum(map(any, pooled)))
    lucky = sum(bool(c) and all(c.values()) and answered != "OK" for _, answered, _, c in units)
    assert block.get("lucky_catches", 0) == lucky
    defective = [label != "OK" for label, *_ in units]
    if len(set(defective)) == 2:
        assert block["auroc"] == pytest.approx(roc_auc_score(defective, [u[2] for u in units]))


def write(project, samples, features):
    logs = "logs" in features
    labels = [[s.id, name] for s in samples for name in s.labels if not (logs and name == "OK")]
    project.write("labels.csv", csv_text([["id", "label"], *labels]))
    project.write("all.txt", "".join(f"{s.id}\n" for s in samples))
    threshold = "{by: line, values: {a: 0.6, b: 0.7}}" if "by line" in features else "0.6"
    lines = [
        "classes: {good: OK, defects: [crack, hole, stain], borderline: limit, groups: {critical: [crack, hole]}}",
        "slices: {line: {column: id, pattern: '_(.)_'}}",
        "labels: {path: labels.csv, repeated: worst, missing: good}\ninspected: all.txt" * logs,
        "unit: {column: id, pattern: '^(u\\d+)'}" * ("units" in features),
    ]
    for role in ("predictions", "baseline"):
        rows = [[s.id, *row] for s in samples for row in s.rows[role]]
        project.write(f"{role}.csv", csv_text([["id", "class", "score"], *rows[::-1]]))
        extra = ", repeated: worst, missing: pass" * logs + ", review_threshold: 0.4" * (
            "review" in features
        )
        lines.append(
            f"{role}: {{path: {role}.csv, class: class, score: score, threshold: {threshold}{extra}}}"
        )
    return "\n".join(lines)


@pytest.mark.parametrize("seed", range(48))
def test_every_combination_follows_the_rules(project, seed):
    features = {
        name for bit, name in enumerate(["units", "logs", "review", "by line"]) if seed >> bit & 1
    }
    samples = draw(random.Random(seed), features)
    results = project.evaluate(write(project, samples, features))
    key = "unit" if "units" in features else "id"

    now, before = (judge(samples, role, features, key) for role in ("predictions", "baseline"))
    by_sample = judge(samples, "predictions", features, "id")
    check(results.document, now)
    check(results["baseline"], before)
    check(results.document.get("per_sample", results.document), by_sample)
    for line in "ab":
        part = [sample for sample in samples if sample.line == line]
        check(results["slices"]["line"][line], judge(part, "predictions", features, key))
    assert results["audit"]["borderline"] == len(samples) - len(by_sample)

    def missed(judged):
        return {
            name for name, (label, said, *_) in judged.items() if label != "OK" and said == "OK"
        }

    def overkilled(judged):
        return {
            name for name, (label, said, *_) in judged.items() if label == "OK" and said in DEFECTS
        }

    change = results["change"]
    assert change["newly_missed"] == len(missed(now) - missed(before))
    assert change["misses_fixed"] == len(missed(before) - missed(now))
    assert change["newly_overkilled"] == len(overkilled(now) - overkilled(before))
    assert change["overkills_fixed"] == len(overkilled(before) - overkilled(now))
    assert change["accuracy"] == pytest.approx(
        results["accuracy"] - results["baseline"]["accuracy"]
    )

    rows = results.mistakes
    assert set(rows["id"][rows["kind"] == "missed"]) == missed(by_sample)
    assert set(rows["id"][rows["kind"] == "overkilled"]) == overkilled(by_sample)
    assert set(rows[key][rows["newly_missed"] == "yes"]) == missed(now) - missed(before)
    assert list(rows["newly_missed"]) == sorted(rows["newly_missed"], reverse=True)


def test_a_false_call_elsewhere_on_the_board_does_not_satisfy_a_gate(project):
    project.samples("label,board,prediction", ("OK,1,OK", 3), ("OK,2,stain", 1), ("crack,2,OK", 1))
    results = project.evaluate(
        "unit: board\nclasses: {good: OK, defects: [crack, stain], groups: {critical: crack}}\n"
        "gates: {missed: {max: 0}, groups: {critical: {missed: {max: 0}}}}"
    )
    assert list(results.gates["status"]) == ["pass", "fail"]
    assert results["lucky_catches"] == 1


def test_a_slice_comes_from_the_predictions_where_the_defect_log_has_no_row(project):
    project.files("id,label,lot\nb,NG,7\n", "id,prediction,lot\na,NG,7\nb,NG,7\nc,OK,8\n")
    results = project.evaluate("labels: {path: labels.csv, missing: good}\nslices: [lot]")
    assert results.slices["lot"]["overkill_rate"].to_dict() == {"7": 1, "8": 0}


@pytest.mark.parametrize(
    ("labels", "keys", "said"),
    [
        (
            "id,label,part\nc,NG,1\n",
            "missing: good",
            "unit: killgate found 3 samples with no value",
        ),
        (
            "id,label,part\na,OK,1\na,NG,2\nb,OK,1\nc,NG,1\nd,NG,1\n",
            "repeated: worst",
            "in two units: 'a'",
        ),
        ("id,label,part\na,OK,1\nb,OK,\nc,NG,1\nd,NG,1\n", "", "line 3, column part"),
    ],
)
def test_each_sample_needs_one_unit(project, labels, keys, said):
    assert said in project.files(labels).error(f"labels: {{path: labels.csv, {keys}}}\nunit: part")


def test_a_product_without_a_threshold_is_an_error(project):
    project.samples("label,product,score", ("OK,cap,0.1", 1), ("NG,nut,0.9", 1))
    said = project.error(
        "slices: [product]\n"
        "predictions: {path: predictions.csv, score: score, threshold: {by: product, values: {cap: 0.5}}}"
    )
    assert "labels.csv, line 3, column product: 'nut'" in said
    assert "predictions.threshold.values" in said
