"""Tuning for boxes, heat maps and `defect_columns`."""

import random

import numpy as np
import pytest
from PIL import Image

import killgate

from ..support import csv_text

CORNERS = ["x1", "y1", "x2", "y2"]
BOXES = {
    "labels": {"path": "truth.csv", "box": CORNERS},
    "predictions": {"path": "found.csv", "box": CORNERS, "score": "score"},
    "classes": {"good": "OK"},
    "inspected": "val.txt",
}
MAPS = {
    "labels": {"path": "truth", "format": "mask", "names": {255: "pit", 128: "faint"}},
    "predictions": {"path": "maps", "format": "mask"},
    "classes": {"good": "OK", "borderline": "faint"},
    "inspected": "images",
}


@pytest.mark.parametrize("seed", range(6))
def test_boxes_are_tuned_on_those_that_touch_a_defect(project, seed):
    """Each box fills one of three places, so two boxes touch if their places are the same."""
    rng, by_class, kinds = random.Random(seed), seed % 2, ["crack", "pit"]
    images = [f"{n}.png" for n in range(60)]
    truth = {(rng.choice(images[:40]), rng.choice(kinds), rng.randrange(3)) for _ in range(50)}
    found = [(*box, rng.randrange(20, 99)) for box in sorted(truth)]
    found += [
        (rng.choice(images), rng.choice(kinds), rng.randrange(3), rng.randrange(99))
        for _ in range(80)
    ]

    def rows(boxes):
        return [
            [image, kind, 20 * at, 0, 20 * at + 9, 9, *rest] for image, kind, at, *rest in boxes
        ]

    project.write("val.txt", "\n".join(images))
    project.write("truth.csv", csv_text([["id", "label", *CORNERS], *rows(sorted(truth))]))
    project.write("found.csv", csv_text([["id", "prediction", *CORNERS, "score"], *rows(found)]))

    def best(wanted):
        caught = {}
        for image, kind, at in truth:
            on_it = [s for i, k, a, s in found if (i, a) == (image, at) and k in wanted]
            if kind in wanted:
                caught[image] = max(caught.get(image, 0), *on_it)
        return sorted(caught.values())[len(caught) // 5]

    tuned = killgate.tune(BOXES, max_miss_kill="20%", by="class" if by_class else None).document
    assert tuned["threshold"] == ({k: best([k]) for k in kinds} if by_class else best(kinds))
    assert all(tuned["classes"][kind]["miss_kill_rate"] <= 0.2 for kind in kinds if by_class)


def test_a_run_by_class_tells_the_line_each_threshold(project):
    for split, shift in [("val", 0), ("test", 0.01)]:
        project.write(f"{split}.txt", "a.png\nb.png\nc.png\n")
        project.write(f"{split}/truth/a.txt", "0 .2 .2 .1 .1\n")
        project.write(f"{split}/truth/b.txt", "1 .5 .5 .1 .1\n")
        project.write(f"{split}/found/a.txt", f"0 .8 .8 .1 .1 {0.9 + shift}\n0 .2 .2 .1 .1 .3\n")
        project.write(f"{split}/found/b.txt", f"1 .5 .5 .1 .1 {0.7 + shift}\n")
        project.write(f"{split}/found/c.txt", f"1 .5 .5 .1 .1 {0.5 + shift}\n")
    config = """\
labels: {path: test/truth, format: yolo, names: [crack, pit]}
predictions: {path: test/found, format: yolo, names: [crack, pit]}
inspected: test.txt
tune:
  max_miss_kill: 0
  by: class
  data: {labels: {path: val/truth}, predictions: {path: val/found}, inspected: val.txt}
gates: {missed: {max: 0}, overkilled: {max: 0}}"""
    project.config(config)
    assert [project.cli(name, "config.yaml").exit_code for name in ("run", "gate")] == [0, 0]
    approval = project.output("approved.json")
    assert approval["thresholds"]["threshold"] == {
        "by": "class",
        "values": {"crack": 0.3, "pit": 0.7},
    }
    assert [approval["tuning"][key] for key in ("samples", "missed", "overkilled")] == [3, 0, 0]
    assert "class crack" in project.cli("tune", "config.yaml").stdout
    said = project.error(config, overrides=["predictions.names=[crack, pit, burr]"])
    assert "class 'burr': the tuning data has no defect" in said
    project.write("val/found/a.txt", "0 .8 .8 .1 .1 .9\n")
    assert "1 of 1 defective sample" in project.error(config)


def test_each_defect_column_is_tuned_on_its_own_scores(project):
    project.files(
        "id,label\na,OK\nb,OK\nc,pit\nd,burr\n",
        "id,pit,burr\na,0.1,0.2\nb,0.5,0.1\nc,0.4,0.95\nd,0.9,0.3\n",
    ).config("predictions: {path: predictions.csv, defect_columns: [pit, burr]}")
    found = killgate.tune("config.yaml", max_miss_kill=0, by="class").document
    assert (found["threshold"], found["overkilled"]) == ({"burr": 0.3, "pit": 0.4}, 1)


def save_maps(project, name, label, heat):
    for folder in ("images", "truth", "maps"):
        (project.folder / folder).mkdir(exist_ok=True)
    Image.fromarray(label).save(f"images/{name}.png")
    Image.fromarray(label).save(f"truth/{name}.png")
    np.save(f"maps/{name}.npy", heat.astype(np.float32))


@pytest.mark.parametrize("side", [5, 12, 30])
def test_a_heat_map_s_threshold_is_the_last_at_which_a_run_finds_the_defect(project, side):
    label = np.zeros((12, 12), np.uint8)
    label[3:8, 4], label[7, 4:9] = 255, 255
    heat = np.random.default_rng(side).random((side, side)).round(3) / 2
    heat[0, 0] = 0.9
    save_maps(project, "a", label, heat)
    threshold = killgate.tune(MAPS, max_miss_kill=0).threshold

    def missed_at(value):
        results = killgate.evaluate(MAPS, overrides=[f"predictions.threshold={value}"])
        return results["classes"]["pit"]["missed"]

    assert (missed_at(threshold), missed_at(threshold + 0.0001)) == (0, 1)


def test_heat_on_a_borderline_mark_is_no_overkill(project):
    spot = np.zeros((8, 8), np.uint8)
    spot[1, 1] = 1
    save_maps(project, "defect", spot * 255, spot * 0.6)
    save_maps(project, "marked", spot * 128, spot * 0.9)
    found = killgate.tune(MAPS, max_miss_kill=0, max_overkill=0)
    assert (found.threshold, found.review_threshold, found.document["overkilled"]) == (0.6, None, 0)
