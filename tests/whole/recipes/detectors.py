"""Synthetic files for the recipes of detectors and masks, in each tool's layout.

Each set has one right pass, one overkill, one miss and one catch.
"""

import json

import numpy as np

from ...images import encoded
from .support import FOUR

SPOT = np.pad(np.ones((4, 4), np.uint8), 6)
BOX = {"category_id": 1, "bbox": [6, 6, 4, 4]}


DATASET = (
    {f"dataset/images/val/{n}.jpg": encoded(SPOT, "JPEG") for n, *_ in FOUR}
    | {f"dataset/labels/val/{n}.txt": "0 .5 .5 .25 .25\n" for n, bad, _ in FOUR if bad}
    | {"dataset/data.yaml": "path: .\nnames:\n  0: pit\n  1: scratch\n"}
)
MVTEC = [(f"{['good', 'broken_small'][bad]}/00{said}", bad, said) for _, bad, said in FOUR]

FILES = {
    # The tuning image gives a pit the threshold 0.3, and a scratch the threshold 0.6.
    "An Ultralytics detector": {
        name.replace("/val/", "/test/"): content for name, content in DATASET.items()
    }
    | {f"runs/detect/test/labels/{n}.txt": f"{1 - said} .5 .5 .25 .25 .4\n" for n, _, said in FOUR}
    | {
        "dataset/images/val/e.jpg": encoded(SPOT, "JPEG"),
        "dataset/images/val/f.jpg": encoded(SPOT, "JPEG"),
        "dataset/labels/val/e.txt": "0 .2 .2 .2 .2\n1 .7 .7 .2 .2\n",
        "runs/detect/tuning/labels/e.txt": "0 .2 .2 .2 .2 .3\n1 .7 .7 .2 .2 .6\n",
    },
    "Ultralytics": DATASET
    | {
        f"runs/detect/predict/labels/{n}.txt": "0 .5 .5 .25 .25 .35\n"
        for n, _, said in FOUR
        if said
    },
    "Ultralytics' predictions.json": DATASET
    | {
        "runs/detect/val/predictions.json": json.dumps(
            [
                {"image_id": n, "file_name": f"{n}.jpg", **BOX, "score": 0.01 + 0.8 * said}
                for n, _, said in FOUR
            ]
        )
    },
    "COCO": {f"images/{n}.jpg": encoded(SPOT, "JPEG") for n, *_ in FOUR}
    | {
        "annotations.json": json.dumps(
            {
                "images": [{"id": ord(n), "file_name": f"{n}.jpg"} for n, *_ in FOUR],
                "categories": [{"id": 1, "name": "pit"}],
                "annotations": [{"image_id": ord(n), **BOX} for n, bad, _ in FOUR if bad],
            }
        ),
        "detections.json": json.dumps(
            [{"image_id": ord(n), **BOX, "score": 0.3 + 0.6 * said} for n, _, said in FOUR]
        ),
    },
    "anomalib with MVTec AD": {f"bottle/test/{n}.png": encoded(SPOT) for n, *_ in MVTEC}
    | {f"bottle/ground_truth/{n}_mask.png": encoded(255 * SPOT) for n, bad, _ in MVTEC if bad}
    | {
        f"maps/{n}.npy": encoded((SPOT[::2, ::2] * (0.5 + 0.25 * said)).astype("f4"), "npy")
        for n, _, said in MVTEC
    },
    "PaddleSeg": {f"dataset/images/{n}.jpg": encoded(SPOT, "JPEG") for n, *_ in FOUR}
    | {f"dataset/annotations/{n}.png": encoded(2 * bad * SPOT) for n, bad, _ in FOUR}
    | {
        # Its palette starts with dark red, not black.
        f"output/result/pseudo_color_prediction/{n}.png": encoded(
            2 * said * SPOT, palette=[128, 0, 0, 0, 128, 0, 128, 128, 0]
        )
        for n, _, said in FOUR
    },
    "Polygons against masks": {f"images/{n}.jpg": encoded(SPOT, "JPEG") for n, *_ in FOUR}
    | {
        f"images/{n}.json": json.dumps(
            {"shapes": [{"label": "pit", "points": [[6, 6], [10, 6], [8, 10]]}]}
        )
        for n, bad, _ in FOUR
        if bad
    }
    | {f"masks/{n}.png": encoded(255 * said * SPOT) for n, _, said in FOUR},
}
