"""The whole config, and the checks that span its sections."""

import re
from fractions import Fraction
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import (
    BeforeValidator,
    Field,
    PlainValidator,
    PrivateAttr,
    field_validator,
    model_validator,
)

from ..analyses.counts.config import check_keys_beside_counts
from ..analyses.detection.config import Detection
from ..analyses.production.config import Production
from ..analyses.study.config import Study
from ..common.errors import fault, quoted
from ..common.language import Language, tr
from ..common.names import fold
from .assumptions import Assumptions
from .columns import Columns
from .document import Document, leaves
from .inputs import Attributes, Input, Labels, Predictions, Reading, Threshold
from .rules import Rule, parse_rules
from .sizes import MmPerPixel
from .slices import Slices, no_such_slice
from .times import TimeZone
from .tuning import Tune
from .values import (
    BadKey,
    ConfigSection,
    FreeText,
    Name,
    Names,
    PathList,
    PathText,
    as_list,
    quantity,
    repeats_a_name,
    required_key,
)

OUTPUT = "reports"
Languages = Annotated[
    list[Language],
    BeforeValidator(as_list, json_schema_input_type=list[Language] | Language),
    Field(min_length=1, max_length=2),
]


def _coverage(text: object) -> Fraction:
    if not 0 < (share := quantity(text).value) <= 1:
        raise ValueError(tr("Give a share over 0 and up to 100%, such as 10%."))
    return share


Coverage = Annotated[Fraction, PlainValidator(_coverage, json_schema_input_type=float | str)]


class ClassLists(ConfigSection):
    good: Names = Field(description="The good classes; [] for a model that only sorts defects.")
    defects: Names | None = Field(default=None, description="All the defects, most severe first.")
    reject: Names = Field(
        default=[], description="What the model writes for a reject with no type."
    )
    review: Names = Field(default=[], description="What the model writes when a person decides.")
    groups: dict[Name, Names] = Field(default={}, description="A map of name to defects.")
    borderline: Names = Field(default=[], description="Labels for which either verdict is fine.")

    @property
    def folded_good(self) -> set[str]:
        """The good classes, in the form in which names are compared."""
        return set(map(fold, self.good))

    @model_validator(mode="after")
    def _one_meaning_each(self) -> Self:
        # A label and a prediction may share a word: NG for both, or unsure for both.
        compatible = [{"defects", "reject"}, {"borderline", "review"}, {"borderline", "reject"}]
        seen: list[tuple[str, str]] = []
        for key in ("good", "defects", "borderline", "reject", "review"):
            for name in getattr(self, key) or []:
                for other in (other for folded, other in seen if folded == fold(name)):
                    if {key, other} not in compatible:
                        raise BadKey(
                            tr(
                                "The class {name} is already in classes.{other}. A class can have only one "
                                "meaning, so list it only once.",
                                name=quoted(name),
                                other=other,
                            ),
                            key,
                        )
                seen.append((fold(name), key))
        return self


class Config(ConfigSection):
    labels: Labels = Field(
        default_factory=lambda: Labels.model_construct(path=[]),
        description="Where the true classes are. Only a study can do without them.",
    )
    predictions: Predictions = Field(description="Where the model's answers are.")
    baseline: Predictions | None = Field(
        default=None, description="The production model's answers."
    )
    classes: ClassLists = Field(description="Which classes are good, and which are defects.")
    inspected: PathText | None = Field(
        default=None, description="All the samples: a folder of images, or a text file of ids."
    )
    attributes: Attributes | None = Field(
        default=None, description="A table with further columns, for slices and unit."
    )
    study: Study | None = Field(default=None, description="Each part was judged several times.")
    slices: Slices = Field(default={}, description="Columns to break the metrics down by.")
    unit: Columns | None = Field(
        default=None, description="The column or columns that group samples into parts."
    )
    production: Production | None = Field(
        default=None, description="Projects the rates to the line."
    )
    detection: Detection | None = Field(
        default=None, description="Fits the share of defects found against their size."
    )
    image_folder: PathText | None = Field(
        default=None, description="The folder that ids are relative to."
    )
    iou: float = Field(default=0.5, gt=0, le=1, description="The overlap at which two boxes match.")
    coverage: Coverage | None = Field(
        default=None, description="In place of iou: the share of a defect that must be covered."
    )
    mm_per_pixel: MmPerPixel | None = Field(default=None, description="For sizes in mm and mm2.")
    timezone: TimeZone | None = Field(
        default=None, description="The plant's time zone, such as Asia/Taipei. By default UTC."
    )
    artifacts: PathList = Field(
        default=[], description="Files or folders that the approval names, such as the model."
    )
    tune: Tune | None = Field(default=None, description="Chooses the threshold on other samples.")
    gates: Annotated[tuple[Rule, ...], PlainValidator(parse_rules, json_schema_input_type=Any)] = (
        Field(default=(), description="Limits on the metrics, in the shape of the results.")
    )
    assume: Assumptions = Field(
        default={}, description="For each suspicion that doesn't apply to this test, the reason."
    )
    output: PathText = Field(default=OUTPUT, description="The folder for the reports.")
    title: FreeText | None = Field(default=None, description="Heads the reports.")
    metadata: dict[str, Any] = Field(
        default={}, description="Anything to show in the reports' head."
    )
    language: Languages = Field(default=["en"], description="One language, or two side by side.")
    engine: Literal["duckdb", "spark"] = Field(
        default="duckdb", description="What does the row work."
    )
    memory_limit: str | None = Field(
        default=None, description="Such as 4GB; the rest spills to disk."
    )

    _document: Document = PrivateAttr()
    _tuning_data: "Config | None" = PrivateAttr(default=None)

    @property
    def document(self) -> Document:
        return self._document

    @property
    def tuning_data(self) -> "Config | None":
        """With a section `tune`, the config by which the tuning data is read."""
        return self._tuning_data

    def with_thresholds(self, threshold: Threshold, review_threshold: Threshold | None) -> Self:
        keys = {"threshold": threshold, "review_threshold": review_threshold}
        return self.model_copy(update={"predictions": self.predictions.model_copy(update=keys)})

    @property
    def models(self) -> dict[str, Predictions]:
        both = {"predictions": self.predictions, "baseline": self.baseline}
        return {role: model for role, model in both.items() if model}

    @property
    def has_labels(self) -> bool:
        """A study may have none. `labels` then has the default of each key, and is no input."""
        return bool(self.labels.path)

    @property
    def inputs(self) -> dict[str, Labels | Predictions]:
        return {"labels": self.labels, **self.models} if self.has_labels else {**self.models}

    @property
    def leading_role(self) -> str:
        """The input that settles the run's classes. That is the labels, if the run has any."""
        return next(iter(self.inputs))

    @property
    def tables(self) -> dict[str, Reading]:
        return {**self.inputs, **({"attributes": self.attributes} if self.attributes else {})}

    @property
    def is_gated(self) -> bool:
        return any(rule.blocking for rule in self.gates)

    @property
    def slices_of_time(self) -> list[str]:
        return [name for name, keys in self.slices.items() if keys.every]

    @property
    def unit_name(self) -> str:
        """The unit's columns, as the reports name them."""
        return " + ".join(column.column for column in self.unit or [])

    @property
    def has_boxes(self) -> bool:
        return self.labels.has_boxes and self.predictions.has_boxes

    @property
    def has_repeats(self) -> bool:
        return any(source.has_repeats for source in self.inputs.values())

    @property
    def has_retests(self) -> bool:
        return any(source.retests for source in self.inputs.values())

    @property
    def reads_times(self) -> bool:
        """Tells whether some column may be read as times."""
        return self.has_retests or bool(self.slices_of_time)

    @property
    def reads_boxes(self) -> bool:
        return any(source.has_boxes for source in self.inputs.values())

    @property
    def pictures(self) -> Path | None:
        """The folder that ids are relative to."""
        if self.image_folder:
            return Path(self.image_folder)
        inputs = [s.path[0] for s in self.inputs.values() if s.format in {None, "folder"}]
        folders = map(Path, filter(None, [self.inspected, *inputs]))
        return next(filter(Path.is_dir, folders), None)

    def has_review(self, model: Predictions) -> bool:
        return bool(self.classes.review or model.review_threshold)

    @field_validator("labels", "predictions", "baseline")
    @classmethod
    def _boxes_list_only_defects(cls, source: Input) -> Input:
        if not source.has_boxes:
            return source
        # A mask's id is its path, and its class may be its folder.
        own = () if source.is_mask else ("id", "class_")
        for key in (*own, "where", "box", "score", "probabilities"):
            if source.is_annotation and key in source.model_fields_set:
                raise BadKey(
                    tr(
                        "The format {format} has no columns, so this key can't be used. Remove it.",
                        format=source.format,
                    ),
                    key.rstrip("_"),
                )
        always = {"missing": "good" if isinstance(source, Labels) else "pass", "repeated": "worst"}
        # A model writes a mask for a good image too.
        if source.is_mask and isinstance(source, Predictions) and source.missing != "reject":
            del always["missing"]
        elif isinstance(source, Predictions) and source.missing == "ignore":
            summary = tr(
                "The value 'ignore' can't be used for boxes. A detector writes nothing when "
                "it accepts an image. So killgate can't tell an accepted image from an image "
                "that the model never saw."
            )
            fixes = [
                tr(
                    "If every image belongs to the test, remove this key, and run the model "
                    "on every image."
                ),
                tr(
                    "If some images don't belong to the test, remove this key. Then remove "
                    "those images from the labels and from inspected."
                ),
            ]
            raise BadKey(fault(summary, [], fixes), "missing")
        for key, value in always.items():
            if key in source.model_fields_set and getattr(source, key) != value:
                given = getattr(source, key)
                raise BadKey(
                    tr("This key can't be {given} for boxes or masks. Remove it.", given=given), key
                )
        return source.model_copy(update=always)

    @field_validator("metadata")
    @classmethod
    def _no_gates_inside(cls, metadata: dict[str, Any]) -> dict[str, Any]:
        for path, _ in leaves(metadata):
            if "gates" in path:
                message = tr(
                    "These gates are inside metadata, where they are never checked. Remove the "
                    "spaces before the word gates in the config."
                )
                raise BadKey(message, *path[: path.index("gates") + 1])
        return metadata

    @field_validator("memory_limit")
    @classmethod
    def _a_size(cls, size: str) -> str:
        if not re.fullmatch(r"\d+(\.\d+)? ?[MGT]i?B", size, re.IGNORECASE):
            raise ValueError(
                tr(
                    "The value {value} is not a size of memory. Write it like 500MB or 4GB.",
                    value=quoted(size),
                )
            )
        return size

    @model_validator(mode="after")
    def _sections_agree(self) -> Self:
        if not (self.has_labels or self.study):
            raise BadKey(required_key("labels"), "labels")
        check_keys_beside_counts(self)
        self._check_samples_are_known()
        for role, model in self.models.items():
            self._check_model(role, model)
        self._check_sizes()
        self._check_sampling()
        return self

    def _check_samples_are_known(self) -> None:
        has_blanks = any(source.blank == "good" for source in self.inputs.values())
        implies_good = has_blanks or self.labels.missing == "good" or self.labels.defect_columns
        if implies_good and not self.classes.good:
            raise BadKey(
                tr(
                    "This key is empty, but the samples with no label count as good, so they "
                    "need a good class. Name that class, as in [OK]."
                ),
                "classes",
                "good",
            )
        has_masks = any(source.is_mask for source in self.inputs.values())
        if self.inspected or (self.labels.format == "coco" and not has_masks):
            return
        only_defects = (
            self.labels.missing in {"good", "estimate"} and self.predictions.missing == "pass"
        )
        if only_defects or self.reads_boxes:
            raise BadKey(
                tr(
                    "This key is required. These inputs list only the defects, so killgate can't "
                    "count the good samples. Give a folder of all the images, or a text file with "
                    "one id on each line."
                ),
                "inspected",
            )

    def _check_model(self, role: str, model: Predictions) -> None:
        good = self.classes.folded_good
        if role == "baseline" and model.missing == "ignore":
            summary = tr(
                "The baseline can't ignore samples, because both models are compared on the same "
                "samples."
            )
            fixes = [
                tr("If the production line accepts a part that gets no answer, write pass."),
                tr("If the production line rejects a part that gets no answer, write reject."),
            ]
            raise BadKey(fault(summary, [], fixes), role, "missing")
        if not good and (model.threshold or model.missing == "pass" or model.defect_columns):
            raise BadKey(
                tr(
                    "This key needs a class. When the model in {role} accepts a sample, killgate "
                    "gives the sample that class. Name the good class, as in [OK].",
                    role=role,
                ),
                "classes",
                "good",
            )
        offered = set(map(fold, model.probabilities))
        if repeats_a_name(model.probabilities):
            raise BadKey(
                tr("One class is given twice. Name each class once."), role, "probabilities"
            )
        if offered and offered <= good and not model.threshold:
            summary = tr(
                "This key names only good classes, so the model could never reject a part."
            )
            fixes = [
                tr("If the model gives a score only for the good class, add a threshold."),
                tr("If the model also gives scores for the defects, add their columns."),
            ]
            raise BadKey(fault(summary, [], fixes), role, "probabilities")
        if offered and good and not offered & good:
            raise BadKey(
                tr(
                    "This key has no column for a good class, so the model could never accept a "
                    "part. Add the column that has the probability of a class in classes.good."
                ),
                role,
                "probabilities",
            )
        if model.threshold and good & set(map(fold, model.defect_columns)):
            raise BadKey(
                tr(
                    "With a threshold, these columns hold defect scores. Remove the column of the "
                    "good class."
                ),
                role,
                "defect_columns",
            )
        if len(model.id_columns) != len(self.inputs[self.leading_role].id_columns):
            raise BadKey(
                tr(
                    "This key must have as many columns as labels.id, so that the samples can be "
                    "matched."
                ),
                role,
                "id",
            )
        valid = [*self.slices, *(["class"] if model.names_defects else [])]
        for key, threshold in model.thresholds.items():
            if threshold.by and threshold.by not in valid:
                message = no_such_slice(threshold.by, valid)
                raise BadKey(message, role, key, "by")

    def _check_sizes(self) -> None:
        if self.coverage and "iou" in self.model_fields_set:
            summary = tr("The keys coverage and iou can't be used together.")
            fixes = [
                tr("If the model's box must have the size of the labelled box, remove coverage."),
                tr("If it is enough that the model covers a part of the defect, remove iou."),
            ]
            raise BadKey(fault(summary, [], fixes), "coverage")
        for role, source in self.inputs.items():
            for key, sizes in source.minimum_sizes.items():
                if not self.mm_per_pixel and any(s.unit for s in sizes.values()):
                    raise BadKey(
                        tr(
                            "A size in mm needs mm_per_pixel. Add that key at the top level of the "
                            "config, or give the size in pixels."
                        ),
                        role,
                        key,
                    )

    def _check_sampling(self) -> None:
        """An estimate and a study each count samples in a way of their own."""
        others = {
            "unit": self.unit,
            "baseline": self.baseline,
            tr("boxes or masks"): self.reads_boxes,
        }
        for name, given in (others | {"study": self.study}).items():
            if given and self.labels.missing == "estimate":
                summary = tr(
                    "The value 'estimate' can't be used together with {other}.", other=name
                )
                fixes = [
                    tr(
                        "If the run needs {other}, have every sample labelled, and remove "
                        "labels.missing.",
                        other=name,
                    ),
                    tr("If the run doesn't need {other}, leave that out.", other=name),
                ]
                raise BadKey(fault(summary, [], fixes), "labels", "missing")
        for name in self.labels.strata:
            if name not in self.slices:
                message = no_such_slice(name, list(self.slices))
                raise BadKey(message, "labels", "strata")
        if not self.study:
            return
        model = self.predictions
        others |= {
            tr("repeated: worst, defect_columns or a list in class"): self.has_repeats,
            "repeated: keep": self.has_retests,
            "predictions.missing": model.missing != "error",
            "predictions.blank": model.blank != "error",
        }
        for name, given in others.items():
            if given:
                summary = tr(
                    "A study can't be used together with {other}. A study needs one decision "
                    "for each trial, and it counts all of those decisions.",
                    other=name,
                )
                fixes = [
                    tr("If this is a gauge study, run it without {other}.", other=name),
                    tr("If this is an ordinary test of a model, remove study."),
                ]
                raise BadKey(fault(summary, [], fixes), "study")
        if self.study.columns and (model.class_ or model.defect_type or model.has_scores):
            raise BadKey(
                tr(
                    "These columns already hold the decisions. Remove class, defect_type and "
                    "score from predictions."
                ),
                "study",
                "columns",
            )
