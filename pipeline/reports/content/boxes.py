"""The metrics of a detector or a segmenter, defect by defect."""

from collections.abc import Iterator

from ...results.blocks import BoxMetrics, Metrics
from ...results.evaluation import Evaluation
from ...results.run_results import RunResults
from ...wording.numbers import short_percent
from ...wording.parts import (
    Cell,
    Fact,
    Row,
    Section,
    Table,
    cells,
    count_cell,
    rate_cell,
)
from ...wording.words import Said, Text, Words

_MOST_CLASSES = 200
_COUNTS = ("labelled", "predicted", "matched", "missed", "false_alarms")


def boxes(say: Words, run: RunResults) -> Section | None:
    if not (found := run.boxes):
        return None

    def row(name: Text, metrics: Metrics) -> Row:
        counts = (count_cell(metrics[key].k) for key in _COUNTS)
        return [Cell(name), *counts, rate_cell(metrics["miss_kill_rate"])]

    classes = sorted(found.classes.items(), key=lambda pair: -pair[1].count("missed"))
    rows = [row(say("total"), found), *(row(*pair) for pair in classes[:_MOST_CLASSES])]
    head = cells(say("class"), *map(say.metric, (*_COUNTS, "box_miss_rate")))
    tables = [Table(head, rows, total=len(classes) + 1)]
    lucky = say("note.lucky_images", count=found.count("lucky_catches"))
    return Section("boxes", tables, [say("note.box_miss_rate"), _matching(say, found), lucky])


def _matching(say: Words, found: BoxMetrics) -> Said:
    """When a labelled defect counts as found."""
    measure, least = found.matched_by
    return say(f"note.{measure}", least=f"{least:g}" if measure == "iou" else short_percent(least))


def size_limits(say: Words, evaluation: Evaluation) -> Iterator[Fact]:
    """The size specification of each input, and how many boxes or regions it left out."""
    config, left_out = evaluation.config, evaluation.run.audit.counts("below_size")
    limited = {role: own for role, own in config.inputs.items() if own.minimum_sizes}
    if limited and (pixel := config.mm_per_pixel):
        label = say(f"sizes.scale_of_{pixel.of}" if pixel.of else "sizes.scale")
        yield Fact(label, f"{float(pixel.mm):g} mm/px")
    for role, source in limited.items():
        each = [
            say(f"sizes.{key}", size=_size_text(key, size.text) + (f" ({name})" if name else ""))
            for key, sizes in source.minimum_sizes.items()
            for name, size in sizes.items()
        ]
        label = (
            say("sizes.labels") if role == "labels" else say("sizes.model", role=say.metric(role))
        )
        yield Fact(label, say("sizes.left_out", sizes=say.join(each, ", "), count=left_out[role]))


def _size_text(key: str, size: str) -> str:
    """A bare number is in pixels."""
    pixels = "px²" if key == "min_area" else "px"
    return size if "mm" in size else f"{size} {pixels}"
