"""The key `names`: from what an input writes to the names of classes."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from ..common.errors import KillgateError, quoted
from ..common.language import tr
from ..common.names import fold, trimmed
from ..common.verdict_words import reads_like_good
from ..config import Input, document
from .readers.text import open_text

# The first line of LabelMe's labels.txt. It stands for -1, which a PNG stores as 255.
LABELME_IGNORE = "__ignore__"
# A line of CVAT's labelmap.txt: a class, its colour, its parts and its actions.
_CVAT_LINE = re.compile(r"([^:]+):\s*(?:(\d+)\s*,\s*(\d+)\s*,\s*(\d+))?\s*:[^:]*:[^:]*")
# Its heading, or a line with no parts and no actions.
_CVAT_MARK = re.compile(r"^#\s*label\s*:\s*color|:[\d, ]*::$")


@dataclass(frozen=True)
class Renaming:
    """A map renames some values, and leaves the others. A list is `closed`: any other value is a fault.

    CVAT's file also says which class is the `background`, and has its colours in an order.
    """

    names: dict[str, str] = field(default_factory=dict)
    closed: bool = False
    background: tuple[str, ...] = ()
    keys_by_index: tuple[str, ...] = ()

    def apply(self, value: str) -> str | None:
        if fold(value) in self.names:
            return self.names[fold(value)]
        return None if self.closed and fold(value) not in map(fold, self.names.values()) else value

    def name_of(self, value: str) -> str:
        """As `apply`, but a value that a closed list lacks stays as it is."""
        return self.apply(value) or value

    def may_mean_good(self, value: str, good: Iterable[str]) -> bool:
        """True if the value names one of the `good` classes, or is a usual word such as PASS."""
        return fold(self.name_of(value)) in map(fold, good) or reads_like_good(value)


def renaming(source: Input) -> Renaming:
    if isinstance(source.names, str):
        return _read(Path(source.names), source)
    if isinstance(source.names, list):
        return _numbered(source.names)
    return Renaming({fold(value): name for value, name in (source.names or {}).items()})


def _numbered(names: list[str], start: int = 0) -> Renaming:
    return Renaming({str(index): name for index, name in enumerate(names, start)}, closed=True)


def _read(path: Path, source: Input) -> Renaming:
    if path.suffix.lower() in {".yaml", ".yml", ".json"}:
        content = document.read(path).content
        names = content.get("names", content) if isinstance(content, dict) else content
        if not isinstance(names, dict):
            return _numbered(_checked(path, names))
        _checked(path, list(names.values()))
        return Renaming({fold(value): name for value, name in names.items()}, closed=True)
    with open_text(path, source.codec) as file:
        lines = [trimmed(line) for line in file.read().rstrip().split("\n")]
    if any(map(_CVAT_MARK.search, lines)):
        return _cvat(path, lines, for_masks=source.is_mask)
    if _checked(path, lines)[0] != LABELME_IGNORE:
        return _numbered(lines)
    in_a_png = {"255": LABELME_IGNORE} if source.is_mask else {}
    return Renaming(in_a_png | _numbered(lines, start=-1).names, closed=True)


def _checked(path: Path, names: object) -> list[str]:
    if not (isinstance(names, list) and names and all(isinstance(n, str) and n for n in names)):
        raise KillgateError(
            tr(
                "{file} is not a names file (a list of class names). Write one class on each "
                "line, with no blank line between them. In a YAML file, put a list or a map of "
                "the classes under the key names.",
                file=path.as_posix(),
            )
        )
    return names


def _cvat(path: Path, lines: list[str], *, for_masks: bool) -> Renaming:
    entries = []
    for number, line in enumerate(lines, 1):
        if not line or line.startswith("#"):
            continue
        if not (entry := _CVAT_LINE.fullmatch(line)):
            raise KillgateError(
                tr(
                    "{file} looks like CVAT's labelmap.txt, but line {number} is {line}. Write "
                    "the class, a colon, and three numbers with commas between them, as in "
                    "scratch:250,50,83::",
                    file=path.as_posix(),
                    number=number,
                    line=quoted(line),
                )
            )
        entries.append(entry)
    names = _checked(path, [trimmed(entry[1]) for entry in entries])
    if not (for_masks and all(entry[2] for entry in entries)):
        return _numbered(names)
    by_colour: dict[str, str] = {}
    for name, entry in zip(names, entries, strict=True):
        channels = [int(channel) for channel in entry.groups()[1:]]
        if max(channels) > 255:
            raise KillgateError(
                tr(
                    "In {file}, the colour of {name} has a number over 255. Write three numbers from 0 to 255.",
                    file=path.as_posix(),
                    name=quoted(name),
                )
            )
        colour = f"#{bytes(channels).hex()}"
        if colour in by_colour:
            raise KillgateError(
                tr(
                    "{file} gives {first} and {second} the same colour, so a mask can't tell them apart. "
                    "Change one colour in CVAT, and export again.",
                    file=path.as_posix(),
                    first=quoted(by_colour[colour]),
                    second=quoted(name),
                )
            )
        by_colour[colour] = name
    return Renaming(by_colour, True, background=("background",), keys_by_index=tuple(by_colour))
