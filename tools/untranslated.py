"""Lists the sentences in the source that no `tr` wraps. A test uses it to keep that list empty.

A sentence is known by its words, so a message of one or two words is not found.
"""

import ast
import re
import sys
from pathlib import Path

from .translations import MARKERS

# These calls take the words that killgate looks for in a user's headings.
_WORD_LISTS = {"_has_one_of", "_any_of"}
# The text in these calls is for programmers or editors.
_NOT_FOR_USERS = {"LookupError", "NotImplementedError", "AttributeError", "Field", "compile"}
_SQL = re.compile(r"\b(SELECT|CASE|WHEN|WHERE|FROM|AND|OR|AS|IS|IN|NOT|JOIN|OVER|SET)\b")
_SENTENCE = re.compile(r"\b[A-Za-z][a-z']* [a-z']+,? [a-z']{2,}\b")
# Put this on or above the line on which such text starts, if it is no message.
_NO_MESSAGE = "# no message"


def _text(node):
    if isinstance(node, ast.JoinedStr):
        return "".join(
            part.value if isinstance(part, ast.Constant) else "#" for part in node.values
        )
    return node.value if isinstance(node, ast.Constant) and isinstance(node.value, str) else None


def _sentences(node):
    if isinstance(node, ast.Call):
        name = getattr(node.func, "id", None) or getattr(node.func, "attr", None)
        if name in _NOT_FOR_USERS | _WORD_LISTS:
            return
        if name in MARKERS:
            for child in [*node.args, *node.keywords]:
                if not isinstance(child, ast.Constant):
                    yield from _sentences(child)
            return
        # A list of words, such as "id name serial".split().
        if name == "split" and isinstance(node.func.value, ast.Constant):
            return
    is_docstring = isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
    if is_docstring or isinstance(node, ast.Assert):
        return
    if (text := _text(node)) is not None:
        if _SENTENCE.search(text) and not _SQL.search(text):
            yield node.lineno, text
        return
    for child in ast.iter_child_nodes(node):
        yield from _sentences(child)


def untranslated(*places):
    for place in map(Path, places):
        for path in sorted(place.rglob("*.py")) if place.is_dir() else [place]:
            source = path.read_text("utf-8")
            lines = source.splitlines()
            for line, text in _sentences(ast.parse(source)):
                if _NO_MESSAGE not in lines[line - 1] and _NO_MESSAGE not in lines[line - 2]:
                    yield f"{path.as_posix()}:{line}: {text[:80]!r}"


if __name__ == "__main__":
    print(*untranslated(*sys.argv[1:]), sep="\n")
