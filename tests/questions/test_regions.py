"""Boxes, masks, heat maps and folders of images, as the usual tools lay them out."""

import io
import json

import numpy as np
import pytest
from PIL import Image

from killgate.api.setup import understand

from .support import RIGHT, SAMPLES, answered, counts, form_of, open_names, page_form

NUMBERS = range(len(SAMPLES))
BAD, SAID = ([n for n in NUMBERS if SAMPLES[n][side]] for side in (0, 1))
THRESHOLD = {"predictions.threshold": "0.5"}
VOC = (
    "<annotation><object><name>pit</name><bndbox><xmin>0</xmin><ymin>0</ymin><xmax>8</xmax>"
    "<ymax>8</ymax></bndbox></object></annotation>"
)
LABELME = json.dumps({"shapes": [{"label": "pit", "points": [[0, 0], [8, 8]]}]})
BOX = {"category_id": 1, "bbox": [0, 0, 8, 8]}
BOXES = "image,class,xmin,ymin,xmax,ymax,conf\n" + "".join(
    f"{n}.png,pit,0,0,8,8,0.9\n" for n in SAID
)


def png(pixels):
    content = io.BytesIO()
    Image.fromarray(np.asarray(pixels, np.uint8)).save(content, "png")
    return content.getvalue()


def mask(value, second=0):
    return png(np.pad([[value, 0, 0, second]] * 4, 6))


def heat(n):
    return np.random.default_rng(n).uniform(0, 0.4, (16, 16)) + np.pad(
        [[0.6 * (n in SAID)]], (7, 8)
    )


def npy(array):
    content = io.BytesIO()
    np.save(content, array)
    return content.getvalue()


PHOTO = png(np.random.default_rng(0).integers(20, 250, (16, 16)))


def each(path, content, numbers=NUMBERS):
    """`path` may hold {n}, and {kind} for the sample's class."""
    return {
        path.format(n=n, kind=["good", "crack"][n in BAD]): content(n)
        if callable(content)
        else content
        for n in numbers
    }


def yolo(labels, images, names):
    files = (
        each(labels + "/{n}.txt", "0 .5 .5 .1 .1", BAD)
        | each(images + "/{n}.png", PHOTO)
        | each("runs/predict/labels/{n}.txt", "0 .5 .5 .1 .1 .9", SAID)
        | {names: "names: [pit]" if names.endswith("yaml") else "pit\n"}
    )
    return files, f"{labels} runs/predict/labels", THRESHOLD


def soft(n):
    return png(np.pad(np.arange(100, 256, 4)[:36].reshape(6, 6) * (n in BAD), 5))


MVTEC = each("test/{kind}/{n}.png", PHOTO) | each("ground_truth/crack/{n}_mask.png", mask(255), BAD)
FOUND = each("found/{n}.png", lambda n: mask(n in SAID))
GOOD = {"classes.good": ["good"]}
COCO = {
    "images": [{"id": n, "file_name": f"{n}.png"} for n in NUMBERS],
    "categories": [{"id": 1, "name": "pit"}],
    "annotations": [BOX | {"image_id": n} for n in BAD],
}
CASES = {
    "Ultralytics": yolo("set/labels/val", "set/images/val", "set/steel.yaml"),
    "labelImg": yolo("work", "work", "work/classes.txt"),
    "COCO": (
        {
            "l.json": json.dumps(COCO),
            "p.json": json.dumps([BOX | {"image_id": n, "score": 0.9} for n in SAID]),
        },
        "l.json p.json",
        THRESHOLD,
    ),
    "LabelMe against a table of boxes": (
        each("work/{n}.png", PHOTO) | each("work/{n}.json", LABELME, BAD) | {"p.csv": BOXES},
        "work p.csv",
        THRESHOLD,
    ),
    "VOC, with the images in an unusual place": (
        each("pictures/{n}.png", PHOTO) | each("xml/{n}.xml", VOC, BAD) | {"p.csv": BOXES},
        "xml p.csv",
        THRESHOLD | {"inspected": "pictures"},
    ),
    "a mask for every image": (
        each("truth/{n}.png", lambda n: mask(255 * (n in BAD))) | FOUND,
        "truth found",
        {},
    ),
    "masks with soft edges": (
        each("truth/{n}.png", soft) | FOUND,
        "truth found",
        {"labels.format": "mask", "labels.threshold": "128"},
    ),
    "black defects on white": (
        each(
            "truth/{n}.png", lambda n: png(255 - np.pad([[255 * (n in BAD)]] * 4, ((6, 6), (6, 9))))
        )
        | FOUND,
        "truth found",
        {"labels.pixels": "black_on_white", "classes.good": ["OK"]},
    ),
    "masks of two classes": (
        each("images/{n}.png", PHOTO)
        | each("masks/{n}.png", mask(1, 2), BAD)
        | each("found/{n}.png", lambda n: mask(1, 2) if n in SAID else mask(0)),
        "masks found",
        dict.fromkeys(["labels.pixels", "predictions.pixels"], "classes")
        | {"labels.names.1": "pit", "labels.names.2": "dent"},
    ),
    "both masks in one folder": (
        each("images/{n}.png", PHOTO)
        | each("out/{n}_gt.png", lambda n: mask(255 * (n in BAD)))
        | each("out/{n}_pred.png", lambda n: mask(255 * (n in SAID))),
        "out",
        {"labels.ending": "_gt", "predictions.ending": "_pred"},
    ),
    "MVTec AD's masks against arrays": (
        MVTEC | each("maps/{kind}/{n}.npy", lambda n: npy(heat(n))),
        "ground_truth maps",
        THRESHOLD | GOOD,
    ),
    "MVTec AD's images against grey heat maps": (
        MVTEC | each("maps/{kind}/{n}.png", lambda n: png(255 * heat(n))),
        "test maps",
        GOOD
        | {"labels.format": "folder", "predictions.format": "mask", "predictions.threshold": "128"},
    ),
    "sorted images against a table": (
        each("test/{kind}/{n}.png", PHOTO)
        | {
            "p.csv": "file,pred\n"
            + "".join(f"{n}.png,{'crack' if n in SAID else 'good'}\n" for n in NUMBERS)
        },
        "test p.csv",
        GOOD,
    ),
    "a classifier's text files": (
        each("test/{kind}/{n}.png", PHOTO)
        | each(
            "labels/{n}.txt",
            lambda n: "0.90 crack\n0.10 good\n" if n in SAID else "0.90 good\n0.10 crack\n",
        ),
        "test labels",
        GOOD,
    ),
    "the truth in the names of images": (
        each("all/{kind}_{n}.png", PHOTO)
        | {
            "p.csv": "file,score\n"
            + "".join(
                f"{['good', 'crack'][n in BAD]}_{n}.png,{0.9 if n in SAID else 0.1}\n"
                for n in NUMBERS
            )
        },
        "all p.csv",
        GOOD | THRESHOLD | {"labels.format": "folder"},
    ),
}


@pytest.mark.parametrize("case", CASES)
def test_the_answers_lead_to_the_right_counts(project, case):
    files, paths, answers = CASES[case]
    assert counts(answered(project, files, answers, paths.split())) == RIGHT


def test_images_that_may_be_masks_are_never_taken_for_photographs(project):
    files = each("truth/{kind}/{n}.png", soft) | each("found/{kind}/{n}.png", mask(1))
    assert open_names(form_of(project, files, {}, ["truth", "found"])) == ["labels.format"]


def test_a_label_of_good_on_a_box_is_asked(project):
    files, paths, answers = CASES["LabelMe against a table of boxes"]
    files = files | {"work/0.json": LABELME.replace("pit", "good")}
    assert open_names(form_of(project, files, answers, paths.split())) == ["classes.good"]


def test_a_folder_of_images_that_lacks_a_labelled_one_is_not_suggested(project):
    files = each("images/{n}.png", PHOTO, NUMBERS[:-1]) | each("xml/{n}.xml", VOC, BAD)
    form = form_of(project, files | {"p.csv": BOXES}, THRESHOLD, ["xml", "p.csv"])
    assert open_names(form) == ["inspected"]


def test_a_table_of_boxes_may_have_the_paths_of_another_computer(project):
    boxes = "image,class,xmin,ymin,xmax,ymax\n" + "".join(
        f"D:\\set\\{n}.png,pit,0,0,8,8\n" for n in SAID
    )
    files = each("set/{n}.png", PHOTO) | each("set/{n}.json", LABELME, BAD) | {"found.csv": boxes}
    answers = {"labels.format": "labelme"}
    assert counts(answered(project, files, answers, ["set", "found.csv"])) == RIGHT


def test_a_mistake_keeps_its_picture_when_a_pattern_cuts_its_id(project):
    files = {f"shots/cam_{n}_{['Pass', 'Fail'][n in SAID]}.png": PHOTO for n in NUMBERS}
    files["qc.csv"] = "id,label\n" + "".join(f"{n},{['OK', 'NG'][n in BAD]}\n" for n in NUMBERS)
    answers = {
        "predictions.format": "folder",
        "labels.id": ["id"],
        "predictions.id": ["id"],
        "id_pattern": "last",
        "classes.good": ["OK"],
        "predictions.class": "$last_word:id",
        "decision.Pass": "$accept",
    }
    results = answered(project, files, answers, ["qc.csv", "shots"])
    results.write()
    assert counts(results) == RIGHT
    assert project.output("report.html").count("data:image/jpeg") == 3


def test_the_top_folders_of_a_data_set_and_of_a_run_lead_to_their_boxes(project):
    files, _, answers = yolo("set/labels/val", "set/images/val", "set/data.yaml")
    files |= each("set/labels/train/t{n}.txt", "0 .5 .5 .1 .1") | each(
        "set/images/train/t{n}.png", PHOTO
    )
    paths = ["set", "runs/predict"]
    assert "labels.folder" in open_names(form_of(project, files, answers, paths))
    assert (
        counts(answered(project, files, answers | {"labels.folder": "labels/val"}, paths)) == RIGHT
    )


def test_the_top_folder_of_mvtec_leads_to_its_masks(project):
    files = {f"tile/{name}": content for name, content in MVTEC.items()}
    files |= each("tile/train/good/t{n}.png", PHOTO) | each(
        "found/{kind}/{n}.png", lambda n: mask(255 * (n in SAID))
    )
    answers = {"labels.format": "mask", "classes.good": ["good"]}
    assert counts(answered(project, files, answers, ["tile", "found"])) == RIGHT


def test_a_json_file_for_each_part_may_have_a_list_inside(project):
    def document(n):
        return json.dumps(
            {"id": str(n), "passed": n not in SAID, "defects": [{"x": 1}] * (n in SAID)}, indent=1
        )

    files = each("out/{n}.json", document)
    files["qc.csv"] = "id,label\n" + "".join(f"{n},{['OK', 'NG'][n in BAD]}\n" for n in NUMBERS)
    answers = {
        "classes.good": ["OK"],
        "predictions.class": "passed",
        "decision.true": "$accept",
        "decision.false": "$reject",
    }
    assert (
        counts(
            answered(
                project,
                files,
                answers | {"predictions.format": "json", "predictions.records": "."},
                ["qc.csv", "out"],
            )
        )
        == RIGHT
    )


def test_the_page_lists_the_images_of_a_folder_that_has_their_masks_too(project):
    files = each("set/{n}.png", PHOTO) | each("set/{n}_GT.png", lambda n: mask(255 * (n in BAD)))
    files["model.csv"] = "id,score\n" + "".join(
        f"{n}.png,0.{1 + 8 * (n in SAID)}\n" for n in NUMBERS
    )
    for name, content in files.items():
        project.write(name, content)
    answers = THRESHOLD | {"labels.format": "mask", "labels.ending": "_GT", "inspected": "set"}
    form = page_form(project, "", answers, "set", predictions="model.csv")
    assert counts(understand(form).results) == RIGHT
