"""Writes a synthetic detector run in YOLO's format: panels with small pits and scratches."""

import random
import sys
from pathlib import Path

from PIL import Image, ImageDraw

WIDTH, HEIGHT = 1600, 1200
SIZES = {0: (12, 12), 1: (150, 40)}


def line(kind, x, y, *score):
    width, height = SIZES[kind]
    numbers = [x / WIDTH, y / HEIGHT, width / WIDTH, height / HEIGHT, *score]
    return " ".join([str(kind), *(f"{number:.5f}" for number in numbers)]) + "\n"


def draw(defects, path):
    image = Image.new("L", (WIDTH, HEIGHT), 40)
    pen = ImageDraw.Draw(image)
    pen.rectangle((60, 60, WIDTH - 60, HEIGHT - 60), fill=170)
    for y in range(200, HEIGHT - 60, 200):
        pen.line((60, y, WIDTH - 60, y), fill=150, width=6)
    for kind, x, y in defects:
        if kind == 0:
            pen.ellipse((x - 5, y - 5, x + 5, y + 5), fill=60)
        else:
            pen.line((x - 72, y - 17, x + 72, y + 17), fill=235, width=4)
    image.save(path, optimize=True)


def generate(folder):
    rng = random.Random(4)

    def anywhere():
        return rng.randrange(2), rng.randint(160, WIDTH - 160), rng.randint(120, HEIGHT - 120)

    for name in ("images", "labels", "predictions"):
        (folder / name).mkdir(parents=True, exist_ok=True)
    (folder / "data.yaml").write_text("names: [pit, scratch]\n", newline="\n")
    for number in range(24):
        name = f"panel_{number:02}"
        defects = [anywhere() for _ in range(rng.choice([0, 0, 1, 2]))]
        found = [
            line(kind, x + rng.uniform(-1, 1), y + rng.uniform(-1, 1), rng.uniform(0.3, 0.99))
            for kind, x, y in defects
        ]
        found += [line(*anywhere(), rng.uniform(0.25, 0.7))] if rng.random() < 0.25 else []
        draw(defects, folder / "images" / f"{name}.png")
        # Like Ultralytics, write no file for an image with no box.
        for role, lines in {"labels": [line(*d) for d in defects], "predictions": found}.items():
            if lines:
                (folder / role / f"{name}.txt").write_text("".join(lines), newline="\n")


if __name__ == "__main__":
    generate(Path(sys.argv[1]) if sys.argv[1:] else Path(__file__).parent)
