"""The quick tests that guard each step of cleaning must never skip a cell that needs the step."""

import random
import unicodedata
from contextlib import closing

import pytest

from killgate.engine import DuckDB, sql
from killgate.inputs import cleaning

from ..support import LABELS

SPACES = " \t\r\n\xa0\u3000\ufeff\u200b"


def test_random_cells_are_cleaned_as_python_cleans_them(tmp_path):
    draw, characters = random.Random(0), f"{SPACES}aZ!~\\中e\u0301\uf900\u1100\u1161😀"
    cells = ["".join(draw.choices(characters, k=draw.randrange(5))) for _ in range(1000)]
    values = ", ".join(f"({n}, {sql.text(cell)})" for n, cell in enumerate(cells))
    steps = [cleaning.as_id("x"), cleaning.is_blank("x"), cleaning.has_line_break("x")]
    with closing(DuckDB(tmp_path, None)) as engine:
        found = engine.rows(
            f"SELECT {', '.join(steps)} FROM (VALUES {values}) AS a (n, x) ORDER BY n"
        )
    trimmed = [cell.strip(SPACES) for cell in cells]
    assert found == [
        (unicodedata.normalize("NFC", t).replace("\\", "/"), not t, "\n" in t or "\r" in t)
        for t in trimmed
    ]


@pytest.mark.parametrize("cell", ["a ", '"a\t"', "\u3000a"])
def test_one_padded_id_in_a_file_of_tabs_is_trimmed(project, cell):
    project.files(LABELS.replace("\na,", f"\n{cell},").replace(",", "\t"))
    assert project.evaluate()["samples"] == 4
