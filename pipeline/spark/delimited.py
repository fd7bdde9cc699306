"""Delimited text on Spark, read as lines and split in SQL.

Spark's own CSV reader drops, pads and merges rows without a word, and can't number lines.
"""

import csv
import io
from collections import defaultdict
from contextlib import suppress
from itertools import islice
from pathlib import Path

from pyspark.sql import DataFrame

from ..common.errors import KillgateError
from ..common.language import tr
from ..engine import sql
from ..inputs import table
from ..inputs.readers import header
from ..inputs.readers.footer import check_ending
from ..inputs.readers.last_records import last_records
from ..inputs.readers.layout import (
    TextLayout,
    describe_ragged_rows,
    describe_stray_quotes,
    layout_of,
    ragged_example,
)
from ..inputs.readers.text import bounded_lines
from ..inputs.table import Cells, Request
from .dialect import text, texts
from .lines import NOT_TEXT, Lines, first_of, not_utf8
from .shards import Shards, SparkFile

_STRAY_QUOTE = "size(fields) = 0"


def read(shards: Shards, request: Request, files: list[SparkFile]) -> Cells:
    # Shards may order their columns differently, so only equal layouts share a scan.
    scans: dict[TextLayout, dict[SparkFile, list[str]]] = defaultdict(dict)
    for file in files:
        head = _head(shards, file, request.source.skip + header.HEAD_ROWS)
        layout = layout_of(request, file.name, head[request.source.skip :])
        request = request.settled(dict(layout.wanted))
        _refuse_footer(shards, request, file, layout)
        scans[layout][file] = [line.removesuffix("\n") for line in head[: layout.lines_above]]
    quick, numbered = zip(
        *(_scan(shards, request.role, *scan) for scan in scans.items()), strict=True
    )
    return Cells(
        table.all_headings(layout.header for layout in scans),
        table.column_names(request.needed),
        sql.union(quick),
        sql.union(numbered),
        table.lines,
    )


def read_inspected(shards: Shards, file: SparkFile) -> Cells:
    lines = Lines.of(shards, [file])
    lines.refuse_if_not_text()
    filled = "line RLIKE " + text(r"(?U)\S")
    quick, numbered = (
        shards.engine.query_of(frame.where(filled).withColumnRenamed("line", "c0"))
        for frame in (lines.unordered, lines.numbered)
    )
    return Cells(["id"], table.column_names(["id"]), quick, numbered, table.lines)


def _head(shards: Shards, file: SparkFile, count: int) -> list[str]:
    with shards.hadoop.open(file.uri) as stream:
        decoded = io.TextIOWrapper(stream, encoding="utf-8-sig", errors="surrogateescape")
        head = list(islice(bounded_lines(decoded, Path(file.name)), count))
    for number, line in enumerate(head, 1):
        if line.encode(errors="replace").decode() != line or "\0" in head[0]:
            raise not_utf8(tr("{file}, line {line}", file=file.name, line=number))
    return head


def _refuse_footer(shards: Shards, request: Request, file: SparkFile, layout: TextLayout) -> None:
    def read_from(offset: int) -> bytes:
        with shards.hadoop.open(file.uri, offset) as stream:
            return stream.read()

    # A quote that is never closed stops this. The scan then names its line.
    with suppress(csv.Error):
        last = last_records(request, layout, shards.hadoop.status(file.uri).size, read_from)
        check_ending(request, file.name, layout.wanted, last.rows)


def _scan(
    shards: Shards, role: str, layout: TextLayout, tops: dict[SparkFile, list[str]]
) -> tuple[str, str]:
    """`tops` are each file's lines above its first sample. Gives the two queries of a table."""
    lines = Lines.of(shards, list(tops))
    # Numbering takes a sort, so the top lines are told by their text if no row reads the same.
    known = sorted({line for top in tops.values() for line in top})
    at_top = f"line IN ({texts(known)})" if known else "FALSE"
    faulty = f"{NOT_TEXT} OR NOT {at_top} AND NOT {_empty(layout)} AND NOT {_fits(layout)}"
    counts = [f"count_if({at_top})", f"count_if({faulty})"]
    [(like_top, faults)] = _split(lines.unordered, layout).selectExpr(*counts).collect()
    numbered = _rows(lines.numbered.where(f"position > {layout.lines_above}"), layout)
    quick = _rows(lines.unordered.where(f"NOT {at_top}"), layout)
    if faults or like_top != layout.lines_above * len(tops):
        lines.refuse_if_not_text()
        _refuse_broken_rows(role, layout, numbered)
        quick = numbered.drop("position")
    return (
        shards.engine.query_of(_cells(quick, layout)),
        shards.engine.query_of(_cells(numbered, layout)),
    )


def _rows(lines: DataFrame, layout: TextLayout) -> DataFrame:
    return _split(lines.where(f"NOT {_empty(layout)}"), layout)


def _split(lines: DataFrame, layout: TextLayout) -> DataFrame:
    """Adds `fields`, with their quotes still on. A line with a stray quote has none."""
    separator, pattern = text(layout.separator), _pattern(layout)
    pad = "" if layout.separator == " " else " *+"
    field = rf'\G({pad}"(?:[^"]++|"")*+"{pad}|(?!{pad}")[^{pattern}]*+){pattern}'
    fields = f"regexp_extract_all(line || {separator}, {text(field)}, 1)"
    return lines.selectExpr(
        "*",
        f"""CASE WHEN NOT contains(line, '"') THEN split(line, {text(pattern)}, -1)
            WHEN concat_ws({separator}, {fields}) = line THEN {fields} ELSE array() END AS fields""",
    )


def _pattern(layout: TextLayout) -> str:
    """The separator as a pattern. In this form, Java splits a line without its slow matcher."""
    return layout.separator if layout.separator.isalnum() else "\\" + layout.separator


def _empty(layout: TextLayout, cells: str = "line") -> str:
    """Nothing but separators, spaces and empty quotes; or the mark that ends a DOS file."""
    blank = rf'(?U)^(?:(?:[\s{_pattern(layout)}]|"\s*+"(?!"))*+|\x1a)$'
    return f"({cells} RLIKE {text(blank)})"


def _fits(layout: TextLayout) -> str:
    width = len(layout.header)
    least = layout.least_fields
    beyond = f"concat_ws(' ', slice(fields, {width + 1}, size(fields)))"
    return f"(size(fields) = {width} OR size(fields) >= {least} AND {_empty(layout, beyond)})"


def _cells(rows: DataFrame, layout: TextLayout) -> DataFrame:
    inside = text('(?s)^ *"(.*)" *$')
    cells = [
        f"""nullif(CASE WHEN startswith(ltrim(fields[{place}]), '"')
            THEN replace(regexp_extract(fields[{place}], {inside}, 1), '""', '"')
            ELSE fields[{place}] END, '') AS c{index}"""
        for index, (_, place) in enumerate(layout.wanted)
    ]
    return rows.selectExpr("*", *cells).drop("line", "fields")


def _refuse_broken_rows(role: str, layout: TextLayout, rows: DataFrame) -> None:
    count, first = first_of(rows.where(_STRAY_QUOTE), "NULL")
    if count:
        examples = [
            tr("{place}: a quote is never closed, or text follows it", place=place)
            for place, _ in first
        ]
        fix = tr("If a value has several lines, set engine: duckdb.")
        raise KillgateError(describe_stray_quotes(role, count, examples, fix))
    count, first = first_of(rows.where(f"NOT {_fits(layout)}"), "size(fields)")
    if count:
        examples = [ragged_example(place, size, len(layout.header)) for place, size in first]
        raise KillgateError(describe_ragged_rows(role, count, examples))
