"""Workbooks in each file format, made from rows."""

import io
import struct
import zipfile
from datetime import datetime
from itertools import takewhile
from xml.sax.saxutils import escape, quoteattr

import openpyxl
import xlwt


def workbook(rows, title="Sheet"):
    book = openpyxl.Workbook()
    book.active.title = title
    for row in rows:
        book.active.append(row)
    for cells in book.active.iter_rows():
        for cell in cells:
            cell.data_type = "s" if cell.data_type == "f" else cell.data_type
    return book


def saved(book):
    content = io.BytesIO()
    book.save(content)
    return content.getvalue()


def old_workbook(rows):
    book = xlwt.Workbook()
    sheet = book.add_sheet("Sheet")
    for number, row in enumerate(rows):
        for column, cell in enumerate(row):
            sheet.write(number, column, cell)
    return book


def zipped(parts):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, part in parts.items():
            archive.writestr(name, part)
    return content.getvalue()


def ods_rows(rows):
    """A cell that starts with < is XML already."""

    def cell(value):
        if not isinstance(value, str):
            return f'<table:table-cell office:value-type="float" office:value="{value}"/>'
        text = f'<table:table-cell office:value-type="string"><text:p>{escape(value)}</text:p>'
        return value if value.startswith("<") else f"{text}</table:table-cell>"

    return "".join(f"<table:table-row>{''.join(map(cell, row))}</table:table-row>" for row in rows)


def ods(rows_xml):
    """As LibreOffice saves it: with a hidden sheet before, and a million empty rows after."""
    return _ods_of({"old": "", "Sheet": rows_xml}, hidden=["old"])


def _ods_of(xml_by_sheet, hidden):
    styles = dict.fromkeys(hidden, 'table:style-name="ta2"')
    tables = "".join(
        f"""<table:table table:name={quoteattr(name)} {styles.get(name, "")}>{rows}
        <table:table-row table:number-rows-repeated="1048000">
        <table:table-cell table:number-columns-repeated="16384"/></table:table-row></table:table>"""
        for name, rows in xml_by_sheet.items()
    )
    spaces = " ".join(
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
        for name in ("office", "style", "table", "text")
    )
    content = f"""<office:document-content {spaces}
        xmlns:calcext="urn:org:documentfoundation:names:experimental:calc:xmlns:calcext:1.0">
        <office:automatic-styles><style:style style:name="ta2">
        <style:table-properties table:display="false"/></style:style></office:automatic-styles>
        <office:body><office:spreadsheet>{tables}
        </office:spreadsheet></office:body></office:document-content>"""
    return zipped(
        {
            "mimetype": "application/vnd.oasis.opendocument.spreadsheet",
            "META-INF/manifest.xml": "<manifest/>",
            "content.xml": content,
        }
    )


def xlsb(cells):
    """The least that MS-XLSB asks for. `cells` maps a row and a column, from 0, to a value."""

    def record(kind, body=b""):
        return (
            bytes([kind] if kind < 128 else [kind % 128 + 128, kind // 128])
            + bytes([len(body)])
            + body
        )

    def wide(text):
        return struct.pack("<I", len(text)) + text.encode("utf-16-le")

    rows, columns = zip(*cells, strict=True)
    sheet = (
        record(0x81)
        + record(0x94, struct.pack("<4I", 0, max(rows), 0, max(columns)))
        + record(0x91)
    )
    for (row, column), value in cells.items():
        kind, body = (6, wide(value)) if isinstance(value, str) else (5, struct.pack("<d", value))
        sheet += record(0, struct.pack("<I21x", row)) + record(
            kind, struct.pack("<I4x", column) + body
        )
    bundle = record(0x9C, struct.pack("<2I", 0, 1) + wide("rId1") + wide("Sheet"))
    link = '<Relationship Id="rId1" Type="{}/{}" Target="{}"/>'
    kinds = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
    return zipped(
        {
            "_rels/.rels": f"<Relationships>{link.format(kinds, 'officeDocument', 'xl/workbook.bin')}</Relationships>",
            "xl/workbook.bin": record(0x83)
            + record(0x8F)
            + bundle
            + record(0x90)
            + record(0x9D)
            + record(0x84),
            "xl/_rels/workbook.bin.rels": (
                f"<Relationships>{link.format(kinds, 'worksheet', 'worksheets/sheet1.bin')}</Relationships>"
            ),
            "xl/worksheets/sheet1.bin": sheet + record(0x92) + record(0x82),
        }
    )


def cells_of(rows):
    return {(n, column): cell for n, row in enumerate(rows) for column, cell in enumerate(row)}


KINDS = ("xlsx", "xls", "ods")
# In the rows for `book_of`, a cell that is merged with the one above it.
MERGED = object()


def book_of(kind, sheets, hidden=()):
    """The bytes of a workbook. `sheets` maps each name to its rows of text, numbers and dates."""
    cells = {name: list(_cells_with_heights(rows)) for name, rows in sheets.items()}
    return {"xlsx": _xlsx_book, "xls": _xls_book, "ods": _ods_book}[kind](cells, hidden)


def _cells_with_heights(rows):
    """Gives each filled cell's row, column and value, and how many rows it is merged over."""
    cells = cells_of(rows)
    for (row, column), value in cells.items():
        if value is not None and value is not MERGED:
            below = (cells.get((n, column)) for n in range(row + 1, len(rows)))
            yield row, column, value, 1 + len(list(takewhile(lambda cell: cell is MERGED, below)))


def _xlsx_book(cells, hidden):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, own in cells.items():
        sheet = book.create_sheet(name)
        sheet.sheet_state = "hidden" if name in hidden else "visible"
        for row, column, value, height in own:
            sheet.cell(row + 1, column + 1, value)
            if height > 1:
                sheet.merge_cells(None, row + 1, column + 1, row + height, column + 1)
    return saved(book)


def _xls_book(cells, hidden):
    book, as_date = xlwt.Workbook(), xlwt.easyxf(num_format_str="YYYY-MM-DD")
    for name, own in cells.items():
        sheet = book.add_sheet(name)
        sheet.visibility = int(name in hidden)
        for row, column, value, height in own:
            style = [as_date] if isinstance(value, datetime) else []
            if height > 1:
                sheet.write_merge(row, row + height - 1, column, column, value, *style)
            else:
                sheet.write(row, column, value, *style)
    return saved(book)


def _ods_book(cells, hidden):
    def xml(value, height):
        kind = "string" if isinstance(value, str) else "float"
        typed = f'office:value-type="{kind}"' + f' office:value="{value}"' * (kind == "float")
        if isinstance(value, datetime):
            typed = f'office:value-type="date" office:date-value="{value.isoformat()}"'
        return (
            f'<table:table-cell {typed} table:number-rows-spanned="{height}">'
            f"<text:p>{escape(str(value))}</text:p></table:table-cell>"
        )

    def rows(own):
        filled = {(row, column): xml(value, height) for row, column, value, height in own}
        height, width = (1 + max((place[axis] for place in filled), default=0) for axis in (0, 1))
        empty = "<table:table-cell/>"
        return ods_rows([filled.get((n, c), empty) for c in range(width)] for n in range(height))

    return _ods_of({name: rows(own) for name, own in cells.items()}, hidden)
