"""Synthetic runs for the reports' tests."""

from contextlib import chdir
from functools import cache

import numpy as np
import pandas as pd

import killgate
from killgate.reports.content.report import report_of
from killgate.reports.gallery import gallery

from ..support import ROOT

UNITS = {
    "unit": "board",
    "slices": ["lot"],
    "predictions": {"score": "score", "threshold": 0.55, "review_threshold": 0.45},
    "production": {"defect_rate": "1%"},
}
HOSTILE = [
    "<script>window.ran=1</script>",
    '"><img src=x onerror="window.ran=1">',
    "</title></style></svg>{{ 7*7 }}{x}",
    "a|b `c` *d* _e_ ~~f~~ \\| $g$",
    "@someone #12 https://example.com www.example.com a@example.com [x](y) :smile:",
]


@cache
def example(name, *overrides):
    """One of `configs/`, with its pictures found from any working directory."""
    folders = {
        "report": "examples/line/images",
        "boxes": "examples/boxes/images",
        "masks": "examples/masks/test",
    }
    with chdir(ROOT):
        results = killgate.evaluate(f"configs/{name}.yaml", overrides=overrides)
    if name in folders:
        pictures = {"image_folder": str(ROOT / folders[name])}
        object.__setattr__(results, "config", results.config.model_copy(update=pictures))
    return results


def from_columns(config=None, overrides=(), **columns):
    """`prediction` and `score` are the model's, `baseline` the old model's, the rest the labels'."""
    table = pd.DataFrame(columns)
    if "id" not in table:
        table["id"] = [f"s{number:06}" for number in range(len(table))]
    answers = [name for name in ("prediction", "score") if name in table]
    frames = {"labels": table.drop(columns=answers), "predictions": table[["id", *answers]]}
    if "baseline" in table:
        frames["baseline"] = table[["id", "baseline"]].rename(columns={"baseline": "prediction"})
    classes = {"good": ["OK"], "defects": sorted({*table["label"]} - {"OK"})}
    return killgate.evaluate({"classes": classes, **(config or {})}, overrides=overrides, **frames)


def counted(gates, missed=3, caught=409):
    counts = [[990, 10], [missed, caught]]
    return killgate.from_counts(counts, good="OK", classes=["OK", "crack"], gates=gates)


def random_run(config=None, *, samples=6000, classes=4, lots=5, name="defect {}", id_prefix="s"):
    random = np.random.default_rng(1)
    names = np.array(["OK", *(name.format(number) for number in range(1, classes))])
    labels = np.where(np.arange(samples) % 2, 0, np.arange(samples) // 2 % classes)

    def predicted():
        wrong = np.where(random.random(samples) < 0.3, 0, random.integers(0, classes, samples))
        return names[np.where(random.random(samples) < 0.1, wrong, labels)]

    return from_columns(
        config,
        id=[f"{id_prefix}{number:06}" for number in range(samples)],
        label=names[labels],
        prediction=predicted(),
        baseline=predicted(),
        score=np.round(random.normal(0.3 + 0.4 * (labels > 0), 0.15), 4),
        lot=[f"L{number:04}" for number in random.integers(0, lots, samples)],
        board=[f"b{number // 3}" for number in range(samples)],
    )


PRODUCTS = [f"PCBA-{n:04} automotive body controller, rev. C, 2-up panel" for n in range(40)]
DEFECTS = ["solder bridge", "missing component", "tombstone", "lifted lead", "crack"]


def plant_table(boards=1000):
    """Boards with six views each, of 40 products in 200 lots. One lot has far more overkill."""
    random, views = np.random.default_rng(2), 6 * boards
    board, is_defect = np.arange(views) // 6, random.random(views) < 0.08
    label = np.where(is_defect, random.choice(DEFECTS, views), "OK")
    score = random.normal(0.2 + 0.5 * is_defect + 0.25 * (board % 200 == 7), 0.14)
    return pd.DataFrame(
        {
            "id": [f"SN{number:06}/view{view % 6}.png" for view, number in enumerate(board)],
            "label": label,
            "prediction": np.where(
                is_defect & (board % 9 > 0), label, random.choice(DEFECTS, views)
            ),
            "score": score.round(5),
            "board": [f"SN{number:06}" for number in board],
            "product": np.array(PRODUCTS)[board % 40],
            "lot": [f"L{number % 200}" for number in board],
            "camera": np.where(np.arange(views) % 2, "side", "top"),
        }
    )


def plant_run(config=None, overrides=(), boards=1000, **model):
    model = {"score": "score", "class": "prediction", "threshold": 0.55, **model}
    classes = {"good": "OK", "defects": DEFECTS}
    base = {"classes": classes, "slices": ["product", "lot", "camera"], "predictions": model}
    return from_columns(base | (config or {}), overrides, **plant_table(boards))


def cards(results):
    return gallery(report_of(results), results, room=10**6).cards


def hostile_run(folder=None):
    """Every text that a user supplies tries to be markup."""
    words = " ".join(HOSTILE[:2])
    config = {
        "title": words,
        "metadata": dict(zip(HOSTILE, reversed(HOSTILE), strict=True)),
        "classes": {"good": ["OK"], "defects": HOSTILE, "groups": {HOSTILE[2]: HOSTILE[:1]}},
        "slices": {HOSTILE[1]: "lot"},
        "predictions": {"score": "score"},
        "gates": {"classes": {"*": {"missed": {"max": 0}}}},
        "language": ["en", "zh-TW"],
        **({"image_folder": str(folder)} if folder else {}),
    }
    return from_columns(
        config,
        id=[*HOSTILE, "good"],
        label=[*HOSTILE, "OK"],
        prediction=["OK"] * 5 + HOSTILE[:1],
        baseline=[*HOSTILE, "OK"],
        lot=[*HOSTILE, "plain"],
        score=[0.1, 0.2, 0.3, 0.4, 0.5, 0.6],
    )


def section(results, key):
    return next(each for each in report_of(results).sections if each.key == key)
