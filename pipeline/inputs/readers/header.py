"""Finding the header among the first rows of a text file or a sheet."""

from collections.abc import Sequence

from ...common.errors import KillgateError, fault
from ...common.names import fold
from ..table import Request

SEARCHED_ROWS = 50
Row = Sequence[str]


def is_empty(row: Row) -> bool:
    return not "".join(row).strip()


def numbers(width: int) -> list[str]:
    return [str(number) for number in range(1, width + 1)]


def likeness(request: Request, row: Row) -> tuple[int, int]:
    """How much a row looks like the header, to show the best one when none is right."""
    return len(set(map(fold, row)) & set(map(fold, request.needed))), sum(map(bool, row))


def refuse_rows_above(request: Request, file: str, rows: Sequence[Row], header: int) -> None:
    """Sorting a file moves its header down, and the rows above must not pass for titles."""
    names = rows[header]
    wanted = request.find(names, file).values()
    below = [row for row in rows[header + 1 :] if len(row) == len(names)]
    for number, row in enumerate(rows[:header], request.source.skip + 1):
        filled = len(row) == len(names) and all(row[index].strip() for index in wanted)
        if filled and any(row[index] == other[index] for index in wanted for other in below):
            line = request.source.skip + header + 1
            raise KillgateError(
                fault(
                    f"{file}, line {number} looks like a sample, but the header is on line {line}.",
                    [],
                    f"move the header to the top, or set {request.role}.skip to {line - 1}.",
                )
            )


def no_rows(file: str) -> KillgateError:
    return KillgateError(f"{file} has no rows. Did the step that writes it finish?")
