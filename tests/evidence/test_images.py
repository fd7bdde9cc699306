"""The rules of evidence for boxes and masks. Each refusal is followed by its nearest honest run."""

import json
import shutil

import pytest

from ..images import encoded
from ..inputs.boxes.support import config, drawn, save
from .support import NO_MISS, assuming

BLANK, SPOT, FOUND = "...... ......", ".##... ......", ".#.... ......"
ALL_GOOD = assuming("unlabelled_images_are_good")
YOLO = (
    "labels: {path: truth, format: yolo, names: [crack]}\n"
    "predictions: {path: found, format: yolo, names: [crack]}\n"
)


def pictures(project, *names, pixels=BLANK):
    for name in names:
        project.write(f"{name}.png", encoded(drawn(pixels)))
    return project


def labelled_in(project, kind, defects):
    """Writes the labels of the images 0 to 4. The first ones have a defect."""
    project.write("all.txt", "".join(f"{n}.png\n" for n in range(5)))
    if kind == "coco":
        boxes = [{"image_id": n, "category_id": 1, "bbox": [1, 1, 2, 2]} for n in range(defects)]
        images = [{"id": n, "file_name": f"{n}.png"} for n in range(5)]
        content = {"images": images, "categories": [{"id": 1, "name": "crack"}]}
        project.write("truth/all.json", json.dumps(content | {"annotations": boxes}))
    for n in range(5):
        if kind == "mask":
            pictures(project, f"truth/{n}", pixels=SPOT if n < defects else BLANK)
        elif kind == "yolo":
            project.write(f"truth/{n}.txt", "0 .5 .5 .1 .1\n" * (n < defects))


@pytest.mark.parametrize("kind", ["mask", "yolo", "coco"])
@pytest.mark.parametrize("defects", [2, 3])
def test_a_copy_of_three_labelled_defects_is_refused(project, kind, defects):
    labelled_in(project, kind, defects)
    shutil.copytree(project.folder / "truth", project.folder / "run7")
    keys = f"format: {kind}" + ", names: [crack]" * (kind == "yolo")
    text = f"labels: {{path: truth, {keys}}}\npredictions: {{path: run7, {keys}}}\ninspected: all.txt\n"
    assert project.evaluate(text)["defective"] == defects
    if defects == 3:
        assert "predictions: run7 is a copy of the labels" in project.error(text + NO_MISS)
    else:
        assert project.evaluate(text + NO_MISS).verdict == "pass"


def test_a_copy_is_known_by_the_images_that_both_sides_have(project):
    copied = {f"{side}_{name}": SPOT for side in ("truth", "found") for name in "abc"}
    save(project, **copied, found_d=BLANK, found_e=SPOT)
    assert "found/a.png equals truth/a.png" in project.error(config(more=NO_MISS))
    pictures(project, "found/c", pixels=FOUND)
    assert project.evaluate(config(more=NO_MISS)).verdict == "pass"


@pytest.mark.parametrize(
    ("keys", "written", "is_refused"),
    [
        ("", BLANK, True),
        ("names: {255: defect}", BLANK, True),
        ("threshold: 128", BLANK, True),
        ("threshold: 128", "..9... ......", False),
        ("threshold: 128, min_area: 2", "..9... ......", False),
        ("min_area: 2", FOUND, False),
        ("", SPOT, False),
    ],
)
def test_a_blank_mask_belies_a_folder_of_rejects(project, keys, written, is_refused):
    save(project, truth_a=SPOT, found_a="###... ......", found_b=written)
    text = config(model=f"missing: pass, {keys}", more=NO_MISS)
    assert project.evaluate(text)["good"] == 1
    project.write("all.txt", "a.png\nb.png\nc.png\n")
    if is_refused:
        error = project.error(text)
        assert "(1 blank mask)" in error and "it lacks 1 sample" in error
        assert "predictions.missing: ignore" in error
        text += assuming("absent_means_accepted")
    results = project.evaluate(text)
    assert (results.verdict, results["good"]) == ("pass", 2)
    assert results["audit"]["missing_predictions"] == 1


def test_an_image_that_where_leaves_out_lacks_no_mask(project):
    save(project, found_a=SPOT, found_b=BLANK).write("all.txt", "a.png\nb.png\nc.png\n")
    project.write("labels.csv", "id,label,split\na.png,NG,test\nb.png,OK,test\nc.png,OK,val\n")
    results = project.evaluate(
        "labels: {path: labels.csv, where: {split: test}}\ninspected: all.txt\n"
        f"predictions: {{path: found, format: mask, missing: pass}}\n{NO_MISS}"
    )
    assert (results.verdict, results["audit"]["missing_predictions"]) == ("pass", 0)


@pytest.mark.parametrize("keys", ["", "threshold: 128"])
def test_ignore_leaves_out_the_images_with_no_mask_and_their_defects(project, keys):
    save(project, truth_a=SPOT, found_a=FOUND, found_b=SPOT, found_c=BLANK, truth_d=SPOT)
    project.write("all.txt", "".join(f"{name}.png\n" for name in "abcde"))
    assert "set predictions.missing: ignore" in project.error(config(model=keys))
    text = config(model=f"missing: ignore, {keys}")
    results = project.evaluate(text)
    assert [results[key] for key in ("good", "overkilled", "defective", "missed")] == [2, 1, 1, 0]
    assert (results["boxes"]["labelled"], results["audit"]["missing_predictions"]) == (1, 2)
    assert "audit.missing_predictions" in project.error(text + NO_MISS)
    capped = "gates: {missed: {max: 0}, audit: {missing_predictions: {max: %d}}}"
    assert [project.evaluate(text + capped % n).verdict for n in (1, 2)] == ["fail", "pass"]


def test_ignore_is_refused_if_the_absent_masks_are_those_of_the_defects(project):
    masks = {f"truth_d{n}": SPOT for n in range(9)} | {f"found_g{n}": BLANK for n in range(12)}
    save(project, **masks, found_d0=FOUND)
    gates = "gates: {missed: {max: 0}, audit: {missing_predictions: {max: 8}}}"
    error = project.error(config(model="missing: ignore", more=gates))
    assert "leaves out 8 of 9 defective samples, but only 0 of 12 good ones" in error


def test_boxes_do_not_take_ignore(project):
    text = YOLO.replace("path: found", "path: found, missing: ignore") + "inspected: all.txt"
    assert "an image that the model never saw" in project.error(text)


@pytest.mark.parametrize("inspected", ["data", "listed.txt\nimage_folder: data"])
def test_masks_are_not_counted_as_parts(project, inspected):
    pictures(project, "data/a", "data/b", "found/b")
    pictures(project, "data/a_mask", pixels=SPOT)
    pictures(project, "found/a", pixels=FOUND)
    project.write("listed.txt", "a.png\na_mask.png\nb.png\n")
    text = (
        "labels: {path: 'data/*_mask.png', format: mask, id: {column: id, pattern: '(.*)_mask'}}\n"
        f"predictions: {{path: found, format: mask, missing: pass}}\n{NO_MISS}\ninspected: "
    )
    error = project.error(text + inspected)
    assert "1 mask of the labels, and 2 other images" in error
    assert "data/a_mask.png" in error
    project.write("images.txt", "a.png\nb.png\n")
    assert project.evaluate(text + "images.txt\nimage_folder: data")["samples"] == 2


@pytest.mark.parametrize("folder", ["truth", "found"])
def test_a_folder_of_masks_alone_may_list_the_images(project, folder):
    save(project, truth_a=SPOT, truth_b=BLANK, found_a=FOUND, found_b=BLANK)
    results = project.evaluate(config(more=NO_MISS).replace("all.txt", folder))
    assert (results.verdict, results["samples"]) == ("pass", 2)


def test_the_masks_that_mvtec_ad_2_keeps_among_its_images_are_no_parts(project):
    pictures(project, "test/bad/a", "test/good/b", "found/good/b")
    pictures(project, "test/ground_truth/bad/a_mask", "found/bad/a", pixels=SPOT)
    results = project.evaluate(
        "labels: {path: test/ground_truth, format: mask, id: {column: id, pattern: '(.*)_mask'}}\n"
        f"predictions: {{path: found, format: mask}}\ninspected: test\n{NO_MISS}"
    )
    assert (results.verdict, results["samples"]) == ("pass", 2)


@pytest.mark.parametrize("folder", ["train", "Train2017", "cap/training/lot1", "訓練集"])
def test_training_images_are_not_counted_as_good(project, folder):
    pictures(project, "images/val/a", "images/val/b", f"images/{folder}/c", f"images/{folder}/d")
    project.write("truth/a.txt", "0 .2 .2 .1 .1")
    project.write("found/a.txt", "0 .2 .2 .1 .1 .9")
    text = f"{YOLO}{NO_MISS}\ninspected: images"
    assert f"{folder}/c.png" in project.error(text)
    assert project.evaluate(text + "/val")["good"] == 1
    assert project.evaluate(text + ALL_GOOD)["good"] == 3
    project.write("found/d.txt", "0 .2 .2 .1 .1 .9")
    assert project.evaluate(text)["good"] == 3


def test_a_training_folder_is_not_taken_for_a_defects_folder(project):
    save(project, found_OK_a=BLANK).write("all.txt", "OK/a.png\ntrain/b.png\n")
    text = config(model="missing: pass", more=NO_MISS + assuming("absent_means_accepted"))
    error = project.error(text)
    assert "A training folder holds 1 image" in error
    assert "add the labels" not in error


def test_training_images_are_not_counted_as_good_under_a_defect_log(project):
    pictures(project, "images/val/a", "images/val/b", "images/train/c", "images/drivetrain/d")
    project.files("id,label\nval/a.png,NG\n", "id,prediction\nval/a.png,NG\n")
    error = project.error(
        "labels: {path: labels.csv, missing: good}\ninspected: images\n"
        f"predictions: {{path: predictions.csv, missing: pass}}\n{NO_MISS}"
    )
    assert "inspected: A training folder holds 1 image" in error


@pytest.mark.parametrize(("good", "camera"), [("OK", ""), ("good", ""), ("良品", "top_")])
def test_an_image_in_a_defects_folder_needs_a_label(project, good, camera):
    masks = {
        f"found_{good}_{camera}a": BLANK,
        f"truth_dent_{camera}b": SPOT,
        f"found_dent_{camera}b": FOUND,
        f"found_dent_{camera}c": BLANK,
    }
    save(project, **masks)
    error = project.error(config(more=NO_MISS))
    assert "no label for 1 image outside the folder of the good images" in error
    assert "c.png" in error
    assert project.evaluate(config(more=NO_MISS + ALL_GOOD))["good"] == 2
    save(project, **masks, **{f"truth_dent_{camera}c": FOUND})
    assert project.evaluate(config(more=NO_MISS))["missed"] == 1
    assert project.evaluate(config("min_area: 2", more=NO_MISS)).verdict == "pass"


def test_folders_of_lots_say_nothing_of_their_images(project):
    save(project, found_lot1_a=BLANK, truth_lot2_b=SPOT, found_lot2_b=FOUND, found_lot2_c=BLANK)
    assert project.evaluate(config(more=NO_MISS)).verdict == "pass"


def test_a_blank_label_is_suspect_where_other_good_images_have_none(project):
    masks = {"truth_a": SPOT, "truth_b": BLANK, "found_a": FOUND, "found_b": BLANK}
    save(project, **masks, found_c=BLANK)
    assert "truth/b.png" in project.error(config(more=NO_MISS))
    assert project.evaluate(config(more=NO_MISS + ALL_GOOD)).verdict == "pass"
    save(project, **masks, found_c=BLANK, truth_c=BLANK)
    assert project.evaluate(config(more=NO_MISS)).verdict == "pass"


def test_a_blank_label_in_the_good_folder_is_no_suspect(project):
    blanks = dict.fromkeys(["truth_OK_b", "found_OK_b", "found_OK_c"], BLANK)
    save(project, truth_dent_a=SPOT, found_dent_a=FOUND, **blanks)
    assert project.evaluate(config(more=NO_MISS)).verdict == "pass"
