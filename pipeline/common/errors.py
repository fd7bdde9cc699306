"""The one kind of error that users see, and the helpers that word its messages."""

import errno
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from difflib import get_close_matches

from .language import tr, tr_count

# A problem shows at most this many examples.
EXAMPLES = 5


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


def fault(summary: str, examples: Sequence[str], fix: str | Sequence[str]) -> str:
    """Words one problem: what is wrong, the first few examples, and the fix.

    Each of several fixes gets a line, and should say when it is the right one.
    """
    fixes = [fix] if isinstance(fix, str) else list(fix)
    if len(fixes) == 1:
        advice = [tr("Fix: {fix}", fix=fixes[0])]
    else:
        advice = [tr("Fix it in one of these ways:"), *(f"- {each}" for each in fixes)]
    return "\n".join([summary, *(f"  {line}" for line in [*examples[:EXAMPLES], *advice])])


def disk_full() -> str:
    fixes = [
        tr("If you can free some space, do so for the output folder and the temporary folder."),
        tr(
            "If you have a larger disk, set the environment variable TMPDIR (TEMP on Windows) to a "
            "folder on that disk."
        ),
    ]
    return fault(tr("The disk is full."), [], fixes)


_COUNTED: dict[str, Callable[[int], str]] = {
    "artifact": lambda count: tr_count("{count:,} artifact", "{count:,} artifacts", count),
    "blank mask": lambda count: tr_count("{count:,} blank mask", "{count:,} blank masks", count),
    "box": lambda count: tr_count("{count:,} box", "{count:,} boxes", count),
    "cell": lambda count: tr_count("{count:,} cell", "{count:,} cells", count),
    "decision": lambda count: tr_count("{count:,} decision", "{count:,} decisions", count),
    "defective sample": lambda count: tr_count(
        "{count:,} defective sample", "{count:,} defective samples", count
    ),
    "good sample": lambda count: tr_count("{count:,} good sample", "{count:,} good samples", count),
    "field": lambda count: tr_count("{count:,} field", "{count:,} fields", count),
    "file": lambda count: tr_count("{count:,} file", "{count:,} files", count),
    "image": lambda count: tr_count("{count:,} image", "{count:,} images", count),
    "line": lambda count: tr_count("{count:,} line", "{count:,} lines", count),
    "mask": lambda count: tr_count("{count:,} mask", "{count:,} masks", count),
    "mistake": lambda count: tr_count("{count:,} mistake", "{count:,} mistakes", count),
    "name": lambda count: tr_count("{count:,} name", "{count:,} names", count),
    "pair": lambda count: tr_count("{count:,} pair", "{count:,} pairs", count),
    "part": lambda count: tr_count("{count:,} part", "{count:,} parts", count),
    "reject": lambda count: tr_count("{count:,} reject", "{count:,} rejects", count),
    "row": lambda count: tr_count("{count:,} row", "{count:,} rows", count),
    "sample": lambda count: tr_count("{count:,} sample", "{count:,} samples", count),
    "unit": lambda count: tr_count("{count:,} unit", "{count:,} units", count),
}


def counted(number: int, noun: str) -> str:
    """Gives a number with its noun, as in `1 row` or `1,200 boxes`."""
    return _COUNTED[noun](number)


def quoted(value: str, width: int = 120) -> str:
    """Gives a user's text in quotes, cut off after `width` characters."""
    return repr(value if len(value) <= width else value[:width] + "...")


def abridged(values: Iterable[str], most: int = 30, show: Callable[[str], str] = str) -> str:
    """Joins the first values and counts the rest, as in `a, b and 3 more`."""
    names = list(values)
    first = ", ".join(map(show, names[:most]))
    return (
        tr("{first} and {count:,} more", first=first, count=len(names) - most)
        if names[most:]
        else first
    )


def joined_with_and(names: Iterable[str]) -> str:
    """Joins one or more names, as in `labels.sheet and predictions.sheet`."""
    *first, last = names
    return tr("{first} and {last}", first=", ".join(first), last=last) if first else last


def listed(values: Iterable[str], most: int = 30) -> str:
    """Joins values as `abridged` does, each in quotes: `'a', 'b' and 3 more`. No values give `none`."""
    return abridged(values, most, lambda name: quoted(name, 60)) or tr("none")


def choices(wrong: str, valid: Iterable[str]) -> str:
    """Gives sentences that suggest the nearest valid name for a wrong one, and list the valid names."""
    names = list(valid)
    nearest = get_close_matches(wrong.lower()[:100], names, n=1)
    if nearest:
        return tr(
            "Did you mean {name}? The choices are: {names}.",
            name=quoted(nearest[0]),
            names=listed(names),
        )
    return tr("The choices are: {names}.", names=listed(names))


@contextmanager
def explained_os_errors() -> Iterator[None]:
    """Turns an `OSError` into a `KillgateError` that names the file."""
    try:
        yield
    except OSError as error:
        if error.errno == errno.ENOSPC:
            raise KillgateError(disk_full()) from None
        if isinstance(error, FileNotFoundError) and error.filename:
            raise KillgateError(tr("There is no file at {path}.", path=error.filename)) from None
        if error.errno == errno.ELOOP and error.filename:
            raise KillgateError(
                tr(
                    "{path} is a link that leads back to itself. Remove the link.",
                    path=error.filename,
                )
            ) from None
        name, reason = error.filename or tr("A file"), error.strerror or error
        raise KillgateError(
            tr("{path} can't be used: {reason}.", path=name, reason=reason)
        ) from None
