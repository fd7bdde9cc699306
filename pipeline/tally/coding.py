"""One input's rows, with a code in place of each class and each value of a slice."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from ..engine import Relation, sql
from ..inputs.loaded import Loaded
from .codebook import Codebook
from .codes import GOOD, NO_SCORE, REJECT, is_good
from .decision import Model


@dataclass(frozen=True)
class CodedInput:
    """`extras` are its columns besides the id and the answer, such as slices. Labels have no `model`."""

    loaded: Loaded
    codebook: Codebook
    model: Model | None
    extras: Sequence[str]

    def rows(self, more: Sequence[str] = ()) -> Relation:
        """Has `id`, the class as `code`, `defect_score`, `passed_as`, the extras and `more` columns.

        `passed_as` is the code of the good class that the row gets if a threshold accepts it.
        """
        loaded, code, joins = self.loaded, str(REJECT), ""
        if loaded.has("class"):
            code, joins = _look_up("class", self.codebook.codes[loaded.role])
        columns = {
            "id": "id",
            "code": f"CAST({code} AS SMALLINT)",
            "defect_score": self._defect_score(code),
            "passed_as": f"{GOOD} - good_index" if loaded.has("good_index") else str(GOOD),
        }
        for name in [*self.extras, *loaded.needs.weight.columns, *more]:
            columns[name] = name
            if slice_values := self.codebook.slice_values.get(name):
                place, join = _look_up(name, slice_values.codes)
                columns[name] = f"CAST({place} AS SMALLINT)"
                joins += join
        return f"(SELECT {sql.named(columns)} FROM {loaded.answers} AS a{joins})"

    def _defect_score(self, code: str) -> str:
        score = "CAST(NULL AS DOUBLE)"
        if self.model and self.loaded.has("score"):
            score = f"{self.model.keys.sign} * score"
        if self.model and self.model.keys.has_boxes:
            # A box around a good class is no sign of a defect, however high its score is.
            return f"CASE WHEN {is_good(code)} THEN {NO_SCORE} ELSE {score} END"
        return score


def _look_up(column: str, codes: Mapping[str, int]) -> tuple[str, str]:
    by_spelling = {sql.text(spelling): code for spelling, code in codes.items()}
    return sql.lookup(f"{column}_codes", column, by_spelling)
