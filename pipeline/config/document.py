"""Reads YAML as plain text, lists and maps, and remembers the line of each key."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import yaml

from ..common import limits
from ..common.errors import KillgateError
from ..common.language import tr, tr_later

KeyPath = tuple[str, ...]

_BACKSLASH = tr_later(
    "In double quotes, a backslash starts an escape code. Write a Windows path or "
    "a pattern in single quotes, as in 'D:\\new\\labels.csv'."
)
_PATH_KEYS = {"path", "names", "inspected", "image_folder", "output", "artifacts"}
# A word in the parser's error, with the advice that fits it.
_SYNTAX_HINTS = {
    "escape": _BACKSLASH,
    "\\t": tr_later("Indent with spaces, not tabs."),
    "alias": tr_later('Put a * in quotes: "*".'),
}


@dataclass
class Document:
    """A config as it was written, before its keys are checked.

    Each value in `content` stays text, so that NO, 001 and 1.10 can be names. An empty value is
    None. `lines` has the line of each key. `overrides` has each `--set`, and `before_overrides` has
    the value that it replaced. `before_frames` has the keys of each input that was replaced from
    Python.
    """

    name: str
    content: Any = None
    lines: dict[KeyPath, int] = field(default_factory=dict)
    overrides: dict[str, str] = field(default_factory=dict)
    before_overrides: dict[str, Any] = field(default_factory=dict)
    before_frames: dict[str, Any] = field(default_factory=dict)

    def problem(self, path: Sequence[str], message: str) -> str:
        """Puts the place of a key before a message: its file and line, or the `--set` that gave it."""
        key = ".".join(path)
        if any(f"{key}.".startswith(f"{override}.") for override in self.overrides):
            return f"--set {key}: {message}"
        known = (self.lines.get(tuple(path[:end])) for end in range(len(path), 0, -1))
        line = next(filter(None, known), None)
        place = _place(self.name, line) if line else self.name
        return f"{place}: {key}: {message}" if key else f"{place}: {message}"

    def override(self, assignment: str) -> None:
        """Applies one `--set KEY=VALUE`. The key is dotted, and the value is YAML."""
        key, equals, value = assignment.partition("=")
        key = key.strip()
        if not equals or not key:
            raise KillgateError(
                tr(
                    "--set {assignment}: This option needs a key and a value. Write KEY=VALUE, as "
                    "in output=out.",
                    assignment=assignment,
                )
            )
        node, rest = self.content, key
        while True:
            # A key that exists is not split at its dots, so a class may be called 0.5mm.
            present = (name for name in node if f"{rest}.".startswith(f"{name}."))
            head = max(present, key=len, default=rest.partition(".")[0])
            if head == rest:
                break
            if node.get(head) is None:
                node[head] = {}
            node, rest = node[head], rest[len(head) + 1 :]
            if not isinstance(node, dict):
                raise KillgateError(
                    tr(
                        "--set {key}: The key {parent} has no keys under it. Set {parent} as a "
                        "whole, as in --set {parent}=VALUE.",
                        key=key,
                        parent=key.removesuffix(f".{rest}"),
                    )
                )
        self.before_overrides.setdefault(key, node.get(head))
        node[head] = parse(value, f"--set {key}").content
        self.overrides[key] = value


def leaves(node: Any, path: KeyPath = ()) -> Iterator[tuple[KeyPath, Any]]:
    """Gives each plain value with the keys that lead to it. A list's items all have the list's keys."""
    if isinstance(node, dict) and node:
        for key, child in node.items():
            yield from leaves(child, (*path, key))
    elif isinstance(node, list) and node:
        for child in node:
            yield from leaves(child, path)
    else:
        yield path, node


def read(path: Path) -> Document:
    """Reads a YAML file, which must be UTF-8 and within the limit on its size."""
    name = path.as_posix()
    if path.exists() and not path.is_file():
        raise KillgateError(
            tr("{file} is a folder or a pipe, not a file. Give the path of a YAML file.", file=name)
        )
    try:
        with path.open("rb") as file:
            data = file.read(limits.CONFIG_BYTES + 1)
        if len(data) > limits.CONFIG_BYTES:
            raise _too_large(name)
        return parse(data.decode("utf-8-sig"), name)
    except UnicodeDecodeError:
        raise KillgateError(
            tr(
                "{file} is not UTF-8 text. Save it again with the encoding UTF-8. In Notepad, "
                "choose Save as, and then Encoding.",
                file=name,
            )
        ) from None
    except OSError as error:
        raise KillgateError(
            tr("{file} can't be read: {reason}.", file=name, reason=error.strerror)
        ) from None


def parse(text: str, name: str) -> Document:
    """Parses YAML text. `name` is what an error calls the text."""
    document = Document(name)
    try:
        root = yaml.compose(text, Loader=yaml.BaseLoader)
        document.content = _ContentBuilder(document).build(root, ()) if root else None
    except yaml.MarkedYAMLError as error:
        raise KillgateError(_describe_syntax_error(error, text, name)) from None
    except yaml.YAMLError as error:
        raise KillgateError(
            tr(
                "{file} is not valid YAML. The YAML reader says: {reason}.",
                file=name,
                reason=str(error).splitlines()[0],
            )
        ) from None
    except RecursionError:
        raise KillgateError(
            tr(
                "{file} is nested too deeply, or has a YAML alias that refers to itself. "
                "Write it with fewer levels, and without such an alias.",
                file=name,
            )
        ) from None
    return document


def from_mapping(content: Mapping[str, Any]) -> Document:
    """Makes a document from a Python dict, with each value as the text that YAML would have."""
    return Document("config", _as_text(content))


def _as_text(value: Any) -> Any:
    if isinstance(value, Mapping):
        return {_as_text(key): _as_text(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_as_text(item) for item in value]
    if isinstance(value, bool):
        return str(value).lower()
    return None if value is None else str(value)


def _place(file: str, line: int) -> str:
    return tr("{file}, line {line}", file=file, line=line)


def _too_large(name: str) -> KillgateError:
    return KillgateError(
        tr(
            "{file} is over the limit of 1 MB for a config. Each YAML alias counts at its "
            "full size. Check that this is the right file.",
            file=name,
        )
    )


def _describe_syntax_error(error: yaml.MarkedYAMLError, text: str, name: str) -> str:
    said = ", ".join(filter(None, [error.context, error.problem]))
    marks = [mark.line + 1 for mark in (error.context_mark, error.problem_mark) if mark]
    place = _place(name, marks[0]) if marks else name
    if len(set(marks)) > 1:
        place = tr("{file}, line {first} to {last}", file=name, first=marks[0], last=marks[1])
    hint = next((tr(hint) for sign, hint in _SYNTAX_HINTS.items() if sign in said), "")
    if not hint and any(sign in text for sign in "：\xa0\u3000"):
        hint = tr(
            "The file has a full-width or non-breaking colon or space. Use plain colons and spaces."
        )
    hint = hint or tr(
        "Look at line {line} and the line above it. Check the spaces at the start of each line, the "
        "space after each colon, and that each bracket and quote is closed.",
        line=max(marks, default=1),
    )
    message = tr("This is not valid YAML. The YAML reader says: {reason}.", reason=said)
    return f"{place}: {message} {hint}"


class _ContentBuilder:
    """Turns the parser's nodes into text, lists and maps. It stops aliases that expand too far."""

    def __init__(self, document: Document) -> None:
        self.document = document
        self.size = 0

    def build(self, node: yaml.Node, path: KeyPath) -> Any:
        self.size += 1 + (len(node.value) if isinstance(node, yaml.ScalarNode) else 0)
        if self.size > limits.CONFIG_BYTES:
            raise _too_large(self.document.name)
        if isinstance(node, yaml.MappingNode):
            return self._mapping(node, path)
        if isinstance(node, yaml.SequenceNode):
            return [self.build(item, path) for item in node.value]
        assert isinstance(node, yaml.ScalarNode)
        is_path = bool(path) and path[-1] in _PATH_KEYS
        # "D:\new" has a line break in it, which its writer didn't mean.
        if (
            is_path
            and node.style == '"'
            and not node.value.isprintable()
            and "\\" in _as_written(node)
        ):
            raise self._error(node, tr(_BACKSLASH))
        return node.value if node.value or node.style else None

    def _mapping(self, node: yaml.MappingNode, path: KeyPath) -> dict[str, Any]:
        merged: dict[str, Any] = {}
        own: dict[str, Any] = {}
        for key_node, value_node in node.value:
            key = self.build(key_node, ())
            if not isinstance(key, str):
                raise self._error(
                    key_node, tr("A key must be a name. It can't be empty, a list or a map.")
                )
            if key in own:
                first = self.document.lines[(*path, key)]
                raise self._error(
                    key_node,
                    tr(
                        "The key {key} is given twice (first on line {first}). Keep only one of the "
                        "two.",
                        key=key,
                        first=first,
                    ),
                )
            if key == "<<":
                merged |= self._merged(value_node, path)
                continue
            self.document.lines[(*path, key)] = key_node.start_mark.line + 1
            own[key] = self.build(value_node, (*path, key))
        return merged | own

    def _merged(self, node: yaml.Node, path: KeyPath) -> dict[str, Any]:
        """Gives the keys that `<<` brings in. Of several maps, the first one wins."""
        value = self.build(node, path)
        maps = value if isinstance(value, list) else [value]
        if not all(isinstance(item, dict) for item in maps):
            raise self._error(node, tr("The key << takes a map, or a list of maps."))
        return {key: item for mapping in reversed(maps) for key, item in mapping.items()}

    def _error(self, node: yaml.Node, message: str) -> KillgateError:
        return KillgateError(f"{_place(self.document.name, node.start_mark.line + 1)}: {message}")


def _as_written(node: yaml.Node) -> str:
    return (node.start_mark.buffer or "")[node.start_mark.pointer : node.end_mark.pointer]
