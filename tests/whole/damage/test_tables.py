"""A failing run, damaged as people damage files, never becomes a pass.

Each run has one gate, and the damage aims at the samples that break it. No config here has a key
that excuses what is lost, such as `missing`. Where nothing else could show that rows are gone, as
in one table for both inputs, the config has `inspected`.
"""

import json
import random
import shutil
from dataclasses import dataclass, replace

import pytest

from ...support import csv_text
from ...workbooks import saved, workbook
from .support import BLOCKED, outcome

MISS, OVERKILL = ("crack", "OK"), ("OK", "dent")
# Each gate, with the label and the prediction of the samples that break it.
GATES = [
    ({"missed": {"max": 1}}, MISS),
    ({"miss_kill_rate": {"max": "5%"}}, MISS),
    ({"miss_kill_rate": {"max": "12%", "confidence": "95%"}}, MISS),
    ({"defect_recall": {"min": "95%"}}, MISS),
    ({"classes": {"crack": {"missed": {"max": 1}}}}, MISS),
    ({"slices": {"lot": {"*": {"missed": {"max": 1, "skip_below": 10}}}}}, MISS),
    ({"slices": {"lot": {"Lot 2": {"missed": {"max": 1}}}}}, MISS),
    ({"change": {"newly_missed": {"max": 1}}}, MISS),
    ({"overkill_rate": {"max": "5%"}}, OVERKILL),
    ({"slices": {"lot": {"*": {"overkill_rate": {"max": "10%"}}}}}, OVERKILL),
]
NAMES = {
    "OK": ["PASS", "OK.", "good", "良品", "0K", "?", "#N/A", ""],
    "crack": ["crak", "cracks", "裂紋", "Crack ", "-1", "#REF!", ""],
    "dent": ["dnet", "NG", "dent?", "#N/A", ""],
    "Lot 2": ["lot 2", "LOT 2 ", "Ｌｏｔ ２", "Lot2", "Lot-2.", "#N/A", ""],
}


@dataclass(frozen=True)
class Row:
    id: str
    label: str
    prediction: str
    lot: str
    is_mistake: bool = False


def failing_rows(rng, mistake):
    """The mistakes come last, where a cut takes them."""
    others = [
        (name, name, f"Lot {n}") for n in (1, 2) for name in ["OK"] * 20 + ["crack", "dent"] * 10
    ]
    # Any real model has a few of each. With none, a file of rejects is just a set of defects.
    others += [("OK", "crack", "Lot 1"), ("dent", "OK", "Lot 1")]
    rng.shuffle(others)
    rows = [Row(f"p{n:03}.png", *cells) for n, cells in enumerate(others)]
    return rows + [Row(f"q{n}.png", *mistake, "Lot 2", True) for n in range(rng.randint(6, 9))]


def cut_short(rng, rows):
    return rows[: rng.choice([0, 1, 40, 82])]


def drop_the_passed(_, rows):
    return [row for row in rows if row.prediction != "OK"]


def drop_the_stopped(_, rows):
    return [row for row in rows if row.prediction == "OK"]


def misspell(rng, rows):
    column = rng.choice(["label", "prediction", "lot"])
    wrong = rng.choice(NAMES[getattr(rows[-1], column)])
    return [replace(row, **{column: wrong}) if row.is_mistake else row for row in rows]


def repeat_the_right_ones(_, rows):
    return [row for row in rows if not row.is_mistake] * 9 + rows


def cut_bytes(rng, project, name):
    path = project.folder / name
    if path.is_file():
        path.write_bytes(path.read_bytes()[: int(path.stat().st_size * rng.uniform(0.5, 0.99))])
    else:
        max(path.rglob("*.*")).unlink()


def empty_a_folder(rng, project, name):
    path = project.folder / name
    if path.is_file():
        path.write_bytes(b"")
        return
    folder = rng.choice([path, *sorted(path.iterdir())])
    shutil.rmtree(folder)
    folder.mkdir()


def write(project, role, form, rows, columns, header_at=0):
    """Gives the input's keys. With `header_at`, the mistakes are sorted to above the header."""
    if form == "images":
        (project.folder / role).mkdir()
        for row in rows:
            project.write(f"{role}/{getattr(row, columns[1]).strip('. ') or 'blank'}/{row.id}", "")
        return {"path": role, "id": {"column": "id", "pattern": "([^/]+)$"}}
    body = [[getattr(row, column) for column in columns] for row in rows]
    table = [*body[len(body) - header_at :], columns, *body[: len(body) - header_at]]
    if form == "shards":
        (project.folder / role).mkdir()
        for start in range(0, len(body), 40):
            project.write(
                f"{role}/day={start}/0.csv", csv_text([columns, *body[start : start + 40]])
            )
        return {"path": role, "format": "csv"}
    records = [dict(zip(columns, cells, strict=True)) for cells in body]
    contents = {
        "csv": lambda: csv_text(table),
        "xlsx": lambda: saved(workbook(table)),
        "json": lambda: json.dumps({"samples": records}),
        "jsonl": lambda: "\n".join(map(json.dumps, records)),
    }
    project.write(f"{role}.{form}", contents[form]())
    return {"path": f"{role}.{form}"}


def lay_out(project, seed, damage=None):
    """Writes the inputs of a failing run, with one damage. Gives the config."""
    rng = random.Random(seed)
    for path in project.folder.iterdir():
        shutil.rmtree(path) if path.is_dir() else path.unlink()
    gates, mistake = GATES[seed % len(GATES)]
    rows = failing_rows(rng, mistake)
    config = {
        "classes": {"good": "OK", "defects": ["crack", "dent"]},
        "slices": "lot",
        "gates": gates,
    }
    forms = ["csv", "xlsx"] if damage == "sort" else ["csv", "xlsx", "json", "jsonl", "shards"]
    inputs = {
        "labels": (rng.choice([*forms, "images"]), ["id", "label"]),
        "predictions": (rng.choice(forms), ["id", "prediction", "lot"]),
    }
    if is_one_table := rng.random() < 0.4:
        inputs = {"labels": (rng.choice(forms), ["id", "label", "prediction", "lot"])}
        if damage not in (drop_the_passed, drop_the_stopped, misspell, "sort"):
            config["inspected"] = project.write("all.txt", "\n".join(r.id for r in rows)).name
    if "change" in gates:
        perfect = [replace(row, prediction=row.label) for row in rows]
        config["baseline"] = write(project, "baseline", "csv", perfect, ["id", "prediction"])
    # Some damage reaches every file, as when both are exported from one filtered view.
    reaches_all = damage in (misspell, "sort") or (
        damage in (drop_the_passed, drop_the_stopped) and rng.random() < 0.5
    )
    victim, damaged = rng.choice(list(inputs)), damage(rng, rows) if damage in OF_ROWS else rows
    for role, (form, columns) in inputs.items():
        header_at = sum(row.is_mistake for row in rows) if damage == "sort" else 0
        kept = damaged if reaches_all or role == victim else rows
        config[role] = write(project, role, form, kept, columns, header_at)
    if is_one_table:
        config["predictions"] = config["labels"]
    if rng.random() < 0.5:
        # The other way to name the defects, which leaves the list open.
        names = {name: name for name in config["classes"].pop("defects")}
        config["labels"] = config["labels"] | {"names": names}
    if damage in OF_FILES:
        damage(rng, project, config[victim]["path"])
    return config


OF_ROWS = [cut_short, drop_the_passed, drop_the_stopped, misspell, repeat_the_right_ones]
OF_FILES = [cut_bytes, empty_a_folder]


def test_each_run_fails_before_it_is_damaged(project):
    assert {outcome(lay_out(project, seed)) for seed in range(len(GATES))} == {"fail"}


@pytest.mark.parametrize("damage", [*OF_ROWS, *OF_FILES, "sort"])
def test_damage_never_makes_a_pass(project, damage):
    for seed in range(2 * len(GATES)):
        config = lay_out(project, seed, damage)
        assert outcome(config) in BLOCKED, (seed, config)
