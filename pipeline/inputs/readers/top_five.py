"""Reads the text files that Ultralytics writes for a classifier with `save_txt`, one for each image.

A file has up to five lines, with the likeliest class first:

    0.90 cold solder
    0.10 OK
"""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from pathlib import Path

from ...common.errors import KillgateError, Problems, counted, fault, quoted
from ...common.language import tr, tr_later
from ...engine import DuckDB
from .. import files, table
from ..table import Cells, Request
from .text import not_text

FORMAT = "yolo_cls"
_COLUMNS = ["id", "prediction"]
_MOST_LINES = 5
# Five probabilities that were rounded to two decimals can miss a sum of 1 by this much.
_ROUNDING = 0.03
_MOST_BYTES = 2**16
_SAMPLED_FILES = 12
_LINE = re.compile(r"(0?\.\d+|1\.0+)\s+(\S.*)")
_BOX = re.compile(r"\S+(\s+[-+.\de]+){4,}")

# Each kind of faulty file: what was found, and the fix.
_Fault = tuple[str, str]
_EMPTY = (
    tr_later(
        "{role}: killgate found {files} with no answer. The file is empty, so its image has no class from the model."
    ),
    tr_later("Run Ultralytics' predict again, and save the results in a new folder."),
)
_BOXES = (
    tr_later(
        "{role}: killgate found {files} with a detector's boxes. The format yolo_cls is for a classifier."
    ),
    tr_later("If the model is a detector, set format: yolo."),
)
_OTHER_LINE = (
    tr_later("{role}: killgate found {files} with a line that it can't read."),
    tr_later(
        "Each line must have a probability from 0 to 1 and then a class, as in '0.93 scratch'. If "
        "the model didn't write the file, move it out of the folder."
    ),
)
_APPENDED = (
    tr_later(
        "{role}: killgate found {files} with more than one answer. If a file already exists, "
        "Ultralytics adds the new answer at its end. So the first answer may be from an older "
        "model."
    ),
    tr_later(
        "Run Ultralytics' predict again, and save the results in a new folder. If images in "
        "different folders have the same name, run predict once for each of those folders."
    ),
)
_OUT_OF_ORDER = (
    tr_later(
        "{role}: killgate found {files} whose first line doesn't have the highest probability. "
        "killgate reads the first line as the model's answer, so it would read the wrong class."
    ),
    tr_later("Use the files as Ultralytics wrote them."),
)


def read(engine: DuckDB, request: Request) -> Cells:
    """Gives a row for each file. Its id is its path in the folder, without `.txt`."""
    hint = tr(
        "The format yolo_cls has no scores, and gives only the likeliest class of each image. So "
        "remove any key that names another column."
    )
    found = request.find(_COLUMNS, tr("The folder {path}", path=request.source.path[0]), [hint])

    def rows() -> Iterator[list[object]]:
        faulty: dict[_Fault, list[str]] = {}
        for file, name in _named_files(request):
            lines = _filled_lines(request, file)
            if problem := _fault_of(lines):
                faulty.setdefault(problem, []).append(f"{file}: {quoted(' | '.join(lines))}")
                continue
            cells = (name.rpartition(".")[0], _answers(lines)[0][1])
            yield [file, 1, *(cells[index] for index in found.values())]
        Problems(
            fault(
                tr(summary, role=request.role, files=counted(len(examples), "file")),
                examples,
                tr(fix),
            )
            for (summary, fix), examples in faulty.items()
        ).stop_if_any()

    return table.staged(engine, _COLUMNS, found, rows(), table.lines)


def is_top_five_folder(folder: Path) -> bool:
    names = files.members(folder, FORMAT) if folder.is_dir() else []
    names = [name for name in names if _is_of_an_image(name)][:_SAMPLED_FILES]
    starts = (_start_of(str(folder / name)).decode("utf-8-sig", "replace") for name in names)
    return bool(names) and all(looks_like_top_five(start.splitlines()) for start in starts)


def looks_like_top_five(lines: Sequence[str]) -> bool:
    """Tells whether the lines are one or more whole answers, and not a table of scores and classes."""
    filled = list(filter(None, map(str.strip, lines)))
    if not filled or len(answers := _answers(filled)) < len(filled):
        return False
    size = min(len({name for _, name in answers}), _MOST_LINES)
    blocks = [answers[start : start + size] for start in range(0, len(answers), size)]
    return size > 1 and all(len(block) == size and _is_a_whole_answer(block) for block in blocks)


def _is_a_whole_answer(answers: Sequence[tuple[float, str]]) -> bool:
    """With fewer than five classes, a file has them all, and their probabilities sum to 1."""
    total = sum(probability for probability, _ in answers)
    least = 0 if len(answers) == _MOST_LINES else 1 - _ROUNDING
    return least <= total <= 1 + _ROUNDING and _is_in_order(answers) and not _has_repeats(answers)


def _named_files(request: Request) -> Iterator[tuple[str, str]]:
    """Gives each file, with its path inside the folder or below the glob's first wildcard."""
    above_globs = list(filter(None, map(files.glob_folder, request.source.path)))
    for path in request.files:
        if path.is_dir():
            folder, names = path, files.members(path, FORMAT)
            if not names:
                raise KillgateError(
                    tr(
                        "{role}.path: {folder} holds no .txt file. Run predict with "
                        "save_txt=True. Ultralytics then writes the files into a folder named "
                        "labels.",
                        role=request.role,
                        folder=path.as_posix(),
                    )
                )
        else:
            folder = next(filter(path.is_relative_to, above_globs), path.parent)
            names = [path.relative_to(folder).as_posix()]
        prefix = folder.as_posix()
        yield from ((f"{prefix}/{name}", name) for name in names if _is_of_an_image(name))


def _is_of_an_image(name: str) -> bool:
    return name.lower().endswith(".txt") and name.lower().rpartition("/")[2] != "classes.txt"


def _start_of(file: str) -> bytes:
    # Without a Path or a buffer, a small file is read several times more quickly.
    with open(file, "rb", buffering=0) as opened:  # noqa: PTH123
        return opened.read(_MOST_BYTES)


def _filled_lines(request: Request, file: str) -> list[str]:
    try:
        text = _start_of(file).decode(request.source.codec)
    except UnicodeError:
        raise not_text(Path(file), request.source.codec, *request.roles) from None
    return list(filter(None, map(str.strip, text.splitlines())))


def _answers(lines: Sequence[str]) -> list[tuple[float, str]]:
    """Gives the probability and the class of each line that has them."""
    return [(float(found[1]), found[2]) for found in map(_LINE.fullmatch, lines) if found]


def _fault_of(lines: Sequence[str]) -> _Fault | None:
    if not lines:
        return _EMPTY
    if len(answers := _answers(lines)) < len(lines):
        return _BOXES if _BOX.fullmatch(lines[0]) else _OTHER_LINE
    total = sum(probability for probability, _ in answers)
    if len(answers) > _MOST_LINES or _has_repeats(answers) or total > 1 + _ROUNDING:
        return _APPENDED
    return None if _is_in_order(answers) else _OUT_OF_ORDER


def _has_repeats(answers: Sequence[tuple[float, str]]) -> bool:
    return len({name for _, name in answers}) < len(answers)


def _is_in_order(answers: Sequence[tuple[float, str]]) -> bool:
    return all(above[0] >= below[0] for above, below in pairwise(answers))
