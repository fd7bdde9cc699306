"""What the tally keeps of boxes and regions."""

from pathlib import Path
from typing import Literal, NamedTuple

BoxRole = Literal["labels", "predictions"]


class Box(NamedTuple):
    """One to draw. `relative` corners are shares of the image's size. `score` is None on a label.

    A prediction that isn't `counted` fell under the threshold.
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
