"""Which columns hold the classes and the scores."""

import re

from ...common.errors import KillgateError, listed
from ...common.names import fold
from . import vocabulary as usual
from .draft import Proposal
from .peek import Peek
from .vocabulary import first_of, word


def class_column(
    proposal: Proposal, role: str, found: Peek, names: list[str], taken: list[str]
) -> str | None:
    keys = proposal.content[role]
    taken = [*taken, proposal.id_column(role) or "", *keys.get("box", [])]
    candidates = {
        name: profile.distinct
        for name, profile in found.columns.items()
        if name not in taken and profile.values and not profile.has_fractions
    }
    column = first_of(names, candidates)
    others = [name for name in candidates if word(name) not in usual.KNOWN]
    scored = role == "predictions" and first_of(usual.DEFECT_SCORES + usual.SCORES, found.columns)
    if not column and others and not scored:
        column = min(others, key=lambda name: (candidates[name] < 2, candidates[name]))
        if len(others) > 1:
            proposal.ask(
                (role, "class"), f"is this the column of classes? There are {listed(others)}."
            )
    if column:
        keys["class"] = column
    return column


def propose_answers(proposal: Proposal, found: Peek, taken: list[str]) -> None:
    keys = proposal.content["predictions"]
    numeric = [
        name for name, profile in found.columns.items() if profile.span and name not in taken
    ]
    if not first_of(usual.ANSWERS, found.columns) and _propose_probabilities(proposal, numeric):
        return
    column = class_column(proposal, "predictions", found, usual.ANSWERS + usual.CLASSES, taken)
    proposal.predicted = found.columns[column].values if column else []
    spare = [name for name in numeric if name not in (column, proposal.id_column("predictions"))]
    if "box" in keys:
        score = first_of(usual.DEFECT_SCORES + usual.SCORES + usual.CONFIDENCES, spare)
    else:
        unknown = [name for name in spare if word(name) not in usual.KNOWN and not column]
        score = first_of(usual.DEFECT_SCORES + usual.SCORES, spare) or next(iter(unknown), None)
        if confidence := first_of(usual.CONFIDENCES, spare):
            comment = f"{confidence} is the confidence in the predicted class, not a defect score."
            proposal.comments["predictions",] = comment
    if score:
        keys["score"] = score
    if column:
        return
    if not score:
        raise KillgateError(
            f"{found.keys['path']} has no column of predicted classes or defect scores: "
            f"{listed(found.columns)}."
        )
    low, high = found.columns[score].span or (0, 1)
    keys["threshold"] = 0.5 if low >= 0 and high <= 1 else float(f"{(low + high) / 2:.4g}")
    proposal.ask(
        ("predictions", "threshold"),
        "a stand-in. Put the model's own here, or find one with `killgate tune`. If a high score "
        "means good, add higher_is: good.",
    )


def _propose_probabilities(proposal: Proposal, numeric: list[str]) -> bool:
    """Columns named by one prefix and a class, such as p_OK and p_dent."""
    seen = {fold(name): name for name in proposal.seen}
    prefixes = {
        fold(c).removesuffix(name) for c in numeric for name in seen if fold(c).endswith(name)
    }
    for prefix in sorted(prefixes, key=lambda prefix: (-len(prefix), prefix)):
        family = {fold(c).removeprefix(prefix): c for c in numeric if fold(c).startswith(prefix)}
        if len(seen) > 1 and seen.keys() <= family.keys():
            # With no prefix to go by, any other number could be a lot or a row's index.
            by_class = {
                seen.get(name, name): c for name, c in family.items() if prefix or name in seen
            }
            proposal.content["predictions"]["probabilities"] = by_class
            proposal.predicted = list(by_class)
            return True
    return False


def copies_of_the_truth(proposal: Proposal, labels: Peek, predictions: Peek) -> list[str]:
    """Test scripts often write the label beside the answer, and it must not pass for the answer."""
    if not labels.columns or not (ours := proposal.id_column("labels")):
        return []

    def by_stem(found: Peek, key: str, column: str) -> set[tuple[str, str]]:
        return {
            (re.sub(r".*/|\.\w+$", "", name), fold(value))
            for name, value in found.pairs(key, column)
        }

    truth = by_stem(labels, ours, proposal.content["labels"]["class"])
    theirs = proposal.id_column("predictions") or ""
    others = [name for name in predictions.columns if name != theirs]
    suspects = [
        name
        for name in others
        if predictions.columns[name].values and word(name) not in usual.ANSWERS
    ]
    copies = [name for name in suspects if by_stem(predictions, theirs, name) == truth]
    # A perfect model is possible, so a copy is set aside only if another column could be the answer.
    rivals = [name for name in others if name not in copies and word(name) not in usual.CONFIDENCES]
    return copies if rivals else []
