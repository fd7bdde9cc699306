"""Writes the demo: a synthetic line of stamped brackets, judged by two synthetic models.

Two earlier lots are the tuning data. Of the tested parts, only those that the candidate gets wrong
or nearly misses are drawn, since a report shows no others.
"""

import csv
import math
import random
import sys
from pathlib import Path

from PIL import Image, ImageDraw, ImageFilter

PARTS = 4200
LOTS = ["L2401", "L2402", "L2403", "L2404", "L2405", "L2406"]
TUNING_PARTS = 2000
TUNING_LOTS = ["L2351", "L2352"]
NEARLY_MISSED = 0.55
# Each defect's share of the parts, and how plainly it shows.
DEFECTS = {
    "crack": (0.025, 5.6),
    "hole": (0.015, 6.0),
    "dent": (0.03, 3.6),
    "scratch": (0.05, 3.0),
    "stain": (0.03, 2.7),
}
LOOKALIKES = {
    "crack": "scratch",
    "hole": "dent",
    "dent": "stain",
    "scratch": "crack",
    "stain": "dent",
}


def judge(rng, label, plainness, noise):
    """A model's class and score for one part."""
    score = round(1 / (1 + math.exp(-plainness - rng.gauss(0, noise))), 4)
    if score < 0.5:
        return "OK", score
    if label == "OK":
        return rng.choice(["stain", "stain", "scratch", "scratch", "dent"]), score
    return (LOOKALIKES[label] if rng.random() < 0.03 else label), score


def draw(rng, label, path):
    image = Image.new("L", (384, 384), 28)
    pen = ImageDraw.Draw(image)
    metal = rng.randint(150, 180)
    pen.rounded_rectangle((36, 60, 348, 324), 36, fill=metal, outline=metal + 45, width=5)
    for x in (96, 288):
        pen.ellipse((x - 24, 168, x + 24, 216), fill=28, outline=metal - 50, width=5)
    x, y = rng.randint(150, 230), rng.randint(110, 250)
    if label == "crack":
        zigzag = [(x + rng.randint(-14, 14), 62 + 22 * step) for step in range(6)]
        pen.line(zigzag, fill=35, width=5)
    elif label == "hole":
        pen.ellipse((x, y, x + 18, y + 16), fill=28)
    elif label == "dent":
        pen.ellipse((x, y, x + 40, y + 30), fill=metal - 34)
        pen.arc((x, y, x + 40, y + 30), 10, 170, fill=metal + 55, width=5)
    elif label == "scratch":
        pen.line((x - 50, y, x + 50, y + rng.randint(-45, 45)), fill=metal + 70, width=3)
    elif label == "stain":
        for _ in range(6):
            left, top = x + rng.randint(-20, 20), y + rng.randint(-16, 16)
            pen.ellipse((left, top, left + 30, top + 26), fill=metal - 30)
    else:
        # Harmless dust, which is what fools a model.
        for _ in range(3):
            left, top = rng.randint(130, 250), rng.randint(90, 290)
            pen.ellipse((left, top, left + 6, top + 6), fill=metal - 45)
    path.parent.mkdir(parents=True, exist_ok=True)
    image.filter(ImageFilter.GaussianBlur(1.2)).reduce(2).save(path, optimize=True)


def make_part(rng, number, lot):
    """A part's id, label and camera, and how plainly it looks defective."""
    shares = [share for share, _ in DEFECTS.values()]
    camera = rng.choice(["top", "side"])
    [label] = rng.choices(["OK", *DEFECTS], [1 - sum(shares), *shares])
    # One lot came in dusty.
    typical = DEFECTS[label][1] if label in DEFECTS else -2.3 if lot == "L2404" else -3.0
    return f"{lot}/{camera}_{number:04}.png", label, camera, typical + rng.gauss(0, 1.15)


def tuning_rows():
    rng = random.Random(12)
    yield "id", "label", "lot", "camera", "prediction", "score"
    for number in range(TUNING_PARTS):
        lot = TUNING_LOTS[number * len(TUNING_LOTS) // TUNING_PARTS]
        name, label, camera, plainness = make_part(rng, number, lot)
        yield name, label, lot, camera, *judge(rng, label, plainness, 0.6)


def generate(folder):
    rng = random.Random(11)
    tables = {
        "labels": [("id", "label", "lot", "camera")],
        "predictions": [("id", "prediction", "score")],
        "baseline": [("id", "prediction", "score")],
        "tuning": tuning_rows(),
    }
    for number in range(PARTS):
        lot = LOTS[number * len(LOTS) // PARTS]
        name, label, camera, plainness = make_part(rng, number, lot)
        prediction, score = judge(rng, label, plainness, 0.6)
        tables["labels"].append((name, label, lot, camera))
        tables["predictions"].append((name, prediction, score))
        tables["baseline"].append((name, *judge(rng, label, 0.85 * plainness, 1.0)))
        if prediction != label or (label != "OK" and score < NEARLY_MISSED):
            draw(random.Random(number), label, folder / "images" / name)
    for name, rows in tables.items():
        with (folder / f"{name}.csv").open("w", newline="", encoding="utf-8") as file:
            csv.writer(file, lineterminator="\n").writerows(rows)
    (folder / "model.txt").write_bytes(b"Stands in for the weights of the synthetic model 2.4.\n")


if __name__ == "__main__":
    generate(Path(sys.argv[1]) if sys.argv[1:] else Path(__file__).parent)
