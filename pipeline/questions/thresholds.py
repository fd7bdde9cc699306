"""Asks at which score a part is rejected, or on which rows killgate is to choose that threshold."""

from collections.abc import Iterable, Mapping

from ..common.language import tr
from .interview import Interview, needed, only
from .question import Choice
from .tables import TableColumn

_ONE_FOR_ALL = "$one"


def offer_tuning(interview: Interview) -> None:
    """If only some rows are the test, the threshold may be chosen on others."""
    rows = next((q for q in interview.questions if q.name.startswith("labels.where.")), None)
    if not rows or not rows.answer or interview.has("tune", "study", "predictions.threshold"):
        return
    column = rows.name.removeprefix("labels.where.")
    others = [choice for choice in rows.choices if choice.value not in [*rows.answer, "*"]]
    values = others and interview.ask(
        "tune.data",
        "many",
        tr("If killgate is to choose the threshold, on which values of {column}?", column=column),
        others,
        default=[],
        hint=tr("Choose none if the line already has a threshold."),
        importance="confirm",
        is_optional=True,
    )
    if values:
        interview.put("tune.data.labels.where", {column: only(values) or values})
        interview.fill(
            "tune.max_miss_kill",
            "percent",
            tr("What share of the defects in those rows may the threshold miss?"),
            default="1%",
            hint=tr("Give about half of your limit on miss-kill."),
            importance="confirm",
        )


def ask_thresholds(
    interview: Interview, score: TableColumn | None, groups: Mapping[Choice, Iterable[str]]
) -> None:
    """Asks for one threshold, or for several. `groups` has each way to divide them, with its values."""
    if groups and not interview.has("tune", "predictions.threshold"):
        by = interview.ask(
            "threshold_by",
            "one",
            tr("Does the line use one threshold, or several?"),
            [Choice(_ONE_FOR_ALL, tr("One for everything")), *groups],
            keys=["predictions.threshold"],
            default=_ONE_FOR_ALL,
        )
        for choice, names in groups.items():
            if choice.value == by:
                _ask_threshold_for_each(interview, by, names)
    ask_threshold(interview, score)


def _ask_threshold_for_each(interview: Interview, by: str, names: Iterable[str]) -> None:
    values = {
        name: interview.ask(
            f"predictions.threshold.{name}",
            "number",
            tr("What is the threshold for {name}?", name=name),
            keys=["predictions.threshold"],
        )
        for name in names
    }
    given = {name: needed(value) for name, value in values.items()}
    interview.put("predictions.threshold", {"by": by, "values": given})


def ask_threshold(
    interview: Interview, score: TableColumn | None = None, *, may_review: bool = True
) -> None:
    """A threshold is never guessed, since the best one for the test would flatter the model."""
    hint = tr("Give the threshold that the line uses. Don't choose it by looking at this test.")
    if score and score.number_range:
        hint += " " + tr("The scores run from {low} to {high}.", **score.ends)
    if not interview.has("tune"):
        text = tr("At which score does the line reject a part?")
        interview.fill("predictions.threshold", "number", text, hint=hint)
    interview.fill(
        "predictions.at_threshold",
        "one",
        tr("What happens to a part whose score is exactly the threshold?"),
        [Choice("reject", tr("It is rejected.")), Choice("pass", tr("It is accepted."))],
        # That is the name of anomalib's score, and its threshold is strict.
        default="pass" if score and score.name == "pred_score" else "reject",
        usual="reject",
        importance="extra",
    )
    if may_review and not interview.has("tune"):
        text = tr("From which score is a part sent to a person for review, if any?")
        interview.offer("predictions.review_threshold", "number", text)
