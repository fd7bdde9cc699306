"""`init` on boxes, masks and heat maps, in the folders of the usual tools."""

import io
import json

import numpy as np
import pytest
from PIL import Image

from .support import SAMPLES, check, init, open_keys, written

NUMBERS = range(len(SAMPLES))
BAD, SAID = ([n for n in NUMBERS if SAMPLES[n][side]] for side in (0, 1))
THRESHOLD = {"predictions.threshold": 0.5}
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
    return (
        each(labels + "/{n}.txt", "0 .5 .5 .1 .1", BAD)
        | each(images + "/{n}.png", PHOTO)
        | each("runs/predict/labels/{n}.txt", "0 .5 .5 .1 .1 .9", SAID)
        | {names: "names: [pit]" if names.endswith("yaml") else "pit\n"},
        f"{labels} runs/predict/labels --good OK",
        THRESHOLD,
    )


MVTEC = each("test/{kind}/{n}.png", PHOTO) | each("ground_truth/crack/{n}_mask.png", mask(255), BAD)
CASES = {
    "Ultralytics": yolo("set/labels/val", "set/images/val", "set/steel.yaml"),
    "Roboflow": yolo("set/test/labels", "set/test/images", "set/data.yaml"),
    "labelImg": yolo("work", "work", "work/classes.txt"),
    "COCO": (
        {
            "l.json": json.dumps(
                {
                    "images": [{"id": n, "file_name": f"{n}.png"} for n in NUMBERS],
                    "categories": [{"id": 1, "name": "pit"}],
                    "annotations": [BOX | {"image_id": n} for n in BAD],
                }
            ),
            "p.json": json.dumps([BOX | {"image_id": n, "score": 0.9} for n in SAID]),
        },
        "l.json p.json --good OK",
        THRESHOLD,
    ),
    "VOC": (
        each("JPEGImages/{n}.png", PHOTO)
        | each("Annotations/{n}.xml", VOC, BAD)
        | {"p.csv": BOXES},
        "Annotations p.csv --good OK",
        THRESHOLD,
    ),
    "LabelMe": (
        each("work/{n}.png", PHOTO) | each("work/{n}.json", LABELME, BAD) | {"p.csv": BOXES},
        "work p.csv --good OK",
        THRESHOLD,
    ),
    "images in an unusual place": (
        each("pictures/{n}.png", PHOTO) | each("xml/{n}.xml", VOC, BAD) | {"p.csv": BOXES},
        "xml p.csv --good OK",
        THRESHOLD | {"inspected": "pictures"},
    ),
    "a mask for every image": (
        each("truth/{n}.png", lambda n: mask(255 * (n in BAD)))
        | each("found/{n}.png", lambda n: mask(n in SAID)),
        "truth found --good OK",
        {},
    ),
    "masks in the folders of their classes": (
        each("truth/{kind}/{n}.png", lambda n: mask(255 * (n in BAD)))
        | each("found/{kind}/{n}.png", lambda n: mask(255 * (n in SAID))),
        "truth found --good good",
        {},
    ),
    "masks of two classes": (
        each("images/{n}.png", PHOTO)
        | each("masks/{n}.png", mask(1, 2), BAD)
        | each("found/{n}.png", lambda n: mask(1, 2) if n in SAID else mask(0)),
        "masks found --good OK",
        dict.fromkeys(["labels.names", "predictions.names"], "{1: pit, 2: dent}"),
    ),
    "MVTec AD's masks against arrays": (
        MVTEC | each("maps/{kind}/{n}.npy", lambda n: npy(heat(n))),
        "ground_truth maps --good good",
        THRESHOLD,
    ),
    "MVTec AD's images against grey heat maps": (
        MVTEC | each("maps/{kind}/{n}.png", lambda n: png(255 * heat(n))),
        "test maps --good good",
        {"predictions.threshold": 128},
    ),
}


@pytest.mark.parametrize("case", CASES)
def test_init_is_right_or_asks(project, case):
    check(project, *CASES[case])


def test_a_label_of_good_on_a_box_is_asked(project):
    files, arguments, _ = CASES["LabelMe"]
    init(project, files | {"work/0.json": LABELME.replace("pit", "good")}, arguments)
    assert "classes.defects" in open_keys()


def test_a_folder_of_images_that_lacks_a_labelled_one_is_not_taken(project):
    files, arguments, _ = CASES["VOC"]
    init(project, {p: c for p, c in files.items() if p != f"JPEGImages/{BAD[0]}.png"}, arguments)
    assert written()["inspected"] == "???"
