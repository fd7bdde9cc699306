"""Workbooks as people keep them."""

import io
import random
import re
from datetime import datetime
from zipfile import ZipFile

import openpyxl
import pytest

from killgate.inputs.readers import xlsx

from ...support import csv_text
from ...workbooks import cells_of, ods, ods_rows, old_workbook, saved, workbook, xlsb, zipped

ROWS = [["id", "label", "prediction"], ["a", "OK", "OK"], ["b", "NG", "OK"]]
ODS_ERROR = (
    '<table:table-cell table:formula="of:=1/0" office:value-type="float" office:value="0" '
    'calcext:value-type="error"><text:p>#DIV/0!</text:p></table:table-cell>'
)


def both(name, keys=""):
    return f"labels: {{path: {name}, {keys}}}\npredictions: {{path: {name}, {keys}}}"


def test_a_sheet_with_numeric_ids_and_merged_cells(project):
    book = workbook([["Notes"]])
    sheet = book.create_sheet("複判")
    for row in [
        ["id", "label", "lot"],
        [],
        [2026010200001, "OK", "A"],
        [7.0, "NG"],
        ["007", "OK", "B"],
    ]:
        sheet.append(row)
    for cells in ("A1:A2", "B1:B2", "C1:C2", "C3:C4"):
        sheet.merge_cells(cells)
    project.files(predictions="id,prediction\n2026010200001,OK\n7,OK\n007,OK\n").write(
        "r.xlsx", saved(book)
    )
    results = project.evaluate("labels: {path: r.xlsx, sheet: 複判}\nslices: [lot]")
    assert results.slices["lot"]["missed"].to_dict() == {"A": 1, "B": 0}
    assert "labels.sheet" in project.error("labels: {path: r.xlsx}")
    assert "'複判'" in project.error("labels: {path: r.xlsx, sheet: other}")


def test_two_sheets_of_one_workbook_are_two_sources(project):
    book = workbook([["id", "class"], ["a", "OK"], ["b", "NG"]], "truth")
    book.copy_worksheet(book.active).title = "model"
    project.write("r.xlsx", saved(book))
    config = (
        "labels: {path: r.xlsx, class: class}\npredictions: {path: r.xlsx, class: class, sheet: %s}"
    )
    assert project.evaluate(config % "model")["accuracy"] == 1
    assert "would score 100%" in project.error(config % "truth")


def test_the_default_sheet_is_the_first_visible_one(project):
    book = workbook(ROWS[:2], "last month")
    book.active.sheet_state = "hidden"
    sheet = book.create_sheet("now")
    for row in ROWS:
        sheet.append(row)
    project.write("r.xlsx", saved(book))
    assert project.evaluate(both("r.xlsx"))["missed"] == 1
    assert project.evaluate(both("r.xlsx", "sheet: last month"))["samples"] == 1


def with_errors():
    book = old_workbook(ROWS)
    for column in range(3):
        book.get_sheet(0).row(3).set_cell_error(column, "#REF!")
    yield "r.xls", saved(book)
    yield "r.xlsx", saved(workbook([*ROWS, ["#REF!", "#N/A", "#NAME?"]]))
    yield "r.ods", ods(ods_rows([*ROWS, [ODS_ERROR] * 3]))


def test_a_row_of_errors_is_not_an_empty_row(project):
    for name, content in with_errors():
        project.write(name, content)
        assert f"with a blank id.\n  {name}, row 4" in project.error(both(name))


def test_a_row_with_only_an_unused_number_is_not_an_empty_row(project):
    rows = [[*ROWS[0], "width"], *([f"s{n}", "OK", "OK"] for n in range(1100)), [None] * 3 + [0]]
    rows.insert(1050, [" "])
    project.write("r.xlsx", saved(workbook(rows)))
    assert "with a blank id.\n  r.xlsx, row 1103" in project.error(both("r.xlsx"))


def test_a_formula_with_no_value_is_refused_where_it_is_read(project):
    book = openpyxl.Workbook()
    for row in ROWS:
        book.active.append([*row, "=1+1"])
    project.write("r.xlsx", saved(book))
    assert project.evaluate(both("r.xlsx"))["missed"] == 1
    book.active.append(['="c"', '="NG"', '="OK"'])
    project.write("r.xlsx", saved(book))
    assert "row 4, column id: This cell has a formula that has never" in project.error(
        both("r.xlsx")
    )
    with ZipFile("r.xlsx") as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    sheet = "xl/worksheets/sheet1.xml"
    parts[sheet] = re.sub(rb"(</?)(?=\w)", rb"\1x:", parts[sheet]).replace(b"xmlns=", b"xmlns:x=")
    project.write("r.xlsx", zipped(parts))
    assert "row 4, column id: This cell has a formula that has never" in project.error(
        both("r.xlsx")
    )


def test_merged_repeated_and_annotated_cells_of_an_ods(project):
    text = '<table:table-cell office:value-type="string" %s><text:p>%s</text:p></table:table-cell>'
    noted = (text % ("", "N<text:span>G</text:span>")).replace(
        "<text:p>", "<office:annotation><text:p>sure?</text:p></office:annotation><text:p>"
    )
    rows = [
        ["split", *ROWS[0]],
        [
            text % ('table:number-rows-spanned="2"', "test"),
            "a",
            text % ('table:number-columns-repeated="2"', "OK"),
        ],
        ["<table:covered-table-cell/>", "b", noted, "OK"],
    ]
    project.write("r.ods", ods(ods_rows(rows)))
    results = project.evaluate(both("r.ods", "where: {split: test}"))
    assert (results["good"], results["classes"]["NG"]["missed"]) == (1, 1)


def with_a_stray_cell(row, column):
    book = workbook(ROWS)
    book.active.cell(row, column, "x")
    yield "r.xlsx", saved(book)
    yield "r.xlsb", xlsb(cells_of(ROWS) | {(row - 1, column - 1): "x"})
    gap = f'<table:table-row table:number-rows-repeated="{row - 4}"/>'
    far = [f'<table:table-cell table:number-columns-repeated="{column - 1}"/>', "x"]
    yield "r.ods", ods(ods_rows(ROWS) + gap + ods_rows([far]))


def test_a_stray_cell_is_named_or_refused_before_it_fills_the_memory(project):
    for name, content in with_a_stray_cell(900, 30):
        project.write(name, content)
        assert f"{name}, row 900, column id" in project.error(both(name))
    for name, content in with_a_stray_cell(1_048_576, 78):
        project.write(name, content)
        assert "row 1,048,576 and column 78. That is over the limit" in project.error(both(name))


@pytest.mark.parametrize("seed", range(8))
def test_the_search_of_an_xlsx_in_pieces_finds_what_was_written(monkeypatch, seed):
    monkeypatch.setattr(xlsx, "_PIECE_BYTES", 300)
    monkeypatch.setattr(xlsx, "_OVERLAP_BYTES", 100)
    dice, book = random.Random(seed), openpyxl.Workbook()
    widest = dice.choice([3, 26, 30, 800])
    cells = {
        (dice.randrange(60), dice.randrange(widest)): dice.choice(["x", 1, "=1+1"])
        for _ in range(40)
    }
    for (row, column), value in cells.items():
        book.active.cell(row + 1, column + 1, value)
    if is_merged := seed % 2 == 1:
        book.active.merge_cells("A70:A71")
    rows, columns = zip(*cells, strict=True)
    formulas = {place for place, value in cells.items() if value == "=1+1"}
    found = xlsx.inspect_sheet(ZipFile(io.BytesIO(saved(book))), "Sheet")
    assert found == xlsx.XlsxSheet(max(rows) + 1, max(columns) + 1, is_merged, formulas)


def test_a_far_cell_that_is_only_formatted_is_no_stray(project):
    book = workbook(ROWS)
    book.active["XFD1048576"].number_format = "0.0"
    project.write("r.xlsx", saved(book))
    assert project.evaluate(both("r.xlsx"))["missed"] == 1


def test_a_sample_above_the_header_of_a_sheet(project):
    project.write("r.xlsx", saved(workbook([["Audit"], ["c", "dent", "pass"], *ROWS])))
    error = project.error(both("r.xlsx"))
    assert "line 2 looks like a sample" in error
    assert "Only if none of the lines above the header is a sample, set labels.skip: 2" in error


def test_columns_are_numbered_from_a_wherever_the_table_starts(project):
    project.write("r.xlsx", saved(workbook([[], *([None, *row] for row in ROWS)])))
    keys = "path: r.xlsx, header: false, skip: 2, id: 2"
    results = project.evaluate(f"labels: {{{keys}, class: 3}}\npredictions: {{{keys}, class: 4}}")
    assert (results["samples"], results["missed"]) == (2, 1)


@pytest.mark.parametrize("name", ["r.xlsx", "r.csv"])
@pytest.mark.parametrize(("trial", "missed"), [("A.1", 0), ("A.2", 1), ("B.1", 1), ("B.2", 0)])
def test_a_header_of_two_rows(project, name, trial, missed):
    rows = [
        ["Gauge study"],
        ["Part", "A", None, "B", None, None],
        [None, 1, 2, 1, 2, "Reference"],
        [1, "OK", "OK", "OK", "OK", "OK"],
        [2, "NG", "OK", "OK", "NG", "NG"],
    ]
    book = workbook(rows)
    for cells in ("A1:F1", "A2:A3", "B2:C2", "D2:E2"):
        book.active.merge_cells(cells)
    project.write(name, saved(book) if name == "r.xlsx" else csv_text(rows))
    keys = f"path: {name}, id: Part, class"
    config = f"labels: {{{keys}: Reference}}\npredictions: {{{keys}: %s}}"
    results = project.evaluate(config % trial)
    assert (results["samples"], results["missed"]) == (2, missed)
    assert "'A.1', 'A.2', 'B.1', 'B.2'" in project.error(config % "C.1")


def ods_cell(attributes, text=None):
    line = "" if text is None else f"<text:p>{text}</text:p>"
    return f"<table:table-cell {attributes}>{line}</table:table-cell>"


FORMULA = 'table:formula="of:=[.D2]"'
BY_SPLIT = both("r.ods", "where: {split: test}")


def write_split(project, last_cell):
    """The last row is the only miss, and its split is `last_cell`."""
    rows = [[*row, cell] for row, cell in zip(ROWS, ["split", "test", last_cell], strict=True)]
    project.write("r.ods", ods(ods_rows(rows)))


@pytest.mark.parametrize("kind", ["", 'office:value-type="string"', 'office:value-type="float"'])
def test_an_ods_formula_with_no_value_is_refused_where_it_is_read(project, kind):
    write_split(project, ods_cell(f"{FORMULA} {kind}"))
    assert "r.ods, row 3, column split: This cell has a formula that has never" in project.error(
        BY_SPLIT
    )
    assert project.evaluate(both("r.ods"))["missed"] == 1


def test_a_repeated_ods_formula_is_found_in_each_of_its_columns(project):
    formulas = ods_cell(f'{FORMULA} table:number-columns-repeated="2"')
    project.write("r.ods", ods(ods_rows([["note", *ROWS[0]], ["", *ROWS[1]], [formulas]])))
    assert "row 3, column id: This cell has a formula that has never" in project.error(
        both("r.ods")
    )


@pytest.mark.parametrize(
    ("cell", "missed"),
    [
        (ods_cell(f'{FORMULA} office:value-type="string" office:string-value="test"'), 1),
        (ods_cell(FORMULA, ""), 0),
        (ods_cell("", "test"), 1),
        (
            '<table:covered-table-cell office:value-type="string"><text:p>test</text:p>'
            "</table:covered-table-cell>",
            0,
        ),
    ],
    ids=["a formula's text", "a formula's blank", "a text with no type", "hidden by a merge"],
)
def test_an_ods_cell_is_what_people_see(project, cell, missed):
    write_split(project, cell)
    assert project.evaluate(BY_SPLIT)["missed"] == missed


def test_an_ods_that_states_no_types_and_starts_at_b2(project):
    rows = [[ods_cell(""), *(ods_cell("", text) for text in row)] for row in ROWS]
    project.write("r.ods", ods(ods_rows([[ods_cell("")], *rows])))
    results = project.evaluate(both("r.ods"))
    assert (results["samples"], results["missed"]) == (2, 1)


def test_a_date_is_the_same_in_ods_and_xlsx(project):
    times = [datetime(2026, 1, 2), datetime(2026, 1, 2, 3, 4)]
    cells = [ods_cell(f'office:value-type="date" office:date-value="{t:%FT%T}"') for t in times]
    for name, column in (("r.xlsx", times), ("r.ods", cells)):
        rows = [[*row, cell] for row, cell in zip(ROWS, ["day", *column], strict=True)]
        project.write(name, ods(ods_rows(rows)) if name == "r.ods" else saved(workbook(rows)))
        days = project.evaluate(both(name) + "\nslices: day")["slices"]["day"]
        assert set(days) == {"2026-01-02", "2026-01-02 03:04:00"}


def test_the_zero_that_xlsxwriter_gives_a_formula_is_no_score(project):
    book = openpyxl.Workbook()
    for row in [["id", "label", "score"], ["a", "OK", "=1-1"], ["b", "NG", 0.9]]:
        book.active.append(row)
    project.write("r.xlsx", saved(book))
    with ZipFile("r.xlsx") as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    sheet = "xl/worksheets/sheet1.xml"
    parts[sheet] = re.sub(rb"<v ?/>|<v></v>", b"<v>0</v>", parts[sheet])
    project.write("r.xlsx", zipped(parts))
    config = "labels: {path: r.xlsx}\npredictions: {path: r.xlsx, score: score, threshold: 0.5}"
    assert "row 2, column score: This cell has a formula that has never" in project.error(config)
    as_excel_saves_it = parts["xl/workbook.xml"].replace(b'fullCalcOnLoad="1"', b"")
    project.write("r.xlsx", zipped(parts | {"xl/workbook.xml": as_excel_saves_it}))
    assert project.evaluate(config)["accuracy"] == 1
