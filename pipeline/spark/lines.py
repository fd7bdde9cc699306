"""The lines of text files on Spark, and the way back from a line to its number."""

from dataclasses import dataclass
from typing import Any, Self

from pyspark.sql import DataFrame

from ..common import limits
from ..common.errors import EXAMPLES, KillgateError, fault
from ..common.language import tr
from ..inputs.readers.text import line_too_long
from .shards import Shards, SparkFile

NOT_TEXT = f"NOT is_valid_utf8(line) OR octet_length(line) > {limits.LINE_BYTES}"


@dataclass(frozen=True)
class Lines:
    """Both have `file` and `line`. `numbered` adds `position`, at the cost of a sort."""

    unordered: DataFrame
    numbered: DataFrame

    @classmethod
    def of(cls, shards: Shards, files: list[SparkFile]) -> Self:
        columns = [f"{shards.file(files)} AS file", "value AS line"]
        order = ["_metadata.file_block_start AS block", "monotonically_increasing_id() AS seen"]
        scan = shards.scan("text", files, "value STRING")
        position = "row_number() OVER (PARTITION BY file ORDER BY block, seen) AS position"
        numbered = scan.selectExpr(*columns, *order).selectExpr("file", "line", position)
        return cls(scan.selectExpr(*columns), numbered)

    def refuse_if_not_text(self) -> None:
        if self.unordered.where(NOT_TEXT).isEmpty():
            return
        _, [(place, is_text), *_] = first_of(self.numbered.where(NOT_TEXT), "is_valid_utf8(line)")
        if is_text:
            raise line_too_long(place)
        raise not_utf8(place)


def first_of(numbered: DataFrame, detail: str) -> tuple[int, list[tuple[str, Any]]]:
    """How many lines there are; and of the first few, the place and the `detail`."""
    found = numbered.selectExpr("file", "position", detail)
    first = found.orderBy("file", "position").take(EXAMPLES)
    places = [
        (tr("{file}, line {line}", file=file, line=position), value)
        for file, position, value in first
    ]
    return found.count() if len(first) == EXAMPLES else len(first), places


def not_utf8(place: str) -> KillgateError:
    fixes = [
        tr("If you can change the file, save it as UTF-8."),
        tr(
            "If the file must stay as it is, set engine: duckdb, and name the file's encoding "
            "in the key encoding."
        ),
    ]
    return KillgateError(fault(tr("{place}, is not utf-8 text.", place=place), [], fixes))
