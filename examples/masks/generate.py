"""Writes a synthetic anomaly detector's run in MVTec AD's layout: discs with pits and scratches."""

import math
import random
import sys
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFilter

SIDE, MAP_SIDE = 800, 100


def mark(kind, rng):
    """A mask with one mark of any size."""
    mask = Image.new("L", (SIDE, SIDE))
    pen, x, y = ImageDraw.Draw(mask), rng.randint(260, 540), rng.randint(260, 540)
    if kind == "pit":
        radius = rng.choice([2, 4, 7, 12])
        pen.ellipse((x - radius, y - radius, x + radius, y + radius), fill=255)
        return mask
    points, heading = [(x, y)], rng.uniform(0, math.tau)
    for _ in range(rng.choice([3, 6, 12, 20])):
        heading += rng.uniform(-0.05, 0.15)
        x, y = x + 9 * math.cos(heading), y + 9 * math.sin(heading)
        points.append((round(x), round(y)))
    pen.line(points, fill=255, width=3)
    return mask


def photograph(mask, shade):
    image = Image.new("L", (SIDE, SIDE), 35)
    pen = ImageDraw.Draw(image)
    pen.ellipse((30, 30, SIDE - 30, SIDE - 30), fill=165)
    pen.ellipse((70, 70, SIDE - 70, SIDE - 70), outline=140, width=5)
    image.paste(shade, mask=mask)
    return image


def heat_map(mask, strength):
    """Smaller than the image and blurred, as an anomaly detector's is."""
    small = mask.resize((MAP_SIDE, MAP_SIDE), Image.Resampling.BOX)
    heat = np.asarray(small.point(lambda v: min(255, 3 * v)).filter(ImageFilter.GaussianBlur(1.5)))
    return Image.fromarray((20 + heat / max(heat.max(), 1) * strength).astype(np.uint8))


def generate(folder):
    rng = random.Random(2)
    for kind, count in {"good": 10, "pit": 6, "scratch": 8}.items():
        for number in range(count):
            # What is drawn on a good disc is dust.
            mask = mark(kind.replace("good", "pit"), rng)
            strength = rng.uniform(20, 125) if kind == "good" else rng.uniform(85, 230)
            shade = {"good": 150, "pit": 60, "scratch": 235}[kind]
            images = {
                f"test/{kind}/{number:03}.png": photograph(mask, shade),
                f"maps/{kind}/{number:03}.png": heat_map(mask, strength),
            }
            if kind != "good":
                images[f"ground_truth/{kind}/{number:03}_mask.png"] = mask
            for name, image in images.items():
                (folder / name).parent.mkdir(parents=True, exist_ok=True)
                image.save(folder / name, optimize=True)


if __name__ == "__main__":
    generate(Path(sys.argv[1]) if sys.argv[1:] else Path(__file__).parent)
