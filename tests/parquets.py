"""Parquet files that DuckDB can't write: with 16-bit floats, old instants or doubled names."""

import struct
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

import numpy as np

_INT64, _INT96, _BYTES, _FIXED_BYTES = 2, 3, 6, 7
_EPOCH, _EPOCH_AS_JULIAN_DAY = datetime(1970, 1, 1, tzinfo=UTC), 2_440_588


class Long(int):
    """A number of 64 bits in Thrift. A plain int has 32."""


class Column(NamedTuple):
    """`element` has the fields of the format's SchemaElement, by their numbers."""

    element: dict
    cells: list[bytes]


def texts(*values):
    cells = [struct.pack("<I", len(value.encode())) + value.encode() for value in values]
    return Column({1: _BYTES, 6: 0}, cells)


def halves(*values):
    return Column({1: _FIXED_BYTES, 2: 2, 10: {15: {}}}, [np.float16(v).tobytes() for v in values])


def instants(kind, *values):
    """`kind` is int96, as Spark writes; converted, with no logical type; or nanoseconds."""
    if kind == "int96":
        days = [divmod(_microseconds(value), 86_400 * 10**6) for value in values]
        cells = [struct.pack("<qi", rest * 1000, day + _EPOCH_AS_JULIAN_DAY) for day, rest in days]
        return Column({1: _INT96}, cells)
    if kind == "converted":
        return Column({1: _INT64, 6: 10}, [struct.pack("<q", _microseconds(v)) for v in values])
    cells = [struct.pack("<q", _microseconds(value) * 1000) for value in values]
    return Column({1: _INT64, 10: {8: {1: True, 2: {3: {}}}}}, cells)


def _microseconds(instant):
    return (instant - _EPOCH) // timedelta(microseconds=1)


def parquet_of(**columns):
    """One row group, with one plain page for each column."""
    content, chunks = b"PAR1", []
    for name, (element, cells) in columns.items():
        data, rows = b"".join(cells), Long(len(cells))
        page = _thrift({1: 0, 2: len(data), 3: len(data), 5: {1: len(cells), 2: 0, 3: 3, 4: 3}})
        start, size = Long(len(content)), Long(len(page + data))
        about = {1: element[1], 2: [0], 3: [name], 4: 0, 5: rows, 6: size, 7: size, 9: start}
        chunks.append({2: start, 3: about})
        content += page + data
    schema = [{4: "row", 5: len(columns)}]
    schema += [column.element | {3: 0, 4: name} for name, column in columns.items()]
    footer = _thrift({1: 1, 2: schema, 3: rows, 4: [{1: chunks, 2: Long(len(content)), 3: rows}]})
    return content + footer + struct.pack("<I", len(footer)) + b"PAR1"


_THRIFT_TYPES = {bool: 1, int: 5, Long: 6, str: 8, list: 9, dict: 12}


def _thrift(value):
    """Thrift's compact protocol. A dict is a struct, and its only boolean is True."""
    if value is True:
        return b""
    if isinstance(value, int):
        return _varint(2 * value)
    if isinstance(value, str):
        return _varint(len(value.encode())) + value.encode()
    if isinstance(value, list):
        head = bytes([0xF0 | _THRIFT_TYPES[type(value[0])]]) + _varint(len(value))
        return head + b"".join(map(_thrift, value))
    fields = (
        bytes([_THRIFT_TYPES[type(item)]]) + _thrift(number) + _thrift(item)
        for number, item in sorted(value.items())
    )
    return b"".join(fields) + b"\0"


def _varint(number):
    return bytes([number]) if number < 128 else bytes([number % 128 + 128]) + _varint(number // 128)
