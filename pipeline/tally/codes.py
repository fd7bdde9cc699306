"""The numbers that stand for classes in the engine, and SQL that asks what one means.

A lower code is more severe, so the worst of several rows is their minimum.
"""

import math
from typing import Literal

from ..common import limits
from ..engine import sql

NO_THRESHOLD = -1
REJECT = limits.CLASSES  # the defects are 0 and up
REVIEW = REJECT + 1
BORDERLINE = REJECT + 2
GOOD = 3 * limits.CLASSES  # the first good class; the others count down
# In an array or a list of class codes, this stands for "no box on this side". In a table it is NULL.
NO_BOX = -1

# SQL for the defect score of a sample that every threshold accepts, or that every threshold rejects.
NO_SCORE, ALWAYS_REJECTED = sql.number(-math.inf), sql.number(math.inf)

Disposition = Literal["passed", "reviewed", "rejected"]
OUTCOMES: tuple[Disposition, ...] = ("passed", "reviewed", "rejected")


def outcome(code: int) -> Disposition:
    """What became of a sample with this predicted code."""
    return "passed" if code > BORDERLINE else "rejected" if code <= REJECT else "reviewed"


def is_defect_label(code: int | None) -> bool:
    """None stands for a sample that has no label. It is neither defective nor good."""
    return code is not None and code < REJECT


def is_good_label(code: int | None) -> bool:
    return code is not None and code > BORDERLINE


def is_finite(defect_score: str) -> str:
    """Whether the model gave this score. The others are `NO_SCORE` and `ALWAYS_REJECTED`."""
    return f"abs({defect_score}) < {ALWAYS_REJECTED}"


def is_defect(code: str) -> str:
    return f"{code} < {REJECT}"


def is_good(code: str) -> str:
    """For a prediction's code, this means that the model accepted the sample."""
    return f"{code} > {BORDERLINE}"


def is_rejected(code: str) -> str:
    return f"{code} <= {REJECT}"


def is_missed(prediction: str) -> str:
    return f"({is_defect('label')} AND {is_good(prediction)})"


def is_overkilled(prediction: str) -> str:
    return f"({is_good('label')} AND {is_rejected(prediction)})"
