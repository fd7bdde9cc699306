"""What the tests of masks and shapes share."""

import csv
import json

import numpy as np

from ...images import encoded


def drawn(text):
    rows = [[{".": 0, "#": 255}.get(sign, sign) for sign in row] for row in text.split()]
    return np.array(rows, dtype=int).astype(np.uint8)


def save(project, **masks):
    """`truth_a="##.."` is truth/a.png. The images are those that the masks name."""
    for name, pixels in masks.items():
        content = drawn(pixels) if isinstance(pixels, str) else pixels
        content = content if isinstance(content, bytes) else encoded(content)
        project.write(f"{name.replace('_', '/')}.png", content)
    images = sorted({name.partition("_")[2].replace("_", "/") for name in masks})
    project.write("all.txt", "".join(f"{name}.png\n" for name in images))
    (project.folder / "truth").mkdir(exist_ok=True)
    return project


def config(labels="", model="", more=""):
    return (
        f"labels: {{path: truth, format: mask, {labels}}}\n"
        f"predictions: {{path: found, format: mask, {model}}}\ninspected: all.txt\n{more}"
    )


def counts(results, *keys):
    return [results["boxes"][key] for key in keys or ("labelled", "matched", "false_alarms")]


def box_mistakes(project, results):
    results.write()
    return list(csv.DictReader(project.output("box_mistakes.csv").splitlines()))


def shapes(*marks, side=12):
    listed = [{"label": name, "shape_type": kind, "points": points} for name, kind, points in marks]
    return json.dumps({"shapes": listed, "imageWidth": side, "imageHeight": side})
