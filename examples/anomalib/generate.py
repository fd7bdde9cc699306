"""Draws synthetic photographs of a metal plate into `data/`, for the tutorial on anomalib."""

from pathlib import Path

import numpy as np
from PIL import Image

SIZE = 64
COUNTS = {
    "train": {"good": 60},
    "tuning": {"good": 100, "scratch": 50, "stain": 50},
    "test": {"good": 100, "scratch": 50, "stain": 50},
}


def draw_plate(label: str, random: np.random.Generator) -> Image.Image:
    y, x = np.mgrid[:SIZE, :SIZE]
    pixels = random.normal(150, 3) + 6 * np.sin(y) + random.normal(0, 4, (SIZE, SIZE))
    x, y = x - random.uniform(12, SIZE - 12), y - random.uniform(12, SIZE - 12)
    if label == "scratch":
        angle = random.uniform(0, np.pi)
        on_line = abs(x * np.sin(angle) - y * np.cos(angle)) < 0.7
        pixels += random.uniform(15, 60) * (on_line & (np.hypot(x, y) < 10))
    if label == "stain":
        pixels -= random.uniform(15, 60) * (np.hypot(x, y) < 4)
    return Image.fromarray(pixels.clip(0, 255).astype(np.uint8))


def main() -> None:
    random = np.random.default_rng(0)
    for split, counts in COUNTS.items():
        for label, count in counts.items():
            folder = Path("data", split, label)
            folder.mkdir(parents=True, exist_ok=True)
            for number in range(count):
                draw_plate(label, random).save(folder / f"{number:03}.png")


if __name__ == "__main__":
    main()
