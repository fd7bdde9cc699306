"""The classes of the proposal, once the user has said which are good."""

from typing import Any

from ...common.errors import KillgateError, choices, listed
from ...common.names import fold
from ...engine import sql
from ...inputs.cleaning import as_number
from . import vocabulary as usual
from .draft import Proposal
from .peek import Peek
from .vocabulary import word

_IS_ANOMALOUS = {
    "0": False,
    "false": False,
    "normal": False,
    "1": True,
    "true": True,
    "anomalous": True,
}


def settle_classes(proposal: Proposal, predictions: Peek, good: list[str]) -> None:
    seen = {fold(name): name for name in proposal.seen}
    for name in good:
        if fold(name) not in seen and not proposal.has_boxes("labels"):
            raise KillgateError(f"--good: no label is {name}. {choices(name, proposal.seen)}")
    good = [seen.get(fold(name), name) for name in good]
    classes: dict[str, Any] = {"good": good}
    proposal.content["classes"] = classes
    if defects := sorted(name for name in proposal.seen if name not in good):
        classes["defects"] = defects
        proposal.comments["classes", "defects"] = "Put the most severe first."
    unknown = [name for name in proposal.predicted if fold(name) not in {*seen, *map(fold, good)}]
    if "probabilities" in proposal.content["predictions"]:
        classes["defects"] = defects + unknown
    else:
        _match_words(proposal, unknown)
    if not proposal.has_boxes():
        _doubt_score(proposal, predictions)


def _match_words(proposal: Proposal, unknown: list[str]) -> None:
    """The model may have other words for its answers than the labels have."""
    keys, classes = proposal.content["predictions"], proposal.content["classes"]
    if not unknown:
        return
    flags = [_IS_ANOMALOUS.get(fold(name)) for name in proposal.predicted]
    # Only these tools are known to write 0 for a good part.
    columns = [word(keys.get(key, "")) for key in ("class", "score")]
    if (columns == ["predlabel", "predscore"] or columns[0] == "isanomalous") and None not in flags:
        classes["reject"] = ["reject"]
        keys["names"] = {
            name: "reject" if flag else classes["good"][0]
            for name, flag in zip(proposal.predicted, flags, strict=True)
        }
        return
    if rejects := [name for name in unknown if word(name) in usual.REJECTS]:
        classes["reject"] = rejects
    if (unknown := [name for name in unknown if name not in rejects]) and proposal.seen:
        proposal.ask(
            ("predictions", "class"),
            f"no label is {listed(unknown, 8)}. Map each to its label with predictions.names, or "
            "add it to classes.defects.",
        )


def _doubt_score(proposal: Proposal, found: Peek) -> None:
    """A column called score is a defect score only if the passes score below the rejects."""
    keys = proposal.content["predictions"]
    if "class" not in keys or word(keys.get("score", "")) not in usual.SCORES:
        return
    score, answer = (found.columns[keys[key]].cell for key in ("score", "class"))
    good = [*proposal.content["classes"]["good"]]
    good += [value for value, name in keys.get("names", {}).items() if name in good]
    passed = f"lower(trim({answer})) IN ({sql.texts(name.lower() for name in good)})"
    [(separates,)] = found.engine.rows(f"""SELECT max({as_number(score)}) FILTER ({passed})
        <= min({as_number(score)}) FILTER (NOT {passed}) FROM {found.table}""")
    if not separates:
        proposal.comments["predictions",] = (
            f"If {keys.pop('score')} rises with the chance of a defect, name it as score."
        )
