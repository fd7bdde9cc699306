"""Asks where the model's decisions are: in a column of classes, in a score, or in several columns."""

from dataclasses import dataclass, replace

from ..common.language import tr
from ..common.names import fold
from ..inputs.cleaning import as_number
from . import obvious
from .class_columns import ClassColumnQuestions, WrittenClasses
from .interview import Interview, named_columns, needed, only
from .question import Choice
from .tables import InputTable, TableColumn, column_choices
from .thresholds import ask_threshold, ask_thresholds, offer_tuning

_KEYS = tuple(f"predictions.{key}" for key in ("class", "score", "probabilities", "defect_columns"))
_AROUND_A_CLASS = {"p", "prob", "probs", "proba", "probability", "score", "scores", "pred", "class"}


@dataclass(frozen=True)
class DecisionQuestions:
    """`free` are the predictions' columns that have no other role. `both` has the truth beside them."""

    interview: Interview
    table: InputTable
    both: InputTable
    free: list[TableColumn]
    truth: WrittenClasses
    good: list[str]
    is_shared: bool

    def ask(self) -> WrittenClasses:
        ways = {
            "class": self._ask_class,
            "score": self._ask_score,
            "probabilities": self._ask_probabilities,
            "defect_columns": self._ask_defect_columns,
        }
        way = self._given_way() or needed(self._ask_way())
        return ways[way]() if way in ways else self._of_classes.choose(way)

    def ask_about_boxes(self) -> WrittenClasses:
        """A table of boxes has a class for each box, and often a score."""
        key = self.interview.fill(
            "predictions.class",
            "one",
            tr("Which column has the class of each box?"),
            column_choices(self._classes),
            default=self._obvious_class() or only(c.name for c in self._classes if not c.is_coded),
        )
        classes = self.table.column(needed(key))
        scores = [column for column in self._numbers if column is not classes]
        named = [
            c.name for c in scores if obvious.is_score(c.name) or obvious.is_confidence(c.name)
        ]
        text = tr("Which column has the score of each box, if any?")
        if name := self.interview.offer(
            "predictions.score",
            "one",
            text,
            column_choices(scores),
            default=only(named) if named else "",
            importance="normal",
        ):
            ask_threshold(self.interview, self._score(name), may_review=False)
        return WrittenClasses.of(classes)

    @property
    def _of_classes(self) -> ClassColumnQuestions:
        return ClassColumnQuestions(self.interview, "predictions", self.table, self.free)

    def _score(self, key: str) -> TableColumn:
        """Gives the chosen column. If its numbers have a unit, the config gets the pattern that cuts it off."""
        score = self.table.column(key)
        if isinstance(key, str):
            self.interview.replace("predictions.score", score.key)
        return score

    @property
    def _classes(self) -> list[TableColumn]:
        return [column for column in self.free if column.may_hold_classes]

    @property
    def _numbers(self) -> list[TableColumn]:
        return [column for column in self.free if column.number_range]

    @property
    def _shares(self) -> list[TableColumn]:
        return [
            c
            for c in self.free
            if c.number_range and min(c.number_range) >= 0 and max(c.number_range) <= 1
        ]

    @property
    def _defects(self) -> list[str]:
        return [name for name in self.truth.counts if fold(name) not in map(fold, self.good)]

    def _given_way(self) -> str | None:
        has = self.interview.has
        for way in ("probabilities", "defect_columns"):
            if has(f"predictions.{way}"):
                return way
        if has("predictions.threshold", "tune") and not self._columns_by_class(self._defects):
            return "score"
        return (
            "class" if has("predictions.class") else "score" if has("predictions.score") else None
        )

    def _ask_way(self) -> str | None:
        flags_or_numbers = [c for c in self.free if c.is_coded or c.has_marks]
        ways = [
            (
                "class",
                tr("A column with a verdict or a class, such as OK, NG or scratch"),
                sorted(
                    self._of_classes.columns().values(), key=lambda c: (c.distinct < 2, c.distinct)
                ),
            ),
            (
                "score",
                tr("A column with a score, which is compared with a threshold"),
                self._numbers,
            ),
        ]
        if len(self._shares) > 1 and self.truth.column:
            ways.append(
                ("probabilities", tr("A column for each class, with its probability"), self._shares)
            )
        if self.interview.has("labels.count"):
            del ways[1:]
        elif not self.interview.has("study"):
            ways.append(
                (
                    "defect_columns",
                    tr("A column for each defect, with a score or with 1 or 0"),
                    flags_or_numbers,
                )
            )
        choices = [
            Choice(way, label, tuple(dict.fromkeys(column.name for column in columns))[:4])
            for way, label, columns in ways
            if columns
        ]
        answer: str | None = self.interview.ask(
            "decision",
            "one",
            tr("In what form are the decisions that you want to check?"),
            [*choices, *self._of_classes.other_ways()],
            keys=_KEYS,
            default=self._obvious_way() or only(choice.value for choice in choices),
        )
        return answer

    def _obvious_way(self) -> str | None:
        if self._likely_classes() and not self.interview.has("predictions.threshold"):
            return "class"
        if self.truth.column and (found := self._columns_by_class(list(self.truth.counts))):
            return None if self._are_ranked(list(found.values())) else "probabilities"
        if self._columns_by_class(self._defects):
            return "defect_columns"
        if any(
            obvious.is_lower_limit(c.name) or obvious.is_upper_limit(c.name) for c in self._numbers
        ):
            return None
        if fractions := [column for column in self.free if column.has_fractions]:
            return None if self._may_have_codes_too(fractions) else "score"
        return "class" if self._classes else None

    def _may_have_codes_too(self, scores: list[TableColumn]) -> bool:
        """Beside a column of classes, a column such as `prob` is only the confidence in that class."""
        if any(
            obvious.high_means_defect(c.name) or "score" in obvious.words_of(c.name) for c in scores
        ):
            return False
        most = max(len(self.truth.counts), 2)
        codes = (
            c
            for c in self._classes
            if not obvious.is_truth(c.name) and not obvious.is_split(c.name)
        )
        return any(1 < column.distinct <= most for column in codes)

    def _are_ranked(self, names: list[str]) -> bool:
        """prob_0 and prob_1 may be the two highest probabilities, and not those of the classes 0 and 1."""
        cells = [as_number(self.table.column(name).cell) for name in sorted(names)]
        is_numbered = all(name[-1].isdigit() for name in names)
        return is_numbered and not self.table.count(f"{cells[0]} < greatest({', '.join(cells)})")

    def _likely_classes(self) -> list[TableColumn]:
        """Gives the columns that obviously could hold the model's classes."""
        known = set(map(fold, [*self.truth.counts, *self.good]))
        columns = [c for c in self._classes if not obvious.is_score(c.name) or c.is_flag]
        of_a_class = self._columns_by_class(list(self.truth.counts)).values()
        columns = [column for column in columns if column.name not in of_a_class]
        if self.is_shared:
            columns = [c for c in columns if not obvious.is_truth(c.name)]
        else:
            columns = [c for c in columns if not obvious.is_reference(c.name)] or columns
        alike = [c for c in columns if c.values & known or all(map(obvious.is_verdict, c.counts))]
        models = [c for c in columns if obvious.is_model(c.name) and (c in alike or c.is_coded)]
        named = [c for c in alike if obvious.is_answer(c.name) or obvious.is_truth(c.name)]
        telling = [c for c in columns if c.is_flag and obvious.high_means_defect(c.name)]
        return (
            [column for column in models if column in alike]
            or models
            or named
            or [column for column in alike if not column.is_coded]
            or ([] if self.is_shared or self.truth.columns[1:] else telling or alike)
        )

    def _obvious_class(self) -> str | None:
        likely = self._likely_classes()
        if len(likely) != 1:
            return None
        [column], truth = likely, self.truth.column
        is_copy = truth and not self.interview.has("study") and self.both.are_alike(truth, column)
        return None if is_copy and not obvious.is_model(column.name) else column.name

    def _ask_class(self) -> WrittenClasses:
        questions = self._of_classes
        if self.interview.has("predictions.class"):
            found = questions.given()
        else:
            answer = self.interview.ask(
                "predictions.class",
                "one",
                tr("Which column has the decision that you want to check?"),
                [*questions.columns(), *questions.other_ways()],
                default=self._obvious_class(),
            )
            found = questions.choose(needed(answer))
        if not (found.column and found.is_one_column):
            return found
        self._offer_score_beside(found.column)
        is_telling = found.column.is_flag and obvious.high_means_defect(found.column.name)
        return replace(found, one_is_reject=is_telling)

    def _offer_score_beside(self, classes: TableColumn) -> None:
        scores = [column for column in self._numbers if column.has_fractions]
        accepted = self.table.is_one_of(classes, self.good)
        deciding = (
            score.name
            for score in scores
            if obvious.is_score(score.name) and self._separates(score, accepted)
        )
        if self.interview.has("study", "labels.count"):
            return
        if name := self.interview.offer(
            "predictions.score",
            "one",
            tr("Which column has the score behind that decision, if any?"),
            column_choices(scores),
            default=only(deciding) or "",
            hint=tr("The report then shows what other thresholds would do."),
        ):
            self._ask_direction(self._score(name))

    def _separates(self, score: TableColumn, accepted: str) -> bool:
        """Tells whether every reject has a higher score than every accepted part."""
        number = as_number(score.cell)
        test = f"max({number}) FILTER ({accepted}) < min({number}) FILTER (NOT {accepted})"
        return bool(self.table.select(test)[0][0]) and score.filled == self.table.rows

    def _ask_score(self) -> WrittenClasses:
        fractions = [column for column in self._numbers if column.has_fractions]
        named = [column for column in self._numbers if obvious.is_score(column.name)]
        key = self.interview.fill(
            "predictions.score",
            "one",
            tr("Which column has the score?"),
            column_choices(self._numbers),
            default=only(column.name for column in named or fractions),
        )
        score = self._score(key) if key else None
        if score:
            self._ask_direction(score)
        if self.is_shared or self.table.rows > self.both.rows:
            offer_tuning(self.interview)
        groups = {
            Choice(
                c.name, tr("One for each value of {column}", column=c.choice.label), c.examples
            ): c.counts
            for c in self.free
            if c.has_few_values
            and c.filled == self.table.rows
            and c.name != "class"
            and c is not score
        }
        ask_thresholds(self.interview, score, groups)
        if self.interview.has("predictions.class"):
            return self._of_classes.given()
        return WrittenClasses({}, score, (score,) if score else ())

    def _ask_direction(self, score: TableColumn) -> None:
        is_doubtful = obvious.high_may_mean_good(score.name)
        if (truth := self.truth.column) and not obvious.high_means_defect(score.name):
            number, good = as_number(score.cell), self.both.is_one_of(truth, self.good)
            test = f"avg({number}) FILTER ({good}) > avg({number}) FILTER (NOT {good})"
            is_doubtful |= bool(self.both.select(test)[0][0])
        self.interview.fill(
            "predictions.higher_is",
            "one",
            tr("What does a high value of {column} mean?", column=score.name),
            [
                Choice("defect", tr("The part is more likely defective.")),
                Choice("good", tr("The part is more likely good.")),
            ],
            default=None if is_doubtful else "defect",
            usual="defect",
        )

    def _columns_by_class(self, classes: list[str]) -> dict[str, str]:
        """Gives a column for every class, if each has one with its name, such as `p_dent`."""
        found = {name: self._column_named_for(name) for name in classes}
        return {name: c for name, c in found.items() if c} if all(found.values()) else {}

    def _column_named_for(self, name: str) -> str | None:
        words = obvious.words_of(name)
        return only(
            column.name
            for column in self.free
            if column.is_coded
            and [w for w in obvious.words_of(column.name) if w in words or w not in _AROUND_A_CLASS]
            == words
        )

    def _ask_column_for_each(
        self, key: str, classes: list[str], columns: list[TableColumn]
    ) -> WrittenClasses:
        if not self.interview.has(key):
            chosen = {
                name: self.interview.ask(
                    f"{key}.{name}",
                    "one",
                    tr("Which column has the model's value for {name}?", name=name),
                    column_choices(columns),
                    keys=[key],
                    default=self._column_named_for(name),
                    is_optional=True,
                )
                for name in classes
            }
            self.interview.put(
                key, {name: self.table.column(c).key for name, c in chosen.items() if needed(c)}
            )
        keys = named_columns(self.interview.get(key))
        chosen_columns = tuple(map(self.table.column, keys.values()))
        return WrittenClasses(dict.fromkeys(keys, 0), None, chosen_columns)

    def _ask_probabilities(self) -> WrittenClasses:
        classes = list(self.truth.counts)
        found = self._ask_column_for_each("predictions.probabilities", classes, self._shares)
        found = self._ask_other_probabilities(found)
        self.interview.offer(
            "predictions.threshold",
            "number",
            tr("From which probability of a defect does the line reject a part?"),
            hint=tr("Leave this empty if the likeliest class decides."),
        )
        return found

    def _ask_other_probabilities(self, found: WrittenClasses) -> WrittenClasses:
        """The model may know a class that no part in this test has."""
        key = "predictions.probabilities"
        total = " + ".join(as_number(column.cell) for column in found.columns) or "1"
        others = [column for column in self._shares if column not in found.columns]
        if len(found.columns) < 2 or not others or not self.table.count(f"{total} < 0.95"):
            return found
        names = self.interview.ask(
            "other_probabilities",
            "many",
            tr("These probabilities add up to less than 1. Which columns have the other classes?"),
            column_choices(others),
            keys=[key],
        )
        for name in needed(names):
            words = [word for word in obvious.words_of(name) if word not in _AROUND_A_CLASS]
            self.interview.get(key).setdefault("_".join(words) or name, name)
        return self._ask_column_for_each(key, [], [])

    def _ask_defect_columns(self) -> WrittenClasses:
        columns = [column for column in self.free if column.is_coded or column.has_marks]
        key = "predictions.defect_columns"
        # Labels that only say NG don't name the defects that the model has columns for.
        if all(map(obvious.is_verdict, self._defects)):
            text = tr("Which columns have the model's value for a defect?")
            needed(self.interview.fill(key, "many", text, column_choices(columns)))
        found = self._ask_column_for_each(key, self._defects, columns)
        if not all(column.has_marks for column in found.columns):
            each = Choice("class", tr("One for each defect"), tuple(found.counts)[:4])
            ask_thresholds(self.interview, None, {each: found.counts})
        return found
