"""Writes a synthetic attribute study: 50 parts, three inspectors and a model, three trials each."""

import csv
import random
import sys
from pathlib import Path

# How often each misjudges a clear part, and one near the limit.
APPRAISERS = {"A": (0, 0.06), "B": (0, 0.1), "C": (0.02, 0.3), "model": (0, 0.04)}


def main(folder):
    draw = random.Random(2)
    parts = [(f"P{n:02}", "NG" if n % 3 == 0 else "OK", n % 5 == 0) for n in range(1, 51)]
    with (folder / "trials.csv").open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(["part", "reference", "appraiser", "trial", "result"])
        for trial in (1, 2, 3):
            for name, slips in APPRAISERS.items():
                for part, truth, near_the_limit in draw.sample(parts, len(parts)):
                    wrong = draw.random() < slips[near_the_limit]
                    result = {"OK": "NG", "NG": "OK"}[truth] if wrong else truth
                    writer.writerow([part, truth, name, trial, result])


if __name__ == "__main__":
    main(Path(sys.argv[1]) if sys.argv[1:] else Path(__file__).parent)
