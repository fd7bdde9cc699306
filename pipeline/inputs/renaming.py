"""The key `names`: from what an input writes to the names of classes."""

from dataclasses import dataclass, field
from pathlib import Path

from ..common.errors import KillgateError
from ..common.names import fold, trimmed
from ..config import Input, document
from .readers.text import open_text


@dataclass(frozen=True)
class Renaming:
    """A map renames some values. A list is closed: an index that it lacks is a fault."""

    names: dict[str, str] = field(default_factory=dict)
    closed: bool = False

    def apply(self, value: str) -> str | None:
        if fold(value) in self.names:
            return self.names[fold(value)]
        return None if self.closed and fold(value) not in map(fold, self.names.values()) else value


def renaming(source: Input) -> Renaming:
    names = (
        _read(Path(source.names), source.codec) if isinstance(source.names, str) else source.names
    )
    if isinstance(names, list):
        return Renaming({str(index): name for index, name in enumerate(names)}, closed=True)
    closed = isinstance(source.names, str)
    return Renaming({fold(value): name for value, name in (names or {}).items()}, closed)


def _read(path: Path, codec: str) -> list[str] | dict[str, str]:
    if path.suffix.lower() in {".yaml", ".yml", ".json"}:
        content = document.read(path).content
        names = content.get("names", content) if isinstance(content, dict) else content
    else:
        with open_text(path, codec) as file:
            names = [trimmed(line) for line in file.read().rstrip().split("\n")]
    values = list(names.values()) if isinstance(names, dict) else names
    if not (isinstance(values, list) and values and all(isinstance(v, str) and v for v in values)):
        raise KillgateError(
            f"{path.as_posix()} is not a names file. Give one class a line with no blank line "
            "between, or YAML with a list or a map under the key names."
        )
    return names if isinstance(names, dict) else values
