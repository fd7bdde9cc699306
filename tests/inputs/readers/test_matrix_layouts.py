"""Random matrices among random titles and notes. They are read with no engine, which is quick."""

import random
from contextlib import suppress

import pytest

from killgate import KillgateError
from killgate.inputs.readers.matrix.corner import find_corner
from killgate.inputs.readers.matrix.grid import sheet_grid
from killgate.inputs.readers.matrix.reader import counted_cells
from killgate.inputs.readers.workbook import Sheet

SEEDS = 400
NAMES = [list("0123"), list("1234"), ["OK", "NG", "pit", "label"], ["良品", "刮傷", "缺件", "髒污"]]
TITLES = [
    [],
    [["Report"]],
    [["Line", "3"]],
    [["Lot", "L1", "Date", "2026/11/4"], ["Parts", "140"], []],
    [["機種", "X1", "數量", "1400"], ["班別", "日", "線別", "2"]],
]
NOTES = [[], [[], ["審核:", "陳", "核准:", "林"]], [["Accuracy", "0.9"]], [[], ["Note"], ["more"]]]


def random_layout(seed, fault=None):
    """Gives the rows, and the counts that they hold. `fault` takes the place of one count."""
    pick = random.Random(seed)
    down = pick.choice(NAMES)[: pick.randint(2, 4)]
    across = pick.choice([down, down, down[::-1], ["PASS", "FAIL"], ["0", "1"]])
    counts = [[pick.choice([0, 0, 1, 2, 3, 50]) for _ in across] for _ in down]
    for row in counts:
        row[pick.randrange(len(row))] += pick.choice([1, 100])
    none = pick.choice(["0", "0", "", "-"])
    rows = [[name, *(str(n or none) for n in row)] for name, row in zip(down, counts, strict=True)]
    if fault:
        pick.choice(rows)[pick.randint(1, len(across))] = fault
    rows.insert(0, [pick.choice(["", "實際\\預測", "class"]), *across])
    for name, cells in (("合計", map(sum, counts)), ("Recall", pick.choices([0.5, 1, "95%"], k=4))):
        if pick.random() < 0.4:
            rows = [[*row, str(cell)] for row, cell in zip(rows, [name, *cells], strict=False)]
    if pick.random() < 0.4:
        rows.append(["Total", *(str(sum(column)) for column in zip(*counts, strict=True))])
    if pick.random() < 0.3:
        rows = [["", "", "Predicted"], *(["Actual" * (n == 1), *row] for n, row in enumerate(rows))]
    elif pick.random() < 0.15:
        rows = [[str(n or "No."), *row] for n, row in enumerate(rows)]
    margin = [""] * pick.choice([0, 0, 1])
    rows = [margin + row for row in pick.choice(TITLES) + rows + pick.choice(NOTES)]
    right = {
        (label, prediction): n
        for label, row in zip(down, counts, strict=True)
        for prediction, n in zip(across, row, strict=True)
        if n
    }
    return [row + [""] * (max(map(len, rows)) - len(row)) for row in rows], right


def read(rows):
    corner = find_corner([sheet_grid("m.xlsx", rows, Sheet(iter([])), 0)])
    cells = [cells for _, cells in counted_cells(corner, "labels")] if corner else []
    return {(label, prediction): int(n) for label, prediction, n in cells if int(n)}


def test_the_matrix_is_found_in_any_layout():
    for seed in range(SEEDS):
        rows, right = random_layout(seed)
        assert read(rows) == right, rows


@pytest.mark.parametrize("fault", ["0.5", "n/a", "-2"])
def test_a_faulty_count_never_gives_another_matrix(fault):
    for seed in range(SEEDS):
        rows, _ = random_layout(seed, fault)
        with suppress(KillgateError):
            # In a nearly empty matrix, a word may be taken for a class. The run then refuses that.
            found = read(rows)
            assert not found or any(fault in classes for classes in found), rows
