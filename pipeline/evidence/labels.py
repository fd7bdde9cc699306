"""Labels that would flatter the model: a word taken for a defect, or samples that its verdict chose."""

import json
import re
from collections import Counter
from collections.abc import Iterator

from ..common.errors import KillgateError, fault, listed, quoted
from ..common.names import fold
from ..common.verdict_words import is_good_word, is_unknown_word, letters
from ..config import Config, Labels
from ..tally.classes import Classes
from ..tally.model import LabelFacts, Tally
from .shares import Share, check_audit_shares, differ

_HOW_CHOSEN = (
    "how were the labelled samples chosen? If by this model's verdict (all the rejects, and a random "
    "share of the passed parts), set labels.missing: estimate. Only if its verdict played no part (a "
    "set collected for its known defects, or a log of a full inspection), set labels.independent: "
    "true; otherwise that would hide the misses."
)


def check_labels(config: Config, tally: Tally) -> None:
    facts, classes = tally.labels, tally.whole.axes.classes
    assert facts
    problems = list(_class_problems(classes, facts, config.labels, config.is_gated))[:1]
    if not config.labels.independent:
        problems += _choice_problems(config.labels, facts)
    if problems:
        raise KillgateError(*problems)
    if config.labels.missing == "estimate":
        check_audit_shares(tally.slices, config.labels.strata)


def _class_problems(
    classes: Classes, facts: LabelFacts, labels: Labels, is_gated: bool
) -> Iterator[str]:
    """A good part that passes for a defect turns an overkill into a catch. The likeliest cause is first."""
    if classes.lists.defects is not None:
        return
    good = set(map(fold, classes.good))
    if (
        good
        and labels.missing != "good"
        and not labels.defect_columns
        and not good & set(map(fold, facts.rows))
    ):
        summary = f"No label is in classes.good ({listed(classes.good)}). The labels are: {listed(sorted(facts.rows))}."
        yield fault(
            summary,
            [],
            "set classes.good to the good ones. If all parts are defective, list classes.defects.",
        )
    named, good_letters = set(map(fold, facts.named)), set(filter(None, map(letters, classes.good)))
    defects = list(classes.defects.values())
    unnamed = [name for name in defects if fold(name) not in named]
    # A names file or a column may hold a good class by chance, so only classes.defects excuses one.
    doubtful = [
        name
        for name in defects
        if is_good_word(name)
        or (name in unnamed and (is_unknown_word(name) or letters(name) in good_letters))
    ]
    if doubtful:
        summary = (
            f"labels: {listed(doubtful)} would count as a defect, but reads like good or unknown."
        )
    elif is_gated and unnamed and defects[1:]:
        summary = "A gated run with several defects must name them, so that a stray word is not taken for one."
    else:
        return
    rows: Counter[str] = Counter()
    for name, count in facts.rows.items():
        rows[fold(name)] += count
    counts = ", ".join(f"{quoted(name, 60)} ({rows[fold(name)]:,})" for name in defects)
    line = ", ".join(_as_yaml(name) for name in defects if name not in doubtful)
    yield fault(
        summary,
        [f"The labels that aren't good, with their rows: {counts}."],
        "check each. Put another word for good in classes.good, map a misspelt one with labels.names, "
        "and have the unknown ones inspected: they are neither good nor borderline. Then "
        "list the real defects under classes, most severe first:\n"
        f"    defects: [{line}]",
    )


def _as_yaml(name: str) -> str:
    return name if re.fullmatch(r"[^\W\d][\w-]*", name) else json.dumps(name, ensure_ascii=False)


def _choice_problems(labels: Labels, facts: LabelFacts) -> Iterator[str]:
    if labels.missing == "good" and facts.has_good_rows and not labels.is_annotation:
        summary = (
            "labels has missing: good, but has good rows too. That looks like a review of the "
            "rejects, which can't show a miss."
        )
        yield fault(summary, [], _HOW_CHOSEN)
    everything = facts.labelled + facts.unlabelled
    passed = Share(facts.labelled["passed"], everything["passed"])
    stopped = Share(facts.labelled.total() - passed.labelled, everything.total() - passed.samples)
    if labels.missing == "ignore" and differ(passed, stopped):
        summary = (
            f"labels has missing: ignore, but the labels follow the verdict: {stopped} of the stopped "
            f"samples have one, and {passed} of the passed. The kill rates would be wrong."
        )
        yield fault(summary, [], _HOW_CHOSEN)
