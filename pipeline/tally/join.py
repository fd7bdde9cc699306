"""The query that joins the inputs by id, and decides each row.

An id with several rows in two inputs gets every pairing of them, which the roll-up undoes.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from ..common.names import BLANK
from ..config import Config, Study
from ..engine import Relation, sql
from ..inputs.loaded import Loaded
from ..inputs.loading import Inputs
from ..inputs.needs import ID_JOINT
from .codebook import Codebook
from .codes import GOOD, REJECT, is_good
from .decision import Model
from .id_checksums import id_checksum

# The column `found` adds up the bits of the roles that have a row for the sample.
BITS = {"labels": 1, "predictions": 2, "baseline": 4, "inspected": 8, "attributes": 16}
_STUDY_COLUMNS = ("appraiser", "trial", "column_number")


@dataclass(frozen=True)
class Join:
    config: Config
    inputs: Inputs
    codebook: Codebook
    models: Mapping[str, Model]

    def coded(self, role: str, more: Sequence[str] = ()) -> Relation:
        """A role's rows: `id`, `code` for the class, `defect_score` for the score, `passed_as` for its good
        class, its extras, and `more` of its columns."""
        loaded, model = self.inputs.roles[role], self.models.get(role)
        code, joins = str(REJECT), ""
        if loaded.has("class"):
            code, joins = _lookup("class", self.codebook.codes[role])
        columns = {
            "id": "id",
            "code": f"CAST({code} AS SMALLINT)",
            "defect_score": "CAST(NULL AS DOUBLE)",
        }
        if model and loaded.has("score"):
            columns["defect_score"] = f"{model.keys.sign} * score"
        if model and model.keys.has_boxes:
            lowest = sql.number(float("-inf"))
            columns["defect_score"] = (
                f"CASE WHEN {is_good(code)} THEN {lowest} ELSE {columns['defect_score']} END"
            )
        columns["passed_as"] = f"{GOOD} - good_index" if loaded.has("good_index") else str(GOOD)
        for name in [*self._extras(loaded), *more]:
            columns[name] = name
            if slice_values := self.codebook.slice_values.get(name):
                place, join = _lookup(name, slice_values.codes)
                columns[name], joins = f"CAST({place} AS SMALLINT)", joins + join
        return f"(SELECT {_named(columns)} FROM {loaded.answers} AS a{joins})"

    def side(self, role: str) -> Relation:
        loaded, study = self.inputs.roles[role], self.config.study
        if study and role == "predictions":
            return self._trial_columns(study)
        source = self.config.inputs.get(role)
        if not (source and source.repeated == "worst") and not (study and role == "labels"):
            return self.coded(role)
        # Only a class's worst row can decide, so an id with 5,000 boxes joins as a few rows.
        keys = ", ".join(["id", "code", "passed_as", *self._extras(loaded)])
        return f"(SELECT {keys}, max(defect_score) AS defect_score FROM {self.coded(role)} AS a GROUP BY {keys})"

    def _trial_columns(self, study: Study) -> Relation:
        """The model's rows in a study, each with the places of its `appraiser` and its `trial`."""
        added, who = (
            {} if study.appraiser else {"appraiser": "0"},
            "appraiser" if study.appraiser else "0",
        )
        if study.columns:
            trials = len(next(iter(study.columns.values())))
            added = {
                "appraiser": f"column_number // {trials}",
                "trial": f"column_number % {trials}",
            }
        elif not study.trial:
            added["trial"] = (
                f"row_number() OVER (PARTITION BY id, {who} ORDER BY file, position) - 1"
            )
        rows = self.coded("predictions", ["file", "position"])
        return f"(SELECT *, {_named(added)} FROM {rows} AS a)" if added else rows

    def query(self) -> str:
        """Has `id`, `id_checksum`, `found`, `label`, `on_threshold`, the extras, and each model's columns."""
        config, slices = self.config, [extra for extra in self.inputs.extras if not extra.is_key]
        extras = [name for extra in slices for name in (extra.name, extra.is_over_0) if name]
        passed_on = ["found", "label", *extras, *self._study_columns()]
        columns = {name: name for name in passed_on} | self._unit_columns()
        unlabelled = "label IS NULL" if config.labels.missing == "ignore" else "FALSE"
        for role, model in self.models.items():
            no_code, no_score = model.when_absent()
            if model.keys.is_mask and model.keys.missing == "ignore":
                no_code = f"CASE WHEN found & {BITS[role]} > 0 THEN {no_code} END"
            decided = model.decision(f"{role}_", unlabelled)
            columns[model.code] = (
                f"CAST(CASE WHEN {role}_code IS NULL THEN {no_code} ELSE {decided} END AS SMALLINT)"
            )
            if model.is_scored:
                columns[model.defect_score] = f"coalesce({role}_defect_score, {no_score})"
        columns["on_threshold"] = self.models["predictions"].on_a_threshold("predictions_")
        # Ids are most of the table's size, and only a mistake's is used again.
        kept = (
            "any_id"
            if config.has_repeats or config.study
            else "CASE WHEN label <> prediction THEN any_id END"
        )
        return f"""SELECT {kept} AS id, {id_checksum("any_id")} AS id_checksum, {", ".join(columns)}
            FROM (SELECT any_id, {_named(columns)} FROM ({self._undecided()}) AS a) AS b"""

    def _unit_columns(self) -> dict[str, str]:
        """A sample whose unit is a placeholder, such as NOREAD, is a unit of its own."""
        parts = [extra.name for extra in self.inputs.extras if extra.key == "unit"]
        if not parts:
            return {}
        is_placeholder = sql.any_of(
            f"{part} IN ({sql.texts(placeholders)})"
            for part in parts
            for role in self.inputs.column_sources[part]
            if (placeholders := self.inputs.roles[role].placeholders(part))
        )
        joint = f" || chr({ord(ID_JOINT)}) || "
        unit = joint.join(parts)
        return {
            "unit": f"CASE WHEN {is_placeholder} THEN {unit}{joint}any_id ELSE {unit} END",
            "is_without_unit": is_placeholder,
        }

    def _undecided(self) -> str:
        roles = [role for role in BITS if role in self.inputs.roles]
        samples = [role for role in roles if role != "attributes"]
        source = f"{self.side('labels')} AS labels"
        for index, role in enumerate(samples[1:], 1):
            earlier = sql.first([f"{other}.id" for other in samples[:index]])
            source += f" FULL JOIN {self.side(role)} AS {role} ON {role}.id = {earlier}"

        columns = {"any_id": sql.first([f"{role}.id" for role in samples])}
        for name, column_sources in self.inputs.column_sources.items():
            columns[name] = sql.first(
                [f"{role}.{name}" for role in column_sources] + self._fallback(name)
            )
        for extra in self.inputs.extras:
            if sign := extra.is_over_0:
                column_sources = self.inputs.column_sources[extra.name]
                columns[sign] = sql.first([f"{role}.{sign}" for role in column_sources])
        if "attributes" in roles:
            link = columns.get("link", columns["any_id"])
            source += (
                f" LEFT JOIN {self.side('attributes')} AS attributes ON attributes.id = {link}"
            )
        good = [str(GOOD)] if self.config.labels.missing == "good" else []
        columns["label"] = sql.first(["labels.code", *good])
        columns |= {name: f"predictions.{name}" for name in self._study_columns()}
        for role in self.models:
            columns |= {
                f"{role}_{name}": f"{role}.{name}" for name in ("code", "defect_score", "passed_as")
            }
        bits = " + ".join(
            f"CASE WHEN {self._lacks(role, columns['any_id'])} THEN 0 ELSE {BITS[role]} END"
            for role in roles
        )
        columns["found"] = f"CAST({bits} AS TINYINT)"
        return f"SELECT {_named(columns)} FROM {source}"

    def _lacks(self, role: str, sample: str) -> str:
        """SQL that is true if a role lacks the sample. A model's blank mask is an answer with no row."""
        detections, model = self.inputs.detections, self.models.get(role)
        if not (detections and model and model.keys.is_mask):
            return f"{role}.id IS NULL"
        absent = detections.engine.stage({"id": "VARCHAR"}, zip(detections.without_file(role)))
        return f"{sample} IN (SELECT id FROM {absent})"

    def _fallback(self, name: str) -> list[str]:
        """A sample that a log of defects lacks has no size, which is blank and no fault."""
        own = next((s for s in self.models["predictions"].slices.values() if s.name == name), None)
        from_a_log = self.config.labels.missing == "good" and self.inputs.column_sources[name] == [
            "labels"
        ]
        return (
            [str(own.slice_values.names.index(BLANK))]
            if own and own.has_bins and from_a_log
            else []
        )

    def _extras(self, loaded: Loaded) -> list[str]:
        signs = [extra.is_over_0 for extra in self.inputs.extras if extra.is_over_0]
        return list(filter(loaded.has, [*self.inputs.column_sources, *signs, *_STUDY_COLUMNS]))

    def _study_columns(self) -> list[str]:
        return ["appraiser", "trial"] if self.config.study else []


def _lookup(column: str, codes: Mapping[str, int]) -> tuple[str, str]:
    return sql.lookup(
        f"{column}_codes", column, {sql.text(value): code for value, code in codes.items()}
    )


def _named(columns: Mapping[str, str]) -> str:
    return ", ".join(f"{value} AS {name}" for name, value in columns.items())
