"""The queries that match the inputs' rows by id, and then decide each row.

An id with several rows in two inputs gets every pairing of them. The roll-up undoes that.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from ..common.names import BLANK
from ..config import Config
from ..engine import Relation, sql
from ..inputs.loading import Inputs
from ..inputs.weight import Weight
from . import trials
from .codebook import Codebook
from .codes import GOOD
from .coding import CodedInput
from .decision import Model, SliceColumn
from .id_checksums import id_checksum
from .sides import Side, side_of
from .units import Units

# The column `found` adds up the bits of the roles that have a row for the sample.
BITS = {"labels": 1, "predictions": 2, "baseline": 4, "inspected": 8, "attributes": 16}


@dataclass(frozen=True)
class Join:
    config: Config
    inputs: Inputs
    codebook: Codebook
    models: Mapping[str, Model]
    units: Units

    def coded(self, role: str, more: Sequence[str] = ()) -> Relation:
        """A role's rows, as `CodedInput.rows` gives them."""
        return self._coded_input(role).rows(more)

    @cached_property
    def sides(self) -> dict[str, Side]:
        coded = {role: self._coded_input(role) for role in self.inputs.roles}
        sides = {role: side_of(own) for role, own in coded.items()}
        if study := self.config.study:
            sides |= trials.study_sides(study, coded.get("labels"), coded["predictions"])
        return sides

    def trial_columns(self, joined: Relation) -> Mapping[str, SliceColumn]:
        study = self.config.study
        return (
            trials.trial_columns(study, self._coded_input("predictions"), joined) if study else {}
        )

    @property
    def has_one_row_each(self) -> bool:
        """Whether each id has one joined row."""
        return all(side.has_one_row_each for side in self.sides.values())

    @property
    def weight(self) -> Weight:
        return self.inputs.leading.needs.weight

    @property
    def count_of_samples(self) -> str:
        """SQL that counts the samples in some joined rows."""
        return "count(DISTINCT id)" if self.config.has_repeats else self.weight.total()

    def matched(self) -> Relation:
        """A row for each id, or for each pairing of its rows. No threshold has been applied yet.

        It has `any_id`, `found`, `label`, the extras, and each model's `code`, `defect_score` and
        `passed_as` with the model's role in front.
        """
        roles = [role for role in BITS if role in self.sides]
        listing_samples = [role for role in roles if role != "attributes"]
        source = f"{self.sides['labels'].rows} AS labels"
        for index, role in enumerate(listing_samples[1:], 1):
            earlier = sql.first([f"{other}.id" for other in listing_samples[:index]])
            source += f" FULL JOIN {self.sides[role].rows} AS {role} ON {role}.id = {earlier}"

        any_id = sql.first([f"{role}.id" for role in listing_samples])
        columns = {"any_id": any_id} | {name: f"labels.{name}" for name in self.weight.columns}
        for name, having in self._sources_of_extras.items():
            values = [f"{role}.{name}" for role in having]
            columns[name] = sql.first([*values, *self._value_outside_the_log(name)])
        if attributes := self.sides.get("attributes"):
            link = columns.get("link", any_id)
            source += f" LEFT JOIN {attributes.rows} AS attributes ON attributes.id = {link}"
        logs_only_defects = self.config.labels.missing == "good"
        columns["label"] = f"coalesce(labels.code, {GOOD})" if logs_only_defects else "labels.code"
        for role, side in self.sides.items():
            columns |= {name: f"{role}.{name}" for name in side.columns}
        for role in self.models:
            for name in ("code", "defect_score", "passed_as"):
                columns[f"{role}_{name}"] = f"{role}.{name}"
        bits = [f"CASE WHEN {self._lacks(r, any_id)} THEN 0 ELSE {BITS[r]} END" for r in roles]
        columns["found"] = f"CAST({' + '.join(bits)} AS TINYINT)"
        return f"(SELECT {sql.named(columns)} FROM {source})"

    def decided(self, matched: Relation) -> str:
        """A query that applies each model's thresholds to the `matched` rows.

        It has `id`, `id_checksum`, `found`, `label`, `on_threshold`, the extras, and each model's
        columns.
        """
        slices = [extra for extra in self.inputs.extras if not extra.is_key]
        unchanged = ["found", "label", *self.weight.columns]
        unchanged += [name for extra in slices for name in (extra.name, extra.is_over_0) if name]
        unchanged += [name for side in self.sides.values() for name in side.columns]
        columns = {name: name for name in unchanged} | self.units.joined_columns()
        for model in self.models.values():
            columns |= self._columns_of(model)
        columns["on_threshold"] = self.models["predictions"].on_a_threshold("predictions_")
        # Ids are most of the table's size. Unless rows are rolled up, only a mistake needs its id.
        only_of_mistakes = "CASE WHEN label <> prediction THEN any_id END"
        selected = {name: name for name in columns} | self._first_periods()
        return f"""
            SELECT {only_of_mistakes if self.has_one_row_each else "any_id"} AS id,
                {id_checksum("any_id")} AS id_checksum, {sql.named(selected)}
            FROM (SELECT any_id, {sql.named(columns)} FROM {matched} AS a) AS b"""

    def _first_periods(self) -> dict[str, str]:
        """A part with several rows belongs to the period of its first one, and so counts once."""
        part = self.units.key or ("any_id" if self.config.has_repeats else None)
        slices = self.models["predictions"].slices
        columns = [slices[name].name for name in self.config.slices_of_time if part]
        return {column: f"min({column}) OVER (PARTITION BY {part})" for column in columns}

    def _columns_of(self, model: Model) -> dict[str, str]:
        """The model's decision and its defect score, also for a sample that it has no row for."""
        role = model.role
        absent_code, absent_score = model.when_absent()
        if model.keys.is_mask and model.keys.missing == "ignore":
            absent_code = f"CASE WHEN found & {BITS[role]} > 0 THEN {absent_code} END"
        is_ignored = "label IS NULL" if self.config.labels.missing == "ignore" else "FALSE"
        decision = model.decision(f"{role}_", is_ignored)
        code = f"CASE WHEN {role}_code IS NULL THEN {absent_code} ELSE {decision} END"
        columns = {model.code: f"CAST({code} AS SMALLINT)"}
        if model.is_scored:
            columns[model.defect_score] = f"coalesce({role}_defect_score, {absent_score})"
        return columns

    def _coded_input(self, role: str) -> CodedInput:
        loaded = self.inputs.roles[role]
        shared = [name for name, having in self._sources_of_extras.items() if role in having]
        own = [extra.name for extra in loaded.needs.extras]
        return CodedInput(loaded, self.codebook, self.models.get(role), [*shared, *own])

    @cached_property
    def _sources_of_extras(self) -> dict[str, list[str]]:
        """For each column of a slice, a unit or a link, the roles that it is read from."""
        return {
            name: self.inputs.column_sources[extra.name]
            for extra in self.inputs.extras
            for name in (extra.name, extra.is_over_0)
            if name
        }

    def _lacks(self, role: str, sample: str) -> str:
        """SQL that is true if a role lacks the sample. A model's blank mask is an answer with no row."""
        detections, model = self.inputs.detections, self.models.get(role)
        if not (detections and model and model.keys.is_mask):
            return f"{role}.id IS NULL"
        absent = detections.engine.stage({"id": "VARCHAR"}, zip(detections.without_file(role)))
        return f"{sample} IN (SELECT id FROM {absent})"

    def _value_outside_the_log(self, name: str) -> list[str]:
        """A sample that is not in a log of defects has no size. So its bin is the blank one."""
        is_only_in_the_log = self.config.labels.missing == "good" and self._sources_of_extras[
            name
        ] == ["labels"]
        return [
            str(column.slice_values.names.index(BLANK))
            for column in self.models["predictions"].slices.values()
            if column.name == name and column.has_bins and is_only_in_the_log
        ]
