"""The figures of a detector or a segmenter: defect by defect, and by the defects' length."""

from collections.abc import Iterator

from ..numbers import interval, out_of, percent, short_percent
from ..words import Said, Words
from .parts import Cell, Document, Fact, Row, Section, Table, cells, count_cell

_MOST_CLASSES = 200
_COUNTS = ("labelled", "predicted", "matched", "missed", "false_alarms")


def boxes(say: Words, run: Document) -> Section | None:
    found = run.get("boxes")
    if not found:
        return None

    def row(name: Cell, block: Document) -> Row:
        rate = Cell(percent(block["miss_kill_rate"]), out_of(block["missed"], block["labelled"]))
        return [name, *(count_cell(block[key]) for key in _COUNTS), rate]

    classes = sorted(found["classes"].items(), key=lambda pair: -pair[1]["missed"])
    rows = [row(Cell(say("total")), found)]
    rows += [row(Cell(name), block) for name, block in classes[:_MOST_CLASSES]]
    head = cells(say("class"), *map(say.figure, (*_COUNTS, "miss_kill_rate")))
    tables = [Table(head, rows, total=len(classes) + 1)]
    tables += [by_length(say, found["by_length"])] if found.get("by_length") else []
    lucky = say("note.lucky_images", count=found["lucky_catches"])
    return Section("boxes", tables, [matching(say, found), lucky])


def matching(say: Words, found: Document) -> Said:
    """When a labelled defect counts as found."""
    [(measure, least)] = found.get("matched_by", {"iou": 0.5}).items()
    return say(f"note.{measure}", least=f"{least:g}" if measure == "iou" else short_percent(least))


def by_length(say: Words, lengths: Document) -> Table:
    def row(each: Document) -> Row:
        span = f"≥ {each['from']:g}" if each["to"] is None else f"{each['from']:g} – {each['to']:g}"
        return [
            Cell(f"{span} {lengths['unit']}"),
            Cell(percent(each["found_rate"]), out_of(each["matched"], each["labelled"])),
            Cell(interval(each["interval"])),
        ]

    head = cells(say("boxes.length"), say.figure("found_rate"), say.figure("interval"))
    return Table(head, list(map(row, lengths["bins"])), say("boxes.by_length"))


def size_limits(say: Words, run: Document) -> Iterator[Fact]:
    """The size specification of each input, and how many boxes or regions it left out."""
    sizes = dict(run.get("sizes", {}))
    scale = sizes.pop("mm_per_pixel", None)
    if isinstance(scale, dict):
        [(whose, mm)] = scale.items()
        yield Fact(say(f"sizes.scale_of_{whose}"), f"{mm:g} mm/px")
    elif scale:
        yield Fact(say("sizes.scale"), f"{scale:g} mm/px")
    for role, limits in sizes.items():
        each = [
            say(f"sizes.{key}", size=_size_text(key, size) + (f" ({name})" if name else ""))
            for key, given in limits.items()
            for name, size in (given if isinstance(given, dict) else {"": given}).items()
        ]
        if each:
            label = (
                say("sizes.labels")
                if role == "labels"
                else say("sizes.model", role=say.figure(role))
            )
            count = run["audit"]["below_size"][role]
            yield Fact(label, say("sizes.left_out", sizes=say.join(each, ", "), count=count))


def _size_text(key: str, size: str) -> str:
    """A bare number is in pixels."""
    return size if "mm" in size else f"{size} px{'²' * (key == 'min_area')}"
