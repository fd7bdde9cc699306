"""A good part that is taken for a defect turns an overkill into a catch."""

from collections import Counter
from collections.abc import Iterator

from ...common.errors import fault, listed, quoted
from ...common.language import tr
from ...common.names import fold
from ...common.verdict_words import is_unknown_word, reads_like_good
from ...common.yaml_text import as_yaml
from ...tally.samples import Samples


def labels_that_may_be_no_defect(samples: Samples) -> Iterator[str]:
    config, classes = samples.join.config, samples.classes
    labels, rows_by_label = config.labels, samples.join.codebook.labels
    if classes.lists.defects is not None:
        return
    good = classes.lists.folded_good
    # With no labels, the predictions give the classes. Under a threshold they need no word for good.
    writes_good = config.has_labels or not config.predictions.threshold
    if (
        good
        and writes_good
        and labels.missing != "good"
        and not labels.defect_columns
        and not good & set(map(fold, rows_by_label))
    ):
        summary = tr(
            "No label is in classes.good ({good}), so every part would count as "
            "defective. The labels are: {labels}.",
            good=listed(classes.good),
            labels=listed(sorted(rows_by_label)),
        )
        yield fault(
            summary,
            [],
            [
                tr("If some of these labels mean good, set classes.good to those labels."),
                tr("If all the parts are defective, list their classes in classes.defects."),
            ],
        )
        return
    named = set(map(fold, _named_classes(samples)))
    defects = list(classes.defects.values())
    unnamed = [name for name in defects if fold(name) not in named]
    # A names file or a column may hold a good class by chance, so only classes.defects excuses one.
    doubtful = [
        name
        for name in defects
        if reads_like_good(name)
        or (name in unnamed and (is_unknown_word(name) or reads_like_good(name, classes.good)))
    ]
    if doubtful:
        summary = tr(
            "{role}: {names} would count as a defect, but seems to mean good or unknown.",
            role=config.leading_role,
            names=listed(doubtful),
        )
    elif config.is_gated and unnamed and defects[1:]:
        summary = tr(
            "A run with gates and several defects must name the defects in "
            "classes.defects. Otherwise a typing mistake in a label would count as a "
            "defect."
        )
    else:
        return
    rows: Counter[str] = Counter()
    for name, count in rows_by_label.items():
        rows[fold(name)] += count
    counts = ", ".join(f"{quoted(name, 60)} ({rows[fold(name)]:,})" for name in defects)
    line = ", ".join(as_yaml(name) for name in defects if name not in doubtful)
    yield fault(
        summary,
        [
            tr(
                "These labels are not in classes.good, each with its number of rows: {counts}.",
                counts=counts,
            )
        ],
        tr(
            "Check each of these labels.\n  - If it is another word for good, add it to "
            "classes.good.\n  - If it is misspelt, correct it with {role}.names.\n  - If it means "
            "unknown, have those parts inspected. They are neither good nor borderline.\n  - If it "
            "is a real defect, list it in classes.defects, with the most severe defect first.",
            role=config.leading_role,
        )
        + (f"\n    defects: [{line}]" if line else ""),
    )


def _named_classes(samples: Samples) -> list[str]:
    """The classes that the config or the files declare."""
    config, roles = samples.join.config, samples.join.inputs.roles
    return [
        *samples.join.inputs.declared_classes,
        *(name for loaded in roles.values() for name in loaded.renaming.names.values()),
        *(name for source in config.inputs.values() for name in source.defect_columns),
        *(name for model in config.models.values() for name in model.probabilities),
    ]
