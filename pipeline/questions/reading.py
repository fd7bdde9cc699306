"""Asks how each input is read: its format, its encoding, its sheets, its header and its footer."""

from collections import deque
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from ..common.errors import KillgateError
from ..common.footer_words import is_footer_word, names_a_total
from ..common.formats import FORMATS, READING_KEYS, Format
from ..common.language import tr
from ..config import ALL_SHEETS, Reading
from ..config.values import describe_error
from ..engine import Engine
from ..inputs import files
from ..inputs.preview import preview_table, read_top
from ..inputs.readers import header
from ..inputs.readers.header import IsUsualHeading, TableTop
from ..inputs.readers.json_records import WHOLE_DOCUMENT, record_lists
from ..inputs.readers.text import open_text
from ..inputs.readers.workbook import open_workbook
from ..inputs.table import Request
from . import obvious
from .blocks import ask_if_sideways, blocks_of, stacked, turned
from .conversion import Conversion, MustBeConverted
from .formats import ask_format, ask_inner_folder
from .interview import ROLES, Interview, needed, only
from .matrix import ask_if_a_matrix, read_matrix
from .question import Choice
from .separate_rows import ask_if_on_separate_rows
from .tables import InputTable

_NO_HEADER = "none"
_MOST_FOOTER_ROWS = 6
_OFFERED_ROWS = 12
_SHOWN_CELLS = 6


@dataclass(frozen=True)
class OpenInput:
    """One input that has been opened. Boxes and masks have no `table`."""

    role: str
    format: Format
    path: Path
    table: InputTable | None = None

    @property
    def name(self) -> str:
        return self.path.name


class Reader:
    """Reads each table once, for as long as its files stay the same."""

    def __init__(self, engine: Engine, encoding: str | None) -> None:
        self.engine = engine
        self.encoding = encoding
        self._tables: dict[str, InputTable] = {}

    def table(
        self, role: str, source: Reading, is_heading: IsUsualHeading = obvious.is_heading
    ) -> InputTable:
        _, paths = files.local_files(role, source.path, source.format)
        stamps = [(path.resolve(), path.stat().st_mtime_ns, path.stat().st_size) for path in paths]
        identity = repr((role, stamps, source.model_dump(exclude={"path"})))
        if identity not in self._tables or any(map(Path.is_dir, paths)):
            self._tables[identity] = InputTable.of(
                preview_table(self.engine, role, source, is_heading)
            )
        return self._tables[identity]


def open_inputs(interview: Interview, reader: Reader) -> tuple[OpenInput, OpenInput]:
    """Opens the labels and the predictions. If they are the same rows, both have the same `table`."""
    labels = _open(interview, reader, "labels")
    if interview.is_one_file and labels.format.holds == "images":
        interview.put("predictions.format", labels.format.name)
    if not interview.is_one_file or labels.format.holds != "table":
        return labels, _open(interview, reader, "predictions")
    interview.copy(*ROLES, "format", "encoding")
    if labels.format.name == "matrix":
        interview.copy(*ROLES, "sheet")
    _ask_table_in_file(interview, "predictions", labels.format, labels.path)
    if any(
        interview.get(f"labels.{key}") != interview.get(f"predictions.{key}")
        for key in ("sheet", "records")
    ):
        table = _read_table(interview, reader, "predictions", labels.format, labels.path)
        return labels, OpenInput("predictions", labels.format, labels.path, table)
    interview.copy(*ROLES, *READING_KEYS)
    own, interview.topic = labels.table, "columns"
    if own and labels.format.name != "matrix" and ask_if_on_separate_rows(interview, own):
        own = reader.table("predictions", source_of(interview, "predictions"))
    return labels, OpenInput("predictions", labels.format, labels.path, own)


def source_of(interview: Interview, role: str, **changes: Any) -> Reading:
    """Gives the keys that the config has so far for reading an input."""
    keys = {key: interview.get(f"{role}.{key}") for key in ("path", "format", *READING_KEYS)}
    try:
        return Reading.model_validate(keys | changes)
    except ValidationError as error:
        path, message = describe_error(error.errors()[0], role)
        raise KillgateError(f"{'.'.join(path)}: {message}") from None


def _open(interview: Interview, reader: Reader, role: str) -> OpenInput:
    path = files.matches(role, source_of(interview, role).path)[0]
    ask_format(interview, role, path)
    ask_inner_folder(interview, role, path)
    source = source_of(interview, role)
    kind, paths = files.local_files(role, source.path, source.format)
    if kind.name in {"csv", "json", "jsonl"}:
        _ask_encoding(interview, role, paths[0], reader.encoding)
    if kind.is_annotation:
        return OpenInput(role, kind, paths[0])
    if (
        role == "labels"
        and kind.name in {"csv", "excel"}
        and interview.is_one_file
        and not interview.has("labels.class")
    ):
        ask_if_a_matrix(
            interview, source_of(interview, role), paths[0], is_workbook=kind.name == "excel"
        )
    if interview.get(f"{role}.format") == "matrix":
        table = read_matrix(
            interview, source_of(interview, role), lambda source: reader.table(role, source)
        )
        return OpenInput(role, FORMATS["matrix"], paths[0], table)
    _ask_table_in_file(interview, role, kind, paths[0])
    return OpenInput(role, kind, paths[0], _read_table(interview, reader, role, kind, paths[0]))


def _ask_encoding(interview: Interview, role: str, path: Path, stated: str | None) -> None:
    """`stated` is only for the input that needs it, since the model's own file is seldom in GBK."""
    if _first_lines(path, "utf-8-sig") is not None:
        return
    if stated:
        interview.put(f"{role}.encoding", stated)
    encodings = {
        "utf-16": ("utf-16", tr("Unicode text (UTF-16)")),
        "big5": ("cp950", tr("Traditional Chinese (Big5)")),
        "gbk": ("gb18030", tr("Simplified Chinese (GBK)")),
        "cp932": ("cp932", tr("Japanese (Shift JIS)")),
        "cp949": ("cp949", tr("Korean")),
        "cp874": ("cp874", tr("Thai")),
        "cp1250": ("cp1250", tr("Central European")),
        "cp1252": ("cp1252", tr("Western European")),
    }
    choices = [
        Choice(name, label, lines)
        for name, (codec, label) in encodings.items()
        if (lines := _first_lines(path, codec))
    ]
    if choices:
        text = tr("Which of these shows the text of {file} correctly?", file=path.name)
        default = "utf-16" if [choice.value for choice in choices] == ["utf-16"] else None
        needed(interview.fill(f"{role}.encoding", "one", text, choices, default=default))


def _first_lines(path: Path, codec: str) -> tuple[str, ...] | None:
    """Gives the first lines that aren't plain ASCII, or None if the file isn't in this encoding."""
    found: list[str] = []
    with suppress(KillgateError, UnicodeError), open_text(path, codec) as file:
        for line in file:
            if "\0" in line:
                return None
            if len(found) < 2 and (codec == "utf-16" or not line.isascii()):
                found.append(line.strip()[:60])
        return tuple(found)
    return None


def _ask_table_in_file(interview: Interview, role: str, kind: Format, path: Path) -> None:
    """Asks which sheets of a workbook, or which list of a JSON document, hold the input."""
    source = source_of(interview, role)
    if kind.name == "excel":
        if not (sheets := dict(_headings_by_sheet(role, source, path))):
            raise header.no_rows(path.as_posix())
        if list(sheets) != open_workbook(path).visible_names[:1]:
            _ask_sheets(interview, role, path, sheets)
    elif kind.name == "json":
        _, paths = files.local_files(role, source.path, source.format)
        if not (lists := record_lists(Request(role, source, paths, {}, {}), path)):
            return
        labels = {WHOLE_DOCUMENT: tr("The whole file")}
        choices = [
            Choice(name, labels.get(name, name), _shown(names)) for name, names in lists.items()
        ]
        default = _obvious_table(role, lists)
        text = _which_table(role, path)
        importance = "normal" if len(lists) > 1 else "extra"
        needed(
            interview.fill(
                f"{role}.records", "one", text, choices, default=default, importance=importance
            )
        )


def _ask_sheets(interview: Interview, role: str, path: Path, sheets: dict[str, list[str]]) -> None:
    key = f"{role}.sheet"
    if interview.has(key):
        return
    choices = [Choice(name, name, _shown(names)) for name, names in sheets.items()]
    if len(sheets) > 1 and len({frozenset(filter(None, names)) for names in sheets.values()}) == 1:
        choices.insert(0, Choice(ALL_SHEETS, tr("All the sheets, as one table")))
    default = [name] if (name := _obvious_table(role, sheets)) else None
    if role == "predictions" and interview.is_one_file:
        chosen = interview.names("labels.sheet")
        headings = sheets.get(only(chosen) or "")
        if headings is None or (
            any(map(obvious.is_answer, headings)) and any(map(obvious.is_truth, headings))
        ):
            default = chosen
    hint = tr("Choose several sheets if the rows go on from one sheet to the next.")
    text = _which_table(role, path)
    chosen = needed(interview.ask(key, "many", text, choices, default=default, hint=hint))
    interview.put(key, ALL_SHEETS if ALL_SHEETS in chosen else only(chosen) or chosen)


def _which_table(role: str, path: Path) -> str:
    if role == "labels":
        return tr("Where in {file} are the true results?", file=path.name)
    return tr("Where in {file} are the decisions that you want to check?", file=path.name)


def _obvious_table(role: str, headings: dict[str, list[str]]) -> str | None:
    """Gives the only table, or the only one that has a usual heading for the role."""
    tests = [obvious.is_truth] if role == "labels" else [obvious.is_answer, obvious.is_score]
    suited = (
        table
        for table, names in headings.items()
        if any(test(name) for name in names for test in tests)
    )
    return only(headings) or only(suited)


def _headings_by_sheet(role: str, source: Reading, path: Path) -> Iterator[tuple[str, list[str]]]:
    """Gives each sheet that isn't empty, with its likeliest header."""
    for sheet in open_workbook(path).visible_names:
        top = read_top(role, source.model_copy(update={"sheet": [sheet]}), obvious.is_heading)
        if top and top.header.names:
            yield sheet, top.header.names


def _shown(cells: list[str]) -> tuple[str, ...]:
    return tuple(cell.strip()[:40] for cell in cells if cell.strip())[:_SHOWN_CELLS]


def _read_table(
    interview: Interview, reader: Reader, role: str, kind: Format, path: Path
) -> InputTable:
    is_heading: IsUsualHeading = obvious.is_heading
    if top := read_top(role, source_of(interview, role), is_heading):
        if top.needs_whitespace_separator:
            interview.put(f"{role}.separator", "whitespace")
        if interview.is_one_file and ask_if_sideways(interview, top):
            raise MustBeConverted(_turn(interview, reader, role, top))
        if interview.is_one_file and blocks_of(top.header.names):
            raise MustBeConverted(_stack_blocks(interview, reader, role, path, top))
        if top.header.names and not interview.has(f"{role}.header", f"{role}.skip"):
            is_heading = _ask_header(interview, role, path, top)

    def read(**changes: int) -> InputTable:
        return reader.table(role, source_of(interview, role, **changes), is_heading)

    if top and not interview.has(f"{role}.skip_last"):
        _ask_footer(interview, role, path, read)
    table = read()
    if kind.holds == "images":
        # The folder's name is there twice, once under each role's name for it.
        own = ("id", role.removesuffix("s"))
        return replace(table, columns=tuple(c for c in table.columns if c.name in own))
    return table


def _turn(interview: Interview, reader: Reader, role: str, top: TableTop) -> Conversion:
    """A sideways table starts at its first row that is over half full. Rows above that are titles."""
    width = len(top.header.names)
    full_rows = (n for n, row in enumerate(top.rows) if 2 * sum(map(bool, row)) > width)
    first = next(full_rows, top.header.start)
    return turned(reader.table(role, source_of(interview, role, header=False, skip=first)))


def _stack_blocks(
    interview: Interview, reader: Reader, role: str, path: Path, top: TableTop
) -> Conversion:
    def read(**changes: int) -> InputTable:
        return reader.table(
            role, source_of(interview, role, header=False, skip=top.header.end, **changes)
        )

    _ask_footer(interview, role, path, read)
    return stacked(top.header.names, read())


def _ask_header(interview: Interview, role: str, path: Path, top: TableTop) -> IsUsualHeading:
    """Asks which row has the columns' names. Gives a test by which the preview finds that row."""
    last = max(_OFFERED_ROWS, top.header.end)
    choices = [
        Choice(str(number), tr("Row {number}", number=number), _shown(row))
        for number, row in enumerate(top.rows[:last], 1)
        if row
    ]
    choices.append(Choice(_NO_HEADER, tr("No row has them.")))
    found = str(top.header.start + 1)
    # A DataFrame that was printed has no heading over its index, so its rows have one more cell.
    widths = {len(row) for row in top.rows_below_header}
    is_printed = top.needs_whitespace_separator and widths == {len(top.header.names) + 1}
    answer = interview.ask(
        f"{role}.header",
        "one",
        tr("Which row of {file} has the names of the columns?", file=path.name),
        choices,
        keys=(f"{role}.header", f"{role}.skip"),
        default=_NO_HEADER if is_printed or _header_is_a_sample(top) else found,
        importance="extra",
    )
    if needed(answer) == _NO_HEADER:
        interview.put(f"{role}.header", False)
        first = interview.ask(
            f"{role}.skip",
            "one",
            tr("Which row of {file} has the first part?", file=path.name),
            choices[:-1],
            default=str(top.header.end + 1) if is_printed else choices[0].value,
            importance="extra",
        )
        if needed(first) != choices[0].value:
            interview.put(f"{role}.skip", int(first) - 1)
    elif answer != found or (f"{role}.header" in interview.answers and answer != "1"):
        interview.put(f"{role}.skip", int(answer) - 1)
        return set(filter(None, top.rows[int(answer) - 1])).__contains__
    return obvious.is_heading


def _header_is_a_sample(top: TableTop) -> bool:
    """Tells whether the likeliest header is really the first row of a file with no header."""
    names = top.header.names
    usual = header.count_usual_headings(names, obvious.is_heading)
    recurs_below = any(
        name and name == cell
        for row in top.rows_below_header
        for name, cell in zip(names, row, strict=False)
    )
    return usual < 2 if recurs_below else usual == 0 and obvious.is_value(names[0])


def _ask_footer(
    interview: Interview, role: str, path: Path, read: Callable[..., InputTable]
) -> None:
    """Asks for `skip_last`. In a text file, a footer with too few cells makes the table unreadable."""
    hint = tr("Empty rows don't count.")
    try:
        table = read()
        default: str | None = str(_count_footer_rows(table))
        lines = [f"[{' '.join(_shown(row))[:40]}]" for row in table.last_rows[-_MOST_FOOTER_ROWS:]]
    except KillgateError:
        if not any(_can_be_read(read, rows) for rows in range(1, _MOST_FOOTER_ROWS)):
            raise
        default = None
        lines = _last_lines(path, source_of(interview, role).codec)
    if lines:
        hint += " " + tr("The file ends with these rows: {rows}", rows=" ".join(lines))
    answer = interview.fill(
        f"{role}.skip_last",
        "count",
        tr("How many rows at the end of {file} are totals, notes or signatures?", file=path.name),
        default=default,
        usual="0",
        hint=hint,
        importance="extra" if default == "0" else "normal",
    )
    needed(answer)


def _last_lines(path: Path, codec: str) -> list[str]:
    """Gives the last lines that aren't empty, each in brackets, or none if the file isn't text."""
    with suppress(KillgateError), open_text(path, codec) as file:
        last = deque(filter(None, (line.strip(" ,;\t\n") for line in file)), _MOST_FOOTER_ROWS)
        return [f"[{line[:40]}]" for line in last]
    return []


def _can_be_read(read: Callable[..., InputTable], skip_last: int) -> bool:
    with suppress(KillgateError):
        return bool(read(skip_last=skip_last))
    return False


def _count_footer_rows(table: InputTable) -> int:
    """A footer starts with a word such as Total. Below that, a row may also just have few cells."""
    usual_width, found = max(sum(map(bool, row)) for row in table.first_rows), 0
    for count, row in enumerate(reversed(table.last_rows), 1):
        first = next(filter(None, row), "")
        if names_a_total(first) or is_footer_word(first):
            found = count
        elif sum(map(bool, row)) >= usual_width:
            break
    return found if found < table.rows else 0
