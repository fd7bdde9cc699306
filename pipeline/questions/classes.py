"""Asks what each class means: a good part, a defect, or the model's word for a verdict."""

from collections import Counter

from ..common.errors import KillgateError, choices, quoted
from ..common.language import tr
from ..common.names import fold
from ..common.verdict_words import reads_like_good, reads_like_reject
from ..config import UNDECIDED, Input
from ..config.class_columns import WITHIN
from ..inputs.renaming import renaming
from . import obvious
from .class_columns import WrittenClasses
from .interview import Interview, needed
from .question import Choice
from .tables import FLAGS, value_choices

_LISTS = ("good", "defects", "borderline", "reject", "review")
_ACCEPT, _REJECT, _REVIEW = "$accept", "$reject", "$review"
_NO_GOOD_PARTS = "$none"
_UNLISTED = "$unlisted"
_MANY_WORDS = 10


def renamed(interview: Interview, role: str, counts: dict[str, int]) -> dict[str, int]:
    """Counts the classes after `names` is applied. A class that only `names` has counts 0."""
    keys = {key: interview.get(f"{role}.{key}") for key in ("path", "encoding", "names")}
    if not keys["names"]:
        return counts
    names = renaming(Input.model_validate(keys))
    found = Counter(dict.fromkeys(names.names.values(), 0))
    for value, count in counts.items():
        found[names.name_of(value)] += count
    return dict(found)


def written_as_good(interview: Interview, role: str, classes: WrittenClasses) -> list[str]:
    """Gives the input's own words for a good part, once the questions about the classes are answered."""
    good = set(map(fold, interview.names("classes.good")))
    return [
        name
        for name in classes.counts
        if any(
            fold(new) in good for new, count in renamed(interview, role, {name: 1}).items() if count
        )
    ]


def ask_good(
    interview: Interview, counts: dict[str, int], *, lists_only_defects: bool = False
) -> list[str]:
    """Asks for the good classes. While that is open, it gives the usual words for them."""
    if interview.has("classes.good"):
        spellings = {fold(name): name for name in counts}
        good = [spellings.get(fold(name), name) for name in interview.names("classes.good")]
        if not isinstance(interview.get("classes.good"), dict):
            interview.replace("classes.good", good)
        return good
    offered = value_choices(counts)
    usual = [name for name in counts if reads_like_good(name)]
    if not usual:
        offered.append(
            Choice(_UNLISTED, tr("None of these. A part is good if no defect is written for it."))
        )
    if not usual and not lists_only_defects:
        offered.append(Choice(_NO_GOOD_PARTS, tr("None. The model only sorts defects into types.")))
    answer = interview.ask(
        "classes.good",
        "many",
        tr("Which of these mean a good part?"),
        offered,
        default=[_UNLISTED] if lists_only_defects and not usual else None,
    )
    if answer is None:
        return usual
    good = [name for name in answer if name in counts] or ["OK"] * (_UNLISTED in answer)
    interview.put("classes.good", good)
    return good


def ask_classes(
    interview: Interview,
    good: list[str],
    labelled: dict[str, int],
    decisions: WrittenClasses,
    *,
    expects_good: bool,
) -> None:
    """`expects_good` says that every part has a true class, so that a good class should be among them."""
    interview.topic = "classes"
    written = [*labelled, *renamed(interview, "predictions", decisions.counts)]
    is_given = not any(question.name == "classes.good" for question in interview.questions)
    if expects_good and is_given and good and not set(map(fold, good)) & set(map(fold, written)):
        summary = tr(
            "classes.good: No part has the class {name}. Set this key to the class of the good "
            "parts. {choices} If the test has only defective parts, set classes.good to [].",
            name=quoted(good[0]),
            choices=choices(good[0], labelled),
        )
        raise KillgateError(summary)
    questions = _ClassQuestions(interview, good)
    questions.ask_true_classes(labelled, expects_good=expects_good and is_given)
    questions.ask_model_classes(decisions, labelled)
    questions.finish(labelled)


class _ClassQuestions:
    """Puts each class in a list under `classes`, so that a stray word stops a later run."""

    def __init__(self, interview: Interview, good: list[str]) -> None:
        self.interview = interview
        self.is_order_given = interview.has("classes.defects")
        self.lists = {key: interview.names(f"classes.{key}") for key in _LISTS} | {"good": [*good]}

    def _is_placed(self, name: str, keys: tuple[str, ...] = _LISTS) -> bool:
        return any(fold(name) == fold(other) for key in keys for other in self.lists[key])

    def ask_true_classes(self, counts: dict[str, int], *, expects_good: bool) -> None:
        """If good parts are expected and no class is good, no class is obviously a defect."""
        lacks_good = (
            expects_good
            and self.lists["good"]
            and not any(self._is_placed(name, ("good",)) for name in counts)
        )
        meanings = [
            Choice("defects", tr("A defect")),
            Choice("good", tr("A good part")),
            Choice("borderline", tr("A borderline part, for which either decision is right")),
        ]
        for name in [name for name in counts if not self._is_placed(name)]:
            is_doubtful = lacks_good or obvious.may_be_no_defect(name, self.lists["good"])
            # Beside OK and NG, a number is more likely a subtotal than a defect.
            is_doubtful |= name.isdigit() and any(map(reads_like_reject, counts))
            meaning = self.interview.ask(
                f"true_class.{name}",
                "one",
                tr("What does the class {name} mean?", name=name),
                meanings,
                keys=("classes.defects", "classes.good", "classes.borderline"),
                default=None if is_doubtful else "defects",
                importance="normal" if is_doubtful else "extra",
            )
            self.lists[meaning or "defects"].append(name if meaning else UNDECIDED)

    def ask_model_classes(self, decisions: WrittenClasses, labelled: dict[str, int]) -> None:
        written = renamed(self.interview, "predictions", decisions.counts)
        borderline = set(map(fold, self.lists["borderline"]))
        known = set(map(fold, [*labelled, *self.lists["good"]])) - borderline
        # In -1 and 1, the 1 is not the 1 of labels that are 0 and 1.
        has_other_codes = any(
            c.is_coded and not c.values <= known and len(c.values) <= 2
            for c in decisions.columns
            if c.values <= set(map(fold, decisions.counts))
        )
        can_rename = any(written.values()) and not self.interview.has("predictions.names")
        self._ask_if_all_reject(
            [name for name, count in written.items() if count and fold(name) not in known]
        )
        names = {}
        for name, count in written.items():
            is_known = fold(name) in known
            is_listed = self._is_placed(name, ("good", "defects", "reject", "review"))
            # A true class whose own question is open, or a class that was given ahead, needs no question.
            if (is_known and not (can_rename and is_listed)) or (is_listed and not is_known):
                continue
            is_declared = not is_known and not (count and labelled)
            if is_declared and not obvious.may_be_no_defect(name) and not reads_like_reject(name):
                self.lists["defects"].append(name)
                continue
            default = self._obvious_meaning(
                name, decisions, is_same=is_known and not has_other_codes
            )
            meaning = self._ask_meaning(name, default, can_rename=can_rename)
            if (new_name := self._place(name, meaning, can_rename=can_rename)) != name:
                names[name] = new_name
        if names:
            self.interview.put("predictions.names", names)

    def _ask_if_all_reject(self, unknown: list[str]) -> None:
        """A model may write a place or a remark for each reject. One question then settles them all."""
        words = [
            name
            for name in unknown
            if not (self._is_placed(name) or obvious.may_be_no_defect(name))
        ]
        if len(words) < _MANY_WORDS:
            return
        answer = self.interview.ask(
            "all_reject",
            "one",
            tr(
                "The decisions have {count} values that no true result has. Does each mean a reject?",
                count=format(len(words), ","),
            ),
            [
                Choice("yes", tr("Yes. The part is rejected."), tuple(words[:4])),
                Choice("no", tr("No. Ask me about each value.")),
            ],
            keys=["classes.reject"],
        )
        if needed(answer) == "yes":
            self.lists["reject"] += [tr("reject")] * (not self._is_placed(tr("reject"))) + words

    def _obvious_meaning(
        self, name: str, decisions: WrittenClasses, *, is_same: bool
    ) -> str | None:
        if decisions.one_is_reject and fold(name) in FLAGS:
            return _REJECT if FLAGS[fold(name)] else _ACCEPT
        if is_same:
            return next(c for c in self._true_classes if fold(c) == fold(name))
        flags = [FLAGS.get(fold(c)) for c in self._true_classes]
        if fold(name) in {"true", "false"} and flags == [False, True]:
            return self._true_classes[FLAGS[fold(name)]]
        if reads_like_reject(name):
            return _REJECT
        is_within_limits = name == WITHIN and decisions.column and not decisions.is_one_column
        return _ACCEPT if is_within_limits and self.lists["good"] else None

    @property
    def _true_classes(self) -> list[str]:
        return [
            name for key in ("good", "defects") for name in self.lists[key] if name != UNDECIDED
        ]

    def _ask_meaning(self, name: str, default: str | None, *, can_rename: bool) -> str | None:
        offered = [
            Choice(_ACCEPT, tr("The part is accepted.")),
            Choice(_REJECT, tr("The part is rejected. The type of defect is not compared.")),
            Choice(_REVIEW, tr("The part is sent to a person for review.")),
        ][1 if self.interview.get("classes.good") == [] else 0 :]
        same = self._true_classes if can_rename else []
        offered += [Choice(c, tr("The same as the true result {name}", name=c)) for c in same]
        if not self._is_placed(name):
            offered.append(Choice(name, tr("A type of defect that no part in this test has")))
        answer: str | None = self.interview.ask(
            f"decision.{name}",
            "one",
            tr("What does the decision {name} mean?", name=name),
            offered,
            keys=("predictions.names", "classes.reject", "classes.review"),
            default=default,
            importance="extra" if default else "normal",
        )
        return answer

    def _place(self, name: str, meaning: str | None, *, can_rename: bool) -> str:
        """Puts a decision in its list, and gives the name that it has there."""
        if meaning is None:
            if not can_rename:
                self.lists["defects"].append(UNDECIDED)
            return UNDECIDED if can_rename else name
        if meaning == _ACCEPT and can_rename:
            return next(iter(self.lists["good"]), UNDECIDED)
        key = {_ACCEPT: "good", _REJECT: "reject", _REVIEW: "review"}.get(meaning)
        if not key:
            if not self._is_placed(meaning):
                self.lists["defects"].append(meaning)
            return name if fold(meaning) == fold(name) else meaning
        # A code such as 1 would say nothing in the report, and may be a true class too.
        is_unclear = self._is_placed(name, ("good", "defects")) or obvious.is_code(name)
        # The report shows all the words for a reject as the first one, so that must not be E102.
        is_unclear |= key == "reject" and not reads_like_reject(name)
        plain = {"reject": tr("reject"), "review": tr("review")}.get(key, key)
        new_name = plain if is_unclear and can_rename else name
        if not self._is_placed(new_name, (key,)):
            self.lists[key].append(new_name)
        return new_name

    def finish(self, labelled: dict[str, int]) -> None:
        """Asks for the order of severity, and writes the lists."""
        defects = [name for name in self.lists["defects"] if name != UNDECIDED]
        is_open = UNDECIDED in self.lists["defects"]
        if len(defects) > 1 and not self.is_order_given:
            defects = self.interview.ask(
                "classes.defects",
                "order",
                tr("What is the order of the defects, with the most severe first?"),
                value_choices({name: labelled.get(name, 0) for name in defects}),
                default=defects,
                hint=tr("A part with several defects counts under its most severe one."),
                importance="confirm",
            )
        self.lists["defects"] = defects + [UNDECIDED] * is_open
        if not self.interview.has("classes.good") or isinstance(
            self.interview.get("classes.good"), dict
        ):
            del self.lists["good"]
        for key, names in self.lists.items():
            if names:
                self.interview.replace(f"classes.{key}", names)
