"""Which columns hold the model's answer: a class, a column for each class, or a score."""

import re
from dataclasses import dataclass

from ...common.names import fold
from . import column_each, scores, study
from . import vocabulary as usual
from .draft import Draft
from .tables import SampledColumn, SampledTable, keys_of
from .truth import Truth
from .vocabulary import Lean

# In JSON, the second of a list of classes.
_RUNNER_UP = re.compile(r".*s\.[1-9]\d*")


@dataclass(frozen=True)
class Answers:
    """`columns` are the predictions' own, less the ids and the truth. `both` has the truth too.

    With `is_shared`, the labels and the predictions are one table.
    """

    draft: Draft
    both: SampledTable
    columns: list[SampledColumn]
    truth: Truth
    good: list[str]
    is_shared: bool

    def propose(self) -> list[SampledColumn]:
        """Puts how the model decides, and gives the columns that hold its classes, if any do."""
        draft = self.draft
        if wide := study.trial_columns(draft, self.both):
            return wide
        if draft.has("predictions.probabilities") or draft.has("predictions.defect_columns"):
            return []
        family = column_each.find_family(self.both, self.columns, self.truth, self.good)
        possible = [
            c for c in self.columns if c not in family.values() and self._could_be_answer(c)
        ]
        copies = [column for column in possible if self._is_copy_of_labels(column)]
        candidates = sorted(
            (column for column in possible if column not in copies and self._fits_score(column)),
            key=lambda c: (c.is_coded and not self._holds_classes(c), c.lean, c.is_coded),
        )
        by_class = draft.has("predictions.class") or draft.has("predictions.box")
        if by_class or (candidates and not draft.has("predictions.threshold")):
            return self._choose(candidates)
        if family:
            column_each.put_family(draft, self.both, family, self.truth, self.good)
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
        question = f"{reason}Which column holds the model's class? There are: {keys_of(likely)}."
        key = self.draft.ask("predictions.class", question, self._own.column)
        return [self._own.column(key)] if key else []

    @property
    def _own(self) -> SampledTable:
        return self.both.with_columns(self.columns)

    def _is_sure(self, best: SampledColumn, *others: SampledColumn) -> bool:
        """Whether `best` is surely the answer. It isn't if another is as likely, and differs."""
        for other in others:
            is_same = self.both.repeats(best, other) or self.both.repeats(other, best)
            if (other.lean <= best.lean and not is_same) or self.both.clashes(best, other):
                return False
        if best.lean == Lean.MODEL or not self.is_shared:
            return True
        is_telling = not best.is_coded or best.lean == Lean.RESULT or usual.high_means(best.name)
        return bool(self.truth.column and is_telling) and best.lean < Lean.PERSON

    def _could_be_answer(self, column: SampledColumn) -> bool:
        name = column.name
        is_score = usual.names_score(name) and column.is_coded and not column.is_flag
        is_other = usual.names_other_model(name) or _RUNNER_UP.fullmatch(name) or is_score
        if is_other or not column.may_hold_classes or column.lean == Lean.REFERENCE:
            return False
        if self._holds_classes(column):
            return column.lean < Lean.NEITHER or len(column.counts) > 1 or not column.is_coded
        if usual.names_prediction(name) or (column.is_flag and usual.high_means(name)):
            return True
        if self.is_shared or column.is_setting:
            return column.is_coded and column.lean < Lean.NEITHER
        is_few = column.is_coded and len(column.counts) <= max(2, len(self.truth.counts))
        return bool(column.lean) or is_few

    def _holds_classes(self, column: SampledColumn) -> bool:
        """Whether it mostly holds the labels' classes, or usual verdicts."""
        known = set(map(fold, [*self.truth.counts, *self.good]))
        if column.is_coded:
            return len(column.values - known) <= len(column.values) // 4
        said = [n for v, n in column.counts.items() if fold(v) in known or usual.is_verdict_word(v)]
        return 2 * sum(said) >= column.filled

    def _is_copy_of_labels(self, column: SampledColumn) -> bool:
        """Whether it repeats the labels, and can't be taken for a perfect model's answer.

        It can if it is named as the model's, unless the labels are folders: the model may have
        sorted those itself.
        """
        label = self.truth.column
        may_be_perfect = column.lean == Lean.MODEL and label and isinstance(label.key, str)
        return self._repeats_truth(column) and not may_be_perfect

    def _fits_score(self, column: SampledColumn) -> bool:
        """Whether a column that isn't named as the model's can be its answer, beside a score.

        A score must decide it. That rules out a column of right or wrong, and older labels.
        """
        found = scores.candidates(self.columns)
        if column.lean == Lean.MODEL or not found:
            return True
        is_nameless = column.lean >= Lean.NEITHER and not usual.high_means(column.name)
        if column.is_coded and self.is_shared and is_nameless:
            return False
        has_confidence = not all(scores.is_defect_score(s, len(column.counts)) for s in found)
        return has_confidence or any(scores.decides(self.both, score, column) for score in found)

    def _repeats_truth(self, column: SampledColumn) -> bool:
        """Whether it is the labels again: coded, in more detail, or as good against defective."""
        if not (label := self.truth.column):
            return False
        good = set(map(fold, self.good))
        verdicts = {(value, truth in good) for value, truth in self.both.pairs(column, label)}
        tells_verdict = len(dict(verdicts)) == len(verdicts)
        return self.both.repeats(column, label) or (
            tells_verdict and self.both.repeats(label, column)
        )
