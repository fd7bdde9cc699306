"""The detection curve in words: the answer first, and then the counts that it rests on."""

from collections.abc import Iterator
from typing import NamedTuple

from ...wording.numbers import NOTHING, exact
from ...wording.parts import Cell, Drawing, Fact, Section, Table, cells, interval_cell, rate_cell
from ...wording.words import Said, Text, Words
from .drawing import Picture, picture
from .results import FEWEST_DEFECTS, FITTED_SIZES, SEEN_SIZES, DetectionResults, SizeBin

_USUAL_DIGITS = 3


class CurvePicture(NamedTuple):
    """`labels` has the text beside each of the picture's marks."""

    picture: Picture
    labels: dict[str, str]
    size_name: Text


def size_texts(found: DetectionResults) -> dict[str, str]:
    """Each size that is defined, with enough digits to tell it from the others."""
    sizes = {key: size for key in (*FITTED_SIZES, *SEEN_SIZES) if (size := found.value(key))}
    for digits in range(_USUAL_DIGITS, 18):
        rounded = {key: float(f"{size:.{digits}g}") for key, size in sizes.items()}
        if len(set(rounded.values())) == len(set(sizes.values())):
            break
    # A size from a column is shown as it was written, so that a reader can find its row.
    rounded |= {key: sizes[key] for key in SEEN_SIZES if found.column and _is_short(sizes.get(key))}
    return {key: _with_unit(found, exact(size)) for key, size in rounded.items()}


def _is_short(size: float | None) -> bool:
    return size is not None and size == float(f"{size:.6g}")


def _with_unit(found: DetectionResults, text: str) -> str:
    return f"{text} {found.unit}".rstrip()


def detection_section(say: Words, found: DetectionResults) -> Section:
    if not found.bins:
        return Section("detection", [], [say("detection.no_sizes")])
    sizes, size_name = size_texts(found), found.column or say("boxes.length")
    keys = SEEN_SIZES if found.no_curve else (*FITTED_SIZES, *SEEN_SIZES)
    rows = [cells(say.metric(key), sizes.get(key, NOTHING)) for key in keys]
    tables = [_by_size(say, found, size_name), Table(cells(say("metric"), size_name), rows)]
    labels = {
        key: f"{key.replace('_', '/')} = {sizes[key]}" for key in FITTED_SIZES if key in sizes
    }
    axis = say("bracketed", text=size_name, detail=found.unit) if found.unit else size_name
    chart = CurvePicture(picture(found), labels, axis)
    return Section("detection", tables, list(_notes(say, found)), Drawing("detection", chart))


def _notes(say: Words, found: DetectionResults) -> Iterator[Said]:
    sizes, defects = size_texts(found), found.count("defects")
    if found.no_curve == "separated" and sizes["largest_missed"] == sizes["smallest_found"]:
        yield say("detection.separated_at", size=sizes["largest_missed"])
    elif found.no_curve:
        yield say(f"detection.{found.no_curve}", defects=defects, least=FEWEST_DEFECTS, **sizes)
    else:
        # The warning stands in the answer's own line, so that nobody quotes one without the other.
        yield say.join([_answer(say, found), large_misses(say, found) or ""], " ")
        yield say("detection.is_a_fit", defects=defects)
    yield say("detection.by_sample" if found.column else "detection.by_length")


def _answer(say: Words, found: DetectionResults) -> Said:
    sizes = size_texts(found)
    if "a90" in sizes:
        return say("detection.answer" if "a90_95" in sizes else "detection.no_bound", **sizes)
    is_always_over = (found.fitted_share(found.size_range[0]) or 0) > 0.9
    return say("detection.always_90" if is_always_over else "detection.never_90")


def large_misses(say: Words, found: DetectionResults) -> Said | None:
    """The curve assumes that a large enough defect is always found. Such misses speak against that."""
    if not (missed := found.count("missed_over_a90_95")):
        return None
    total = found.count("over_a90_95")
    return say("detection.large_misses", count=missed, total=total, **size_texts(found))


def cautions(say: Words, found: DetectionResults) -> list[Fact]:
    warning = large_misses(say, found)
    return [Fact(say("detection.warning"), warning, mark="missed")] if warning else []


def _by_size(say: Words, found: DetectionResults, size_name: Text) -> Table:
    def span(each: SizeBin) -> str:
        if each.end is None:
            return f"≥ {exact(each.start)}"
        return f"{exact(each.start)} – {exact(each.end)}" if each.start else f"< {exact(each.end)}"

    rows = [
        [Cell(_with_unit(found, span(each))), rate_cell(each.found), interval_cell(each.interval)]
        for each in found.bins
    ]
    head = cells(size_name, say.metric("found_rate"), say.metric("interval"))
    return Table(head, rows, say("detection.by_size" if found.column else "boxes.by_length"))
