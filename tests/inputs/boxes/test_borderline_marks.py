"""With boxes or masks on both sides, a borderline mark excuses only its own place."""

import json
from collections import Counter

import numpy as np
import pytest
from scipy import ndimage
from sklearn.metrics import roc_auc_score

from .support import config, save

NAMES = "names: {1: scratch, 255: unsure}"
CLASSES = "classes: {good: OK, borderline: unsure}\n"
CORNER, BLANK = "##.... ......", "...... ......"
YOLO = (
    "labels: {path: truth, format: yolo, names: [crack, unsure]}\n"
    "predictions: {path: found, format: yolo, names: [crack, unsure], %s}\n"
    f"inspected: all.txt\n{CLASSES}"
)


def regions(pixels):
    numbers, count = ndimage.label(pixels, np.ones((3, 3)))
    return [numbers == number for number in range(1, count + 1)]


@pytest.mark.parametrize("seed", range(3))
def test_verdicts_and_false_alarms_agree_with_a_count_of_pixels(project, seed):
    rng, masks, expected = np.random.default_rng(seed), {}, Counter()

    def patches(pixels, value, count, longest):
        for _ in range(count):
            (y, x), (height, width) = rng.integers(0, 12, 2), rng.integers(1, longest, 2)
            pixels[y : y + height, x : x + width] = value
        return pixels

    for image in range(60):
        truth = patches(np.zeros((14, 14), np.uint8), 255, rng.integers(7), 9)
        truth = patches(truth, 1, image % 3 == 0, 3)
        found = patches(np.zeros_like(truth), 255, rng.integers(3), 5)
        masks |= {f"truth_{image}": truth, f"found_{image}": found}
        elsewhere = [r for r in regions(found) if 2 * (truth[r] == 255).sum() < r.sum()]
        expected["false_alarms"] += sum(1 not in truth[region] for region in elsewhere)
        if 1 in truth:
            expected["missed"] += not found.any()
        else:
            expected["good"] += 1
            expected["overkilled"] += bool(elsewhere)
            expected["on_borderline"] += bool(found.any() and not elsewhere)
    results = save(project, **masks).evaluate(config(NAMES, more=CLASSES))
    counted = {**results["boxes"], **results["audit"], **results.document}
    assert {key: counted[key] for key in expected} == expected
    assert min(expected.values()) > 0
    assert results["audit"]["borderline"] == 0


def yolo(project, **files):
    for name, text in files.items():
        project.write(f"{name.replace('_', '/')}.txt", text)
    images = sorted({name.partition("_")[2] for name in files})
    project.write("all.txt", "".join(f"{image}.png\n" for image in images))
    return project


@pytest.mark.parametrize(
    ("found", "overkilled", "reviewed", "saved"),
    [
        ("0 .3 .3 .05 .05 .9", 0, 0, 1),
        ("0 .4 .3 .2 .2 .9", 0, 0, 1),
        ("0 .41 .3 .2 .2 .9", 1, 0, 0),
        ("0 .3 .6 .2 .8 .9", 0, 0, 1),
        ("0 .5 .5 1 1 .9", 1, 0, 0),
        ("0 .3 .3 .1 .1 .9\n0 .8 .3 .1 .1 .6", 1, 0, 0),
        ("0 .3 .3 .1 .1 .9\n0 .8 .3 .1 .1 .4", 0, 1, 1),
        ("0 .3 .3 .1 .1 .4", 0, 0, 0),
        ("1 .3 .3 .1 .1 .9", 0, 0, 1),
    ],
    ids=[
        *("inside", "half", "under half", "half on two marks", "paints the image", "one elsewhere"),
        *("one for review elsewhere", "for review", "called borderline"),
    ],
)
def test_a_box_must_lie_half_on_the_marks(project, found, overkilled, reviewed, saved):
    yolo(project, truth_a="1 .3 .3 .2 .2\n1 .3 .7 .2 .2", found_a=found)
    results = project.evaluate(YOLO % "threshold: 0.5, review_threshold: 0.3")
    assert [results[key] for key in ("good", "overkilled", "reviewed")] == [1, overkilled, reviewed]
    assert results["audit"]["on_borderline"] == saved
    assert results["boxes"]["predicted"] == results["boxes"]["false_alarms"] == overkilled


def test_a_box_on_a_mark_still_rejects_a_defective_image(project):
    yolo(project, truth_a="1 .3 .3 .2 .2\n0 .8 .8 .1 .1", found_a="0 .3 .3 .1 .1 .9")
    results = project.evaluate(YOLO % "")
    assert (results["missed"], results["audit"]["on_borderline"]) == (0, 0)
    assert [results["boxes"][key] for key in ("lucky_catches", "false_alarms")] == [1, 0]


def test_an_excused_box_gives_no_score_and_the_baseline_is_excused_too(project):
    mark, on_it = "1 .3 .3 .2 .2", "0 .3 .3 .1 .1"
    yolo(
        project,
        **{"truth_a": mark, "found_a": f"{on_it} .9\n0 .8 .8 .1 .1 .2", "old_a": f"{on_it} .9"},
        **{"truth_b": mark, "found_b": f"{on_it} .4\n0 .8 .8 .1 .1 .7", "old_b": f"{on_it} .9"},
        **{"truth_c": mark, "found_c": f"{on_it} .45"},
        **{"truth_d": on_it, "found_d": f"{on_it} .3", "old_d": f"{on_it} .9"},
    )
    baseline = "baseline: {path: old, format: yolo, names: [crack], threshold: 0.5}"
    results = project.evaluate(YOLO % "threshold: 0.5" + baseline)
    assert results["auroc"] == pytest.approx(roc_auc_score([0, 0, 0, 1], [0.2, 0.7, 0, 0.3]))
    assert (results["baseline"]["overkilled"], results["change"]["newly_overkilled"]) == (0, 1)


def test_a_baseline_that_is_a_plain_table_is_not_excused(project):
    mark, on_it = "1 .3 .3 .2 .2", "0 .3 .3 .1 .1"
    yolo(project, truth_a=mark, found_a=f"{on_it} .9", truth_b=on_it, found_b=f"{on_it} .9")
    project.write("old.csv", "id,prediction\na,crack\nb,crack\n")
    results = project.evaluate(YOLO % "threshold: 0.5" + "baseline: {path: old.csv}")
    assert (results["overkilled"], results["baseline"]["overkilled"]) == (0, 1)


@pytest.mark.parametrize("threshold", ["7", "{by: lot, values: {x: 7}}"])
def test_an_excused_heat_map_is_scored_by_its_other_pixels(project, threshold):
    save(
        project,
        **{"truth_x_a": CORNER, "found_x_a": "99.... ....5."},
        **{"truth_x_b": CORNER, "found_x_b": "6..... ......"},
        **{"truth_x_c": CORNER, "found_x_c": "9..... ....8."},
        **{"truth_x_d": "...1.. ......", "found_x_d": "...4.. ......"},
        **{"truth_x_e": "...1.. ......", "found_x_e": "...7.. ......"},
    )
    slices = "slices: {lot: {column: id, pattern: '(.*)/'}}"
    results = project.evaluate(config(NAMES, f"threshold: {threshold}", CLASSES + slices))
    assert (results["overkilled"], results["audit"]["on_borderline"]) == (1, 1)
    assert results["auroc"] == pytest.approx(roc_auc_score([0, 0, 0, 1, 1], [5, 6, 8, 4, 7]))


def test_a_flag_of_the_whole_image_makes_a_borderline_sample(project):
    save(project, found_a=CORNER, found_b=BLANK)
    project.write("truth/a.json", json.dumps({"shapes": [], "flags": {"unsure": True}}))
    results = project.evaluate(config(more=CLASSES).replace("mask", "labelme", 1))
    assert (results["samples"], results["audit"]["borderline"]) == (1, 1)
    assert results["boxes"]["false_alarms"] == 0


def test_against_a_table_a_marked_image_is_a_borderline_sample(project):
    save(project, truth_a=CORNER, truth_b=BLANK)
    project.write("predictions.csv", "id,prediction\na.png,scratch\nb.png,OK\n")
    results = project.evaluate(
        f"labels: {{path: truth, format: mask, {NAMES}}}\ninspected: all.txt\n{CLASSES}"
    )
    assert (results["samples"], results["audit"]["borderline"]) == (1, 1)


def test_an_ignored_image_is_no_borderline_sample(project):
    save(project, truth_a=CORNER, truth_b=CORNER, found_b=CORNER)
    audit = project.evaluate(config(NAMES, "missing: ignore", CLASSES))["audit"]
    assert [audit[key] for key in ("borderline", "on_borderline", "missing_predictions")] == [
        0,
        1,
        1,
    ]


@pytest.mark.parametrize("excused", [4, 5])
def test_many_excused_images_need_a_cap(project, excused):
    masks = {f"{side}_{n}": CORNER for side in ("truth", "found") for n in range(excused)}
    save(project, **masks, truth_a="...11. ......", found_a="...#.. ......")
    text = config(NAMES, more=CLASSES + "gates:\n  overkilled: {max: 0}\n")
    if excused == 5:
        assert "audit: {on_borderline: {max: 0}}" in project.error(text)
        text += "  audit: {on_borderline: {max: 5}}"
    assert project.evaluate(text).verdict == "pass"
