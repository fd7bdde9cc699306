"""What the tally keeps of boxes and regions."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, NamedTuple

from numpy.typing import NDArray

from ..engine import Relation
from .classes import Axes

BoxRole = Literal["labels", "predictions"]


class PlacedBoxes(NamedTuple):
    """`boxes` has a table of each role's boxes that count, and the table `images`.

    `on_borderline` has the numbers of the candidate's boxes that lie on borderline marks.
    `excused_images` counts the good images that only those boxes had rejected.
    """

    boxes: dict[str, Relation]
    on_borderline: Sequence[int] = ()
    excused_images: int = 0


@dataclass(frozen=True)
class BoxCounts:
    """Each of `cells` is a label's code, a prediction's code and a count. None is the background.

    `predicted` counts the predictions by their code.
    `lengths` has the length of each labelled defect, in the `length_unit`: px or mm. It is empty if
    some are known only as shares of their image. For each length, `matched` says whether that
    defect was matched. `matched_by` is the `iou` or the `coverage` that a match needed.
    """

    axes: Axes
    cells: list[tuple[Any, ...]]
    predicted: Counter[int]
    lucky_catches: int
    defective_images: int
    lengths: NDArray[Any]
    length_unit: str
    matched: NDArray[Any]
    matched_by: dict[str, float]


class DrawnBox(NamedTuple):
    """A box that the gallery draws. If it `is_share`, its corners are shares of the image's size.

    A label has no `score`. For a prediction under the threshold, `is_counted` is false.
    A label has a `length` and its unit, mm or px, if those are known.
    """

    role: BoxRole
    name: str
    corners: tuple[float, float, float, float]
    is_share: bool
    score: float | None
    is_matched: bool
    outline: str | None = None
    is_counted: bool = True
    length: tuple[float, str] | None = None


class HeatMap(NamedTuple):
    """A heat map for the gallery. `sign` is -1 if its low values mean a defect, and otherwise 1."""

    path: Path
    threshold: float
    sign: int
