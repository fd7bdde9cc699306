"""The keys of `labels`, `predictions` and `baseline`."""

import codecs
import re
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, FiniteFloat, field_validator, model_validator

from ..common.errors import quoted
from ..common.names import fold
from .values import BadKey, Name, PathText, Section, Text, as_list

Format = Literal[
    "csv", "parquet", "json", "jsonl", "excel", "folder", "coco", "yolo", "voc", "labelme"
]
BOX_FORMATS = ("coco", "yolo", "voc", "labelme")
FILE_COLUMN = "$file"


class Column(Section):
    column: Name = Field(description="The column's name, or $file for the row's file.")
    pattern: str | None = Field(
        default=None, description="A regular expression; its first group is taken."
    )

    @field_validator("pattern")
    @classmethod
    def _has_a_group(cls, pattern: str) -> str:
        try:
            groups = re.compile(pattern).groups
        except re.error as error:
            raise ValueError(f"{quoted(pattern)} is not a regular expression: {error}.") from None
        if not groups:
            raise ValueError("put ( ) around the part of the pattern to keep.")
        return pattern


def _as_column(value: Any) -> Any:
    return {"column": value} if isinstance(value, str) else value


AnyColumn = Annotated[Column, BeforeValidator(_as_column, json_schema_input_type=Name | Column)]
Columns = Annotated[
    list[AnyColumn],
    BeforeValidator(as_list, json_schema_input_type=list[AnyColumn] | AnyColumn),
    Field(min_length=1),
]
Paths = Annotated[
    list[PathText],
    BeforeValidator(as_list, json_schema_input_type=list[str] | str),
    Field(min_length=1),
]
Values = Annotated[list[Text], BeforeValidator(as_list, json_schema_input_type=list[Text] | Text)]


class Threshold(Section):
    """One threshold for each value of a slice, or each class. A plain number has `by` empty."""

    by: str = Field(description="A slice's name, or class.")
    values: dict[Name, FiniteFloat] = Field(min_length=1)

    @classmethod
    def plain(cls, value: float) -> Self:
        return cls.model_construct(by="", values={"": value})

    def at(self, member: str) -> float | None:
        return self.values.get(member if self.by else "")


def _as_threshold(value: Any) -> Any:
    if not isinstance(value, str):
        return value
    if not re.fullmatch(r"[-+]?(\d+\.?\d*|\.\d+)([eE]([-+]?\d{1,2}|-\d{3}))?", value.strip()):
        raise ValueError(f"{quoted(value)} is not a number, like 0.5.")
    return Threshold.plain(float(value))


AnyThreshold = Annotated[
    Threshold, BeforeValidator(_as_threshold, json_schema_input_type=float | Threshold)
]


class Input(Section):
    path: Paths = Field(description="A file, a folder, a glob, or a list of them.")
    format: Format | None = Field(default=None, description="By default, from the extension.")
    id: Columns | None = Field(
        default=None, description="The column or columns that name the sample."
    )
    class_: AnyColumn | None = Field(
        default=None, alias="class", description="The column of classes."
    )
    names: dict[Name, Name] | list[Name] | PathText | None = Field(
        default=None, description="Renames the classes: a map, a list (from 0), or a names file."
    )
    repeated: Literal["error", "worst"] = Field(
        default="error", description="With worst, an id may have one row for each defect."
    )
    where: dict[Name, Values] = Field(default={}, description="Keep the rows with these values.")
    encoding: str = Field(default="utf-8", description="Such as gbk, big5 or utf-16.")
    separator: str | None = Field(default=None, description="One character, or whitespace.")
    header: bool = Field(
        default=True, description="If false, the columns are named 1, 2, and so on."
    )
    skip: int = Field(
        default=0, ge=0, le=10**9, description="Lines to pass over at the top, blank ones too."
    )
    sheet: Name | None = Field(
        default=None, description="A workbook's sheet; by default the first."
    )
    box: Annotated[list[AnyColumn], Field(min_length=4, max_length=4)] | None = Field(
        default=None, description="In a table of boxes, the columns of x1, y1, x2, y2."
    )

    @property
    def has_boxes(self) -> bool:
        return self.box is not None or self.format in BOX_FORMATS

    @field_validator("encoding")
    @classmethod
    def _known_encoding(cls, name: str) -> str:
        try:
            "a".encode(name)
        except (LookupError, ValueError):
            raise ValueError(f"unknown encoding {quoted(name)}. Try gbk, big5 or utf-16.") from None
        return codecs.lookup(name).name.removesuffix("-sig")

    @property
    def codec(self) -> str:
        """The encoding for `open`: a UTF-8 file may start with a byte-order mark."""
        return "utf-8-sig" if self.encoding == "utf-8" else self.encoding

    @field_validator("separator")
    @classmethod
    def _one_character(cls, separator: str) -> str:
        separator = "\t" if separator in {"tab", "\\t"} else separator
        if separator != "whitespace" and (len(separator) != 1 or separator in '"\r\n\0'):
            raise ValueError("give one character, tab or whitespace.")
        return separator

    @field_validator("names")
    @classmethod
    def _one_name_each(cls, names: Any) -> Any:
        if isinstance(names, dict) and len(set(map(fold, names))) < len(names):
            raise ValueError("one value is renamed twice (letter case is ignored).")
        return names


class Labels(Input):
    missing: Literal["error", "ignore", "good"] = Field(
        default="error", description="What a sample with no label is."
    )


class Predictions(Input):
    missing: Literal["error", "pass", "reject"] = Field(
        default="error", description="What a sample with no prediction is."
    )
    score: AnyColumn | None = Field(default=None, description="The column of scores.")
    higher_is: Literal["defect", "good"] = Field(
        default="defect", description="What a high score means."
    )
    threshold: AnyThreshold | None = Field(
        default=None, description="Scores from here on are rejected."
    )
    review_threshold: AnyThreshold | None = Field(
        default=None, description="Scores from here to the threshold go to review."
    )
    probabilities: dict[Name, AnyColumn] = Field(
        default={}, description="A map of class to column."
    )

    @property
    def sign(self) -> int:
        """A score times this is a risk: higher is more likely defective."""
        return -1 if self.higher_is == "good" else 1

    @property
    def has_scores(self) -> bool:
        return bool(self.score or self.probabilities or self.format in BOX_FORMATS)

    @property
    def names_defects(self) -> bool:
        """With a threshold, a table's class is read only if the config asks for it."""
        asked = self.class_ or self.probabilities or self.format in BOX_FORMATS
        return bool(asked or not self.threshold or self.threshold.by == "class")

    @model_validator(mode="after")
    def _one_way_to_decide(self) -> Self:
        if self.probabilities and (self.score or self.class_ or self.names or self.sign < 0):
            raise BadKey("can't go with score, class, names or higher_is.", "probabilities")
        columns = [(fold(column.column), column.pattern) for column in self.probabilities.values()]
        if len(set(columns)) < len(columns):
            raise BadKey("two classes have the same column.", "probabilities")
        if not self.has_scores and (self.threshold or self.sign < 0):
            raise BadKey(
                "needs score, the column of scores.", "threshold" if self.threshold else "higher_is"
            )
        if self.review_threshold:
            self._check_band(self.review_threshold)
        return self

    def _check_band(self, review: Threshold) -> None:
        if not self.threshold:
            raise BadKey("needs threshold too.", "review_threshold")
        if review.by and self.threshold.by not in {"", review.by}:
            raise BadKey("must be by the same slice as threshold.", "review_threshold")
        for member in [*review.values, *self.threshold.values]:
            start, end = review.at(member), self.threshold.at(member)
            if start is not None and end is not None and self.sign * start > self.sign * end:
                side = "below" if self.sign > 0 else "above"
                raise BadKey(f"{start} must be {side} the threshold, {end}.", "review_threshold")
