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
    """`boxes` has those of each role that count, and the `images`.

    `on_borderline` numbers the candidate's boxes that lie on borderline marks. `saved` counts the
    good images that only such boxes rejected.
    """

    boxes: dict[str, Relation]
    on_borderline: Sequence[int] = ()
    saved: int = 0


@dataclass(frozen=True)
class BoxCounts:
    """`cells` are (label, prediction, count), with None for the background; `predicted` is by code.

    `lengths` are the labelled defects' in the `length_unit`, px or mm, where all are known.
    `matched` says which of them were found.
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


class Box(NamedTuple):
    """One to draw. `relative` corners are shares of the image's size. `score` is None on a label.

    A prediction that isn't `counted` fell short of the threshold.
    """

    role: BoxRole
    name: str
    corners: tuple[float, float, float, float]
    relative: bool
    score: float | None
    matched: bool
    outline: str | None = None
    counted: bool = True


class HeatMap(NamedTuple):
    """`sign` is -1 if its low values are the defective ones."""

    path: Path
    threshold: float
    sign: int
