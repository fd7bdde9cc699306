"""Writes a synthetic line over 30 days. On the 17th, dirt on camera C2 looks like stains."""

import csv
import random
import sys
from datetime import datetime, timedelta
from pathlib import Path

FIRST_SHIFT = datetime(2026, 11, 1, 8)
BAD_DAY, BAD_CAMERA = 17, "C2"
DEFECTS = ["scratch", "dent", "stain"]


def inspect(draw, has_dirty_lens):
    """Gives a part's true class, and the model's answer."""
    if draw.random() < 0.04:
        defect = draw.choice(DEFECTS)
        return defect, "OK" if draw.random() < 0.03 else defect
    if has_dirty_lens and draw.random() < 0.3:
        return "OK", "stain"
    return "OK", draw.choice(DEFECTS) if draw.random() < 0.015 else "OK"


def main(folder):
    draw = random.Random(1)
    with (folder / "parts.csv").open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(["id", "time", "camera", "label", "prediction"])
        for day in range(1, 31):
            for number in range(draw.randint(180, 240)):
                time = FIRST_SHIFT + timedelta(days=day - 1, minutes=2 * number)
                camera = f"C{number % 3 + 1}"
                classes = inspect(draw, (day, camera) == (BAD_DAY, BAD_CAMERA))
                writer.writerow(
                    [f"{day:02}-{number:03}", f"{time:%Y-%m-%d %H:%M}", camera, *classes]
                )


if __name__ == "__main__":
    main(Path(sys.argv[1]) if sys.argv[1:] else Path(__file__).parent)
