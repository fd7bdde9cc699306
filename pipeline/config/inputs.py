"""The keys of `labels`, `predictions`, `baseline` and `attributes`."""

import codecs
import math
import re
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, FiniteFloat, field_validator, model_validator

from ..common.errors import choices, fault, quoted
from ..common.formats import FORMATS
from ..common.language import tr, tr_later
from ..common.names import fold
from .class_columns import ClassColumns
from .columns import AnyColumn, Column, Columns, NamedColumns, refuse_doubled
from .retests import Keep, Repeated
from .sizes import DefectSize, Sizes
from .values import (
    NUMBER,
    BadKey,
    ConfigSection,
    FreeText,
    Name,
    Names,
    PathList,
    PathText,
    as_list,
    repeats_a_name,
)

Paths = Annotated[PathList, Field(min_length=1)]
WhereValues = Annotated[
    list[FreeText], BeforeValidator(as_list, json_schema_input_type=list[FreeText] | FreeText)
]

# No sheet can have this name, because spreadsheets don't allow it.
ALL_SHEETS = "*"
# Under these names, Windows saves more characters than the standard has. So a wider codec is used.
_WIDER_ENCODINGS = {"big5": "cp950", "gbk": "gb18030", "gb2312": "gb18030"}
_BLANK_NEEDS_CLASSES = tr_later(
    "This key is only for a table in which class or defect_columns gives the verdict. It can't be "
    "used with defect_type, a threshold, probabilities, boxes or masks. Remove it."
)


class Threshold(ConfigSection):
    """A threshold for each value of a slice, or for each class."""

    by: str = Field(description="A slice's name, or class.")
    values: dict[Name, FiniteFloat] = Field(min_length=1)

    @field_validator("values")
    @classmethod
    def _refuse_repeated_values(cls, values: dict[str, float]) -> dict[str, float]:
        if repeats_a_name(values):
            raise ValueError(
                tr(
                    "One value is given twice. Names that differ only in letter case count as the "
                    "same. Keep only one of the two."
                )
            )
        return values

    @classmethod
    def plain(cls, value: float) -> Self:
        """Makes one threshold for all samples. It has an empty `by`, and one value under the empty name."""
        return cls.model_construct(by="", values={"": value})

    @property
    def is_open(self) -> bool:
        """Tells whether it only stands in for a threshold that tuning has still to choose."""
        return any(map(math.isinf, self.values.values()))

    def at(self, name_of_value: str) -> float | None:
        """Gives the threshold for a slice's value or a class, or None if the config has none for it."""
        wanted = fold(name_of_value) if self.by else ""
        return next((value for name, value in self.values.items() if fold(name) == wanted), None)


def _as_threshold(value: Any) -> Any:
    if not isinstance(value, str):
        return value
    if not re.fullmatch(NUMBER, value.strip()):
        raise ValueError(
            tr(
                "The value {value} is not a number. Write a plain number, such as 0.5.",
                value=quoted(value),
            )
        )
    return Threshold.plain(float(value))


AnyThreshold = Annotated[
    Threshold, BeforeValidator(_as_threshold, json_schema_input_type=float | Threshold)
]


class Reading(ConfigSection):
    """Where a table is, and how to read it."""

    path: Paths = Field(description="A file, a folder, a glob, or a list of them.")
    format: str | None = Field(
        default=None,
        description="By default, from the extension.",
        json_schema_extra={"enum": [*FORMATS, None]},
    )
    id: Columns | None = Field(
        default=None, description="The column or columns that name the sample."
    )
    where: dict[Name, WhereValues] = Field(
        default={}, description='Keep the rows with these values; "*" is any but a blank.'
    )
    encoding: str = Field(default="utf-8", description="Such as gbk, big5 or utf-16.")
    separator: str | None = Field(default=None, description="One character, or whitespace.")
    header: bool = Field(
        default=True, description="If false, the columns are named 1, 2, and so on."
    )
    skip: int = Field(
        default=0, ge=0, le=10**9, description="Lines to skip at the top, blank ones too."
    )
    skip_last: int = Field(
        default=0,
        ge=0,
        le=1000,
        description="Rows to skip at the bottom, such as totals. Empty rows don't count.",
    )
    sheet: Names = Field(
        default=[],
        description='A sheet, a list of sheets, or "*" for all visible sheets. By default the first.',
    )
    records: Name | None = Field(
        default=None, description="The dotted key of the table in a JSON document."
    )

    @field_validator("format")
    @classmethod
    def _known_format(cls, name: str) -> str:
        if name not in FORMATS:
            raise ValueError(
                tr(
                    "{name} is an unknown format. {choices}",
                    name=quoted(name),
                    choices=choices(name, FORMATS),
                )
            )
        return name

    @field_validator("encoding")
    @classmethod
    def _known_encoding(cls, name: str) -> str:
        try:
            "a".encode(name)
        except (LookupError, ValueError):
            raise ValueError(
                tr("{name} is an unknown encoding. Try gbk, big5 or utf-16.", name=quoted(name))
            ) from None
        codec = codecs.lookup(name).name.removesuffix("-sig")
        return _WIDER_ENCODINGS.get(codec, codec)

    @property
    def id_columns(self) -> list[Column]:
        return self.id or [Column(column="id")]

    def places_that_differ_from(self, other: "Reading") -> list[int]:
        """Gives the places in `where` of the columns in which no row can suit both inputs."""
        theirs = {fold(heading): values for heading, values in other.where.items()}
        return [
            place
            for place, (heading, ours) in enumerate(self.where.items())
            if (values := theirs.get(fold(heading))) is not None
            and "*" not in ours + values
            and set(map(fold, ours)).isdisjoint(map(fold, values))
        ]

    @property
    def has_several_sheets(self) -> bool:
        return ALL_SHEETS in self.sheet or len(self.sheet) > 1

    @property
    def codec(self) -> str:
        """Gives the encoding for `open`, which skips a byte-order mark at the start of a UTF-8 file."""
        return "utf-8-sig" if self.encoding == "utf-8" else self.encoding

    @field_validator("separator")
    @classmethod
    def _one_character(cls, separator: str) -> str:
        separator = "\t" if separator in {"tab", "\\t"} else separator
        if separator != "whitespace" and (len(separator) != 1 or separator in '"\r\n\0'):
            raise ValueError(
                tr(
                    "This can't be a separator. Give one character, or the word tab, or the word "
                    "whitespace."
                )
            )
        return separator


class Attributes(Reading):
    by: AnyColumn | None = Field(
        default=None, description="The samples' column that id is matched to; by default their id."
    )

    @model_validator(mode="after")
    def _require_a_table(self) -> Self:
        if self.format and FORMATS[self.format].holds != "table":
            raise BadKey(
                tr(
                    "The attributes must be a table, and the format {format} is not a table. Use "
                    "a format such as csv or excel.",
                    format=self.format,
                ),
                "format",
            )
        if self.by and len(self.id_columns) > 1:
            raise BadKey(
                tr(
                    "attributes.by names one column, so this id must be one column too. Give only one column here."
                ),
                "id",
            )
        return self


class Input(Reading):
    class_: ClassColumns | None = Field(
        default=None,
        alias="class",
        description="The column of classes, or a measurement with its limits. Of several, the worst counts.",
    )
    defect_type: AnyColumn | None = Field(
        default=None, description="A second column that names the defect, where class isn't good."
    )
    defect_columns: NamedColumns = Field(
        default={}, description="In place of class: a column for each defect."
    )
    names: dict[Name, Name] | list[Name] | PathText | None = Field(
        default=None, description="Renames the classes: a map, a list (from 0), or a names file."
    )
    blank: Literal["error", "good"] = Field(
        default="error", description="With good, only the defects are written in the cells."
    )
    repeated: Repeated = Field(
        default="error",
        description="With worst, an id may have a row for each defect. With keep, one for each test.",
    )
    box: Annotated[list[AnyColumn], Field(min_length=4, max_length=4)] | None = Field(
        default=None, description="In a table of boxes, the columns of x1, y1, x2, y2."
    )
    min_area: Sizes = Field(default={}, description="Smaller boxes or regions don't count.")
    min_length: Sizes = Field(default={}, description="Shorter boxes or regions don't count.")

    @property
    def is_annotation(self) -> bool:
        """Tells whether the format holds boxes or masks, and so has no columns."""
        return self.format is not None and FORMATS[self.format].is_annotation

    @property
    def is_mask(self) -> bool:
        return self.format is not None and FORMATS[self.format].holds == "masks"

    @property
    def has_boxes(self) -> bool:
        """Tells whether the input marks where its defects are. A mask's regions count as boxes."""
        return self.box is not None or self.is_annotation

    @property
    def minimum_sizes(self) -> dict[str, dict[str, DefectSize]]:
        """Gives `min_area` and `min_length` by their keys, if they are set."""
        both = {"min_area": self.min_area, "min_length": self.min_length}
        return {key: sizes for key, sizes in both.items() if sizes}

    @property
    def has_repeats(self) -> bool:
        """Tells whether a sample may have several rows after it has been read."""
        return self.repeated == "worst" or bool(self.defect_columns) or len(self.class_ or ()) > 1

    @property
    def retests(self) -> Keep | None:
        """Gives the choice among a part's tests, if an id may have a row for each test."""
        return self.repeated if isinstance(self.repeated, Keep) else None

    @field_validator("names")
    @classmethod
    def _refuse_repeated_renames(cls, names: Any) -> Any:
        if isinstance(names, dict) and repeats_a_name(names):
            raise ValueError(
                tr(
                    "One value is renamed twice. Names that differ only in letter case count as "
                    "the same. Keep only one of the two."
                )
            )
        return names

    @model_validator(mode="after")
    def _one_source_of_classes(self) -> Self:
        if self.defect_columns and (self.class_ or self.names or self.has_boxes):
            summary = tr(
                "This key can't be used together with class, names or boxes, because each "
                "defect column already gives its class."
            )
            raise _conflict_with_defect_columns(summary)
        if self.defect_type and (self.defect_columns or self.has_boxes):
            raise BadKey(
                tr(
                    "This key can't be used together with defect_columns, boxes or masks, because "
                    "they name their own defects. Remove defect_type."
                ),
                "defect_type",
            )
        classes = self.class_ or []
        is_one_word = len(classes) < 2 and not any(column.is_measured for column in classes)
        if not is_one_word and (self.defect_type or self.has_boxes):
            raise BadKey(
                tr(
                    "This key names several columns, or has a min or a max. That doesn't work "
                    "together with defect_type, boxes or masks. Set this key to the name of one "
                    "column."
                ),
                "class",
            )
        if self.blank == "good" and (self.defect_type or self.has_boxes):
            raise BadKey(tr(_BLANK_NEEDS_CLASSES), "blank")
        refuse_doubled(classes, "class")
        refuse_doubled(list(self.defect_columns.values()), "defect_columns")
        if self.is_mask and self.class_ and self.names and not isinstance(self.names, dict):
            raise BadKey(
                tr(
                    "This key must be a map from pixel values to names, as in {255: defect}. It "
                    "can't be a list of classes here, because the classes already come from the "
                    "folder names."
                ),
                "names",
            )
        for key, sizes in self.minimum_sizes.items():
            if not self.has_boxes:
                raise BadKey(
                    tr(
                        "This key is only for boxes and masks. To group the samples by a column of "
                        "sizes, use a slice with bins."
                    ),
                    key,
                )
            wrong = "mm" if key == "min_area" else "mm2"
            if any(size.unit == wrong for size in sizes.values()):
                raise BadKey(
                    tr("This size has the wrong unit. An area is in mm2, and a length is in mm."),
                    key,
                )
        return self


class Labels(Input):
    missing: Literal["error", "ignore", "good", "estimate"] = Field(
        default="error", description="What a sample with no label is."
    )
    independent: bool = Field(
        default=False,
        description="States that this model's verdict didn't choose what was labelled.",
    )
    strata: Names = Field(
        default=[], description="With estimate: the slices whose values audit different shares."
    )
    threshold: FiniteFloat | None = Field(
        default=None, description="For masks with noise: pixels from here on are defective."
    )
    count: AnyColumn | None = Field(
        default=None, description="The column that says how many parts each row stands for."
    )
    rows: Literal["labels", "predictions"] | None = Field(
        default=None, description="For format: matrix, which classes run down the side."
    )

    @property
    def count_column(self) -> Column | None:
        """Gives the column of counts, if there is one. A matrix is read as a table that has one."""
        return Column(column="count") if self.format == "matrix" else self.count

    @model_validator(mode="after")
    def _refuse_conflicting_keys(self) -> Self:
        if self.missing == "estimate" and self.independent:
            summary = tr("This key can't be used together with missing: estimate.")
            fixes = [
                tr(
                    "If the model's verdict decided which samples were labelled, remove "
                    "independent."
                ),
                tr("If the model's verdict did not decide that, remove missing: estimate."),
            ]
            raise BadKey(fault(summary, [], fixes), "independent")
        if self.blank == "good" and self.missing != "error":
            summary = tr("This key can't be used together with labels.missing.")
            fixes = [
                tr("If the labels have a row for every sample, remove labels.missing."),
                tr("If some samples have no row in the labels, remove this key."),
            ]
            raise BadKey(fault(summary, [], fixes), "blank")
        if self.format == "yolo_cls":
            raise BadKey(
                tr(
                    "The format yolo_cls holds a model's answers, so it can't be the labels. Give "
                    "the true classes in another format."
                ),
                "format",
            )
        if self.strata and self.missing != "estimate":
            raise BadKey(
                tr("This key needs missing: estimate. Add that, or remove strata."), "strata"
            )
        if self.threshold is not None and not self.is_mask:
            raise BadKey(
                tr(
                    "On the labels, a threshold is only for format: mask. To set the model's "
                    "threshold, move this key under predictions."
                ),
                "threshold",
            )
        return self


class Predictions(Input):
    missing: Literal["error", "pass", "reject", "ignore"] = Field(
        default="error", description="What a sample with no prediction is."
    )
    score: AnyColumn | None = Field(default=None, description="The column of scores.")
    higher_is: Literal["defect", "good"] = Field(
        default="defect", description="What a high score means."
    )
    threshold: AnyThreshold | None = Field(
        default=None, description="Scores from here on are rejected."
    )
    at_threshold: Literal["reject", "pass"] = Field(
        default="reject", description="With pass, a score must be beyond a threshold."
    )
    review_threshold: AnyThreshold | None = Field(
        default=None, description="Scores from here to the threshold go to review."
    )
    probabilities: dict[Name, AnyColumn] = Field(
        default={}, description="A map of class to column."
    )

    match_by: Literal["id", "name"] | None = Field(
        default=None, description="What a COCO result's image_id is."
    )

    @property
    def sign(self) -> int:
        """Gives 1 or -1. A score times this is a defect score, for which higher means more defective."""
        return -1 if self.higher_is == "good" else 1

    @property
    def thresholds(self) -> dict[str, Threshold]:
        """Gives `threshold` and `review_threshold` by their keys, if they are set."""
        both = {"threshold": self.threshold, "review_threshold": self.review_threshold}
        return {key: given for key, given in both.items() if given}

    @property
    def absent(self) -> Literal["error", "pass", "reject", "ignore"]:
        """Says how a sample with no row counts. That is usually the key `missing`.

        A blank mask gives no row, and means that the model accepted the image. For masks, `missing`
        is only about an image with no file.
        """
        return "pass" if self.is_mask else self.missing

    @property
    def has_scores(self) -> bool:
        """Tells whether the model gives a score for each sample or box."""
        if self.is_mask or self.defect_columns:
            return self.threshold is not None
        return bool(self.score or self.probabilities or self.is_annotation)

    @property
    def heat_map_slice(self) -> str:
        """The slice that a heat map's thresholds go by. It is empty for any other model."""
        slices = (threshold.by for threshold in self.thresholds.values() if self.is_mask)
        return next(filter(None, slices), "")

    @property
    def names_defects(self) -> bool:
        """Tells whether the model says which defect it found, and not only that it rejects.

        Beside a threshold, a table's column of classes is read only if the config asks for it.
        """
        if self.is_mask:
            return bool(self.names)
        asked = self.class_ or self.probabilities or self.defect_columns or self.is_annotation
        return bool(asked or not self.threshold or self.threshold.by == "class")

    @model_validator(mode="after")
    def _one_way_to_decide(self) -> Self:
        if self.probabilities and (self.score or self.class_ or self.names or self.sign < 0):
            summary = tr(
                "This key can't be used together with score, class, names or higher_is, "
                "because the probabilities already give the class and the score."
            )
            fixes = [
                tr("If the file has a probability for each class, remove those other keys."),
                tr(
                    "If the file has only one score or one class for each sample, remove "
                    "probabilities."
                ),
            ]
            raise BadKey(fault(summary, [], fixes), "probabilities")
        if self.defect_columns and (self.score or self.probabilities):
            summary = tr(
                "This key can't be used together with score or probabilities, because the "
                "defect columns already hold the model's answers."
            )
            raise _conflict_with_defect_columns(summary)
        if self.defect_type and (self.probabilities or (self.threshold and not self.class_)):
            summary = tr("This key needs a column of verdicts too.")
            fixes = [
                tr(
                    "If the file has a column with words such as OK and NG, name that column "
                    "under `class`."
                ),
                tr(
                    "If a threshold gives the verdict, remove `defect_type`, and name the "
                    "column of defect names under `class`."
                ),
            ]
            raise BadKey(fault(summary, [], fixes), "defect_type")
        if self.blank == "good" and (self.threshold or self.probabilities):
            raise BadKey(tr(_BLANK_NEEDS_CLASSES), "blank")
        refuse_doubled(list(self.probabilities.values()), "probabilities")
        if self.is_mask and self.class_:
            raise BadKey(
                tr(
                    "For masks, this key would take the model's class from the folder name. But "
                    "the folder name is the true class, not the model's answer. Remove this key."
                ),
                "class",
            )
        if self.is_mask and self.review_threshold and self.minimum_sizes:
            summary = tr(
                "For a heat map, this key can't be used together with min_area or min_length. "
                "With a minimum size, no single score decides the verdict."
            )
            fixes = [
                tr("If the production line ignores small regions, remove review_threshold."),
                tr(
                    "If the production line judges each image by its highest score, remove "
                    "the minimum size."
                ),
            ]
            raise BadKey(fault(summary, [], fixes), "review_threshold")
        if self.is_mask and self.names and self.threshold:
            self._check_threshold_of_colours(self.threshold)
        if self.match_by and self.format != "coco":
            raise BadKey(tr("This key is only for format: coco. Remove it."), "match_by")
        if not self.has_scores and self.threshold and self.threshold.is_open:
            raise BadKey(
                tr(
                    "To tune a threshold, killgate needs the model's scores. Set "
                    "predictions.score to the column of scores."
                )
            )
        if not self.has_scores and (self.threshold or self.sign < 0):
            raise BadKey(
                tr("This key needs score too. Set score to the column of scores."),
                "threshold" if self.threshold else "higher_is",
            )
        if self.review_threshold:
            self._check_review_threshold(self.review_threshold)
        return self

    def _check_threshold_of_colours(self, threshold: Threshold) -> None:
        if threshold.by or self.review_threshold or self.sign < 0 or self.at_threshold == "pass":
            summary = tr(
                "The key `names` is for masks of classes, but this threshold is set as for "
                "heat maps."
            )
            fixes = [
                tr("If the files are heat maps, remove `names`."),
                tr(
                    "If they are masks of classes, the threshold only removes blurred edges. "
                    "Then set threshold to one number, and remove review_threshold, higher_is "
                    "and at_threshold."
                ),
            ]
            raise BadKey(fault(summary, [], fixes), "threshold")

    def _check_review_threshold(self, review: Threshold) -> None:
        if not self.threshold:
            raise BadKey(
                tr("This key needs threshold too. Scores between the two thresholds go to review."),
                "review_threshold",
            )
        if review.by and self.threshold.by not in {"", review.by}:
            raise BadKey(
                tr(
                    "This key must use the same slice as threshold. Set review_threshold.by and "
                    "threshold.by to the same slice."
                ),
                "review_threshold",
            )
        for name_of_value in [*review.values, *self.threshold.values]:
            start, end = review.at(name_of_value), self.threshold.at(name_of_value)
            if start is not None and end is not None and self.sign * start > self.sign * end:
                if self.sign > 0:
                    message = tr(
                        "The review threshold {start} must be below the threshold, {end}. Scores "
                        "between the two go to review.",
                        start=start,
                        end=end,
                    )
                else:
                    message = tr(
                        "The review threshold {start} must be above the threshold, {end}, because a "
                        "higher score means good.",
                        start=start,
                        end=end,
                    )
                raise BadKey(message, "review_threshold")


def _conflict_with_defect_columns(summary: str) -> BadKey:
    fixes = [
        tr("If the file has a column for each defect, remove those other keys."),
        tr("If the file has no such columns, remove defect_columns."),
    ]
    return BadKey(fault(summary, [], fixes), "defect_columns")
