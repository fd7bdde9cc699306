"""Says what a real run understood, so that the user can check that it is the test that they meant."""

from collections.abc import Iterator

from ..common.errors import abridged
from ..common.language import tr
from ..config import Config
from ..results.run_results import RunResults
from ..tally.codes import OUTCOMES


def what_was_understood(results: RunResults, config: Config) -> Iterator[str]:
    """The sentences tell what was counted. They leave out the rates, so no answer is chosen to suit them."""
    whole, audit = results.whole, results.audit
    counts = {"defective": f"{whole.defective:,}", "good": f"{whole.good:,}"}
    if "study" in results.tree:
        study = results.tree["study"]
        yield tr(
            "Parts: {parts}. Appraisers: {appraisers}. Decisions: {decisions}.",
            parts=format(int(study["parts"].value), ","),
            appraisers=abridged(study["appraisers"]),
            decisions=format(whole.samples, ","),
        )
    elif "estimate" in results.tree:
        yield tr("People checked {defective} defective and {good} good parts.", **counts)
        yield from _what_was_made(results)
    else:
        yield tr("The test has {defective} defective and {good} good parts.", **counts)
    classes = [f"{name} ({each.count('samples'):,})" for name, each in whole.classes.items()]
    if classes and "study" not in results.tree:
        yield tr("The true results are: {classes}.", classes=abridged(classes))
        if sum(each.count("samples") for each in whole.classes.values()) > whole.samples:
            yield tr("A part with several defects counts under each of them.")
    notes = {
        "missing_labels": tr("Parts with no true result: {count}."),
        "missing_predictions": tr("Parts with no decision: {count}."),
        "borderline": tr("Borderline parts, which are left out: {count}."),
    }
    if config.labels.missing == "good":
        notes["missing_labels"] = tr(
            "Parts that the true results don't list, and that so count as good: {count}."
        )
    if config.predictions.absent == "pass":
        notes["missing_predictions"] = tr(
            "Parts that the decisions don't list, and that so count as accepted: {count}."
        )
    for key, note in notes.items():
        if count := audit.count(key):
            yield note.format(count=format(count, ","))
    if count := audit.counts("left_out_by_where").get("labels", 0):
        yield tr("Rows that are left out: {count}.", count=format(count, ","))
    if count := max(audit.counts("retests").values(), default=0):
        yield tr(
            "Other tests of the same parts, which are left out: {count}.", count=format(count, ",")
        )
    for sentence, by_input in (
        (tr("These sheets were read: {names}."), audit.sheets),
        (tr("These sheets were not read: {names}."), audit.unread_sheets),
        (tr("These columns are not used: {names}."), audit.unused_columns),
    ):
        if names := dict.fromkeys(name for names in by_input.values() for name in names):
            yield sentence.format(names=abridged(names))


def _what_was_made(results: RunResults) -> Iterator[str]:
    """The defect rate leaves out borderline parts, so with those it doesn't give the numbers."""
    estimate = results.tree["estimate"]
    rate = estimate["defect_rate"].value
    if rate is None or results.audit.count("borderline"):
        return
    made = sum(int(estimate[verdict]["samples"].value) for verdict in OUTCOMES)
    defective = round(rate * made)
    yield tr(
        "From the audit, about {defective} defective and {good} good parts were made.",
        defective=format(defective, ","),
        good=format(made - defective, ","),
    )
