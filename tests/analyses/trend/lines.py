"""Synthetic lines, as tables of counts with a few rows for each day."""

from datetime import date, timedelta

DAILY = "slices: {day: {column: time, every: day}}\n"
LATEST = "gates: {overkill_rate: {max: 50%}, trend: {day: {reject_rate: {latest: {max: 0}}}}}\n"
COUNTS = (
    "labels: {path: line.csv, count: n}\npredictions: {path: line.csv}\n"
    "classes: {good: OK, defects: [NG, dent]}\n"
)
GATED = COUNTS + DAILY + LATEST
STEADY = [6, 5, 7, 6, 4, 6, 5]


def day(number):
    """Day 1 is 2026-11-01."""
    return str(date(2026, 10, 31) + timedelta(number))


def rows_of(rejects, size=200):
    """A day for each number of good parts that were rejected, or for each pair of that and a size."""
    pairs = [each if isinstance(each, tuple) else (each, size) for each in rejects]
    return [
        row
        for number, (k, n) in enumerate(pairs, 1)
        for row in (f"{day(number)},OK,NG,{k}", f"{day(number)},OK,OK,{n - k}")
    ]


def line(project, rejects, *more_rows, size=200):
    rows = ["time,label,prediction,n", *rows_of(rejects, size), *more_rows]
    project.write("line.csv", "\n".join(rows) + "\n")
    return project
