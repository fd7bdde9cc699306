"""Finds the columns with the model's answer: a class, a column for each class, or a score."""

import re
from dataclasses import dataclass

from ...common.names import fold
from . import column_each, scores, study
from . import vocabulary as usual
from .draft import Draft
from .tables import SampledColumn, SampledTable, keys_of
from .truth import Truth
from .vocabulary import TruthHint

# In JSON, a column like class_ids.1 holds the model's second choice.
_RUNNER_UP = re.compile(r".*s\.[1-9]\d*")


@dataclass(frozen=True)
class AnswerFinder:
    """Chooses among the `columns` of the predictions, which leave out the ids and the truth.

    The table `both` has the truth too. `is_shared` says that the labels and the predictions are one
    table.
    """

    draft: Draft
    both: SampledTable
    columns: list[SampledColumn]
    truth: Truth
    good: list[str]
    is_shared: bool

    def propose(self) -> list[SampledColumn]:
        """Sets the keys that say how the model decides. Gives the columns of its classes, if it has any."""
        draft = self.draft
        if wide := study.trial_columns(draft, self.both):
            return wide
        if draft.has("predictions.probabilities") or draft.has("predictions.defect_columns"):
            return []
        column_by_class = column_each.find_columns_by_class(
            self.both, self.columns, self.truth, self.good
        )
        possible = [
            c
            for c in self.columns
            if c not in column_by_class.values() and self._could_be_answer(c)
        ]
        copies = [column for column in possible if self._is_copy_of_labels(column)]
        candidates = sorted(
            (column for column in possible if column not in copies and self._fits_score(column)),
            key=lambda c: (c.is_coded and not self._holds_classes(c), c.truth_hint, c.is_coded),
        )
        by_class = draft.has("predictions.class") or draft.has("predictions.box")
        if by_class or (candidates and not draft.has("predictions.threshold")):
            return self._choose(candidates)
        if column_by_class:
            column_each.put_columns_by_class(
                draft, self.both, column_by_class, self.truth, self.good
            )
        elif scores.candidates(self.columns) or draft.has("predictions.score"):
            scores.propose_threshold(draft, self.both, self.columns, self.truth.column, self.good)
            if unsure := [column for column in possible if column not in copies]:
                draft.comments["predictions"] = (
                    f"If one of these is the model's own verdict, give it as class, in place of "
                    f"threshold: {keys_of(unsure)}."
                )
        else:
            reason = f"{keys_of(copies)} says just what the labels say. " if copies else ""
            return self._ask(self.columns, reason)
        return []

    def _choose(self, candidates: list[SampledColumn]) -> list[SampledColumn]:
        if candidates and self._is_sure(*candidates):
            comment = "It agrees with every label. Make sure that it is the model's own answer."
            is_perfect = self._repeats_truth(candidates[0])
            self.draft.put("predictions.class", candidates[0].key, comment if is_perfect else "")
        return self._ask(candidates or self.columns)

    def _ask(self, likely: list[SampledColumn], reason: str = "") -> list[SampledColumn]:
        question = (
            f"{reason}Which column holds the model's class? The choices are: {keys_of(likely)}."
        )
        key = self.draft.ask("predictions.class", question, self._own.column)
        return [self._own.column(key)] if key else []

    @property
    def _own(self) -> SampledTable:
        return self.both.with_columns(self.columns)

    def _is_sure(self, best: SampledColumn, *others: SampledColumn) -> bool:
        """Tells whether `best` is surely the answer. It isn't if an equally likely column says something else."""
        for other in others:
            is_same = self.both.repeats(best, other) or self.both.repeats(other, best)
            if (other.truth_hint <= best.truth_hint and not is_same) or self.both.clashes(
                best, other
            ):
                return False
        if best.truth_hint == TruthHint.MODEL or not self.is_shared:
            return True
        is_telling = (
            not best.is_coded
            or best.truth_hint == TruthHint.RESULT
            or usual.meaning_of_high_value(best.name)
        )
        return bool(self.truth.column and is_telling) and best.truth_hint < TruthHint.PERSON

    def _could_be_answer(self, column: SampledColumn) -> bool:
        name = column.name
        is_score = usual.mentions_score(name) and column.is_coded and not column.is_flag
        is_other = usual.mentions_other_model(name) or _RUNNER_UP.fullmatch(name) or is_score
        if is_other or not column.may_hold_classes or column.truth_hint == TruthHint.REFERENCE:
            return False
        if self._holds_classes(column):
            return (
                column.truth_hint < TruthHint.NEITHER
                or len(column.counts) > 1
                or not column.is_coded
            )
        if usual.mentions_prediction(name) or (
            column.is_flag and usual.meaning_of_high_value(name)
        ):
            return True
        if self.is_shared or column.is_setting:
            return column.is_coded and column.truth_hint < TruthHint.NEITHER
        is_few = column.is_coded and len(column.counts) <= max(2, len(self.truth.counts))
        return bool(column.truth_hint) or is_few

    def _holds_classes(self, column: SampledColumn) -> bool:
        """Tells whether a column mostly holds the labels' classes, or usual verdicts such as OK and NG."""
        known = set(map(fold, [*self.truth.counts, *self.good]))
        if column.is_coded:
            return len(column.values - known) <= len(column.values) // 4
        said = [n for v, n in column.counts.items() if fold(v) in known or usual.is_verdict_word(v)]
        return 2 * sum(said) >= column.filled

    def _is_copy_of_labels(self, column: SampledColumn) -> bool:
        """Tells whether a column is only the labels again.

        A column with a name like `prediction` is taken for the answer of a perfect model. But not
        if the labels are folders, because the model may have sorted the images into them.
        """
        label = self.truth.column
        may_be_perfect = (
            column.truth_hint == TruthHint.MODEL and label and isinstance(label.key, str)
        )
        return self._repeats_truth(column) and not may_be_perfect

    def _fits_score(self, column: SampledColumn) -> bool:
        """Tells whether a column can be the model's answer, given the scores beside it.

        Unless its name says that it is the model's, a threshold on a score must explain it. That
        rules out older labels, and a column that says whether the model was right.
        """
        found = scores.candidates(self.columns)
        if column.truth_hint == TruthHint.MODEL or not found:
            return True
        is_nameless = column.truth_hint >= TruthHint.NEITHER and not usual.meaning_of_high_value(
            column.name
        )
        if column.is_coded and self.is_shared and is_nameless:
            return False
        has_confidence = not all(scores.is_defect_score(s, len(column.counts)) for s in found)
        return has_confidence or any(scores.decides(self.both, score, column) for score in found)

    def _repeats_truth(self, column: SampledColumn) -> bool:
        """Tells whether a column agrees with every label: as codes, in more detail, or as good and defective."""
        if not (label := self.truth.column):
            return False
        good = set(map(fold, self.good))
        verdicts = {(value, truth in good) for value, truth in self.both.pairs(column, label)}
        tells_verdict = len(dict(verdicts)) == len(verdicts)
        return self.both.repeats(column, label) or (
            tells_verdict and self.both.repeats(label, column)
        )
