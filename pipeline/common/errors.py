"""The one kind of error that users see, and the helpers that word its messages."""

import errno
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from difflib import get_close_matches

# A problem shows at most this many examples.
EXAMPLES = 5
DISK_FULL = (
    "The disk is full. Free some space for the output folder and for the temporary folder, or "
    "point TMPDIR (TEMP on Windows) at a larger disk."
)


class KillgateError(Exception):
    """The run could not be evaluated. Each of its `problems` says what is wrong, where, and the fix."""

    def __init__(self, *problems: str) -> None:
        self.problems = list(dict.fromkeys(problems))
        super().__init__(*self.problems)

    def __str__(self) -> str:
        return "\n\n".join(self.problems)


class Problems(list[str]):
    """Gathers problems, so that one run reports all that it can find."""

    @contextmanager
    def gathering(self) -> Iterator[None]:
        """Adds the problems of an error in the block to this list, and goes on after the block."""
        try:
            yield
        except KillgateError as error:
            self.extend(error.problems)

    def stop_if_any(self) -> None:
        if self:
            raise KillgateError(*self)


def fault(summary: str, examples: Sequence[str], fix: str) -> str:
    """Words one problem: what is wrong, the first few examples, and the fix."""
    return "\n".join([summary, *(f"  {line}" for line in examples[:EXAMPLES]), f"  Fix: {fix}"])


def counted(number: int, noun: str) -> str:
    """Gives a number with its noun, as in `1 row` or `1,200 boxes`."""
    plural = "es" if noun.endswith(("s", "x")) else "s"
    return f"{number:,} {noun}{'' if number == 1 else plural}"


def quoted(value: str, width: int = 120) -> str:
    """Gives a user's text in quotes, cut off after `width` characters."""
    return repr(value if len(value) <= width else value[:width] + "...")


def abridged(values: Iterable[str], most: int = 30, show: Callable[[str], str] = str) -> str:
    """Joins the first values and counts the rest, as in `a, b and 3 more`."""
    names = list(values)
    rest = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(map(show, names[:most])) + rest


def listed(values: Iterable[str], most: int = 30) -> str:
    """Joins values as `abridged` does, each in quotes: `'a', 'b' and 3 more`. No values give `none`."""
    return abridged(values, most, lambda name: quoted(name, 60)) or "none"


def choices(wrong: str, valid: Iterable[str]) -> str:
    """Gives sentences that suggest the nearest valid name for a wrong one, and list the valid names."""
    names = list(valid)
    nearest = get_close_matches(wrong.lower()[:100], names, n=1)
    guess = f"Did you mean {quoted(nearest[0])}? " if nearest else ""
    return f"{guess}There are: {listed(names)}."


@contextmanager
def explained_os_errors() -> Iterator[None]:
    """Turns an `OSError` into a `KillgateError` that names the file."""
    try:
        yield
    except OSError as error:
        if error.errno == errno.ENOSPC:
            raise KillgateError(DISK_FULL) from None
        if isinstance(error, FileNotFoundError) and error.filename:
            raise KillgateError(f"There is no file at {error.filename}.") from None
        raise KillgateError(
            f"{error.filename or 'A file'} can't be used: {error.strerror or error}."
        ) from None
