"""The mistakes of `report.html`: some as pictures, and thousands as data for its script to filter."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING, Any, NamedTuple

from markupsafe import Markup

from ..results.evaluation import Evaluation
from ..tally.mistakes import FOR_EACH_VALUE, PICTURED
from ..tally.model import Mistake, Mistakes, MistakeTags
from ..wording.parts import Cell, Table, slice_value
from ..wording.words import Said, Text, tidy
from .content import mistakes
from .content.matrix import column_names
from .content.mistakes import MistakeColumn
from .content.report import Report
from .templating import as_data

if TYPE_CHECKING:
    from .pictures.thumbnails import Thumbnail

_WITHOUT_SCRIPT = 50
# A facet, such as a slice; one value of it, in words; and the value's mark, if it has one.
Tag = tuple[str, str, str]


class Card(NamedTuple):
    """`row` is the mistake's place in the data, and `cells` are by the keys of its columns."""

    mistake: Mistake
    row: int
    cells: dict[str, Cell]
    views: "list[Thumbnail]"
    remarks: list[Said]


@dataclass(frozen=True)
class Gallery:
    """`table` has the first rows, for a browser that runs no script."""

    summary: Said
    notes: list[Said]
    columns: dict[str, MistakeColumn]
    cards: list[Card]
    table: Table
    data: Markup


def gallery(report: Report, evaluation: Evaluation, room: int) -> Gallery:
    """`room` is the bytes that the data may take."""
    say, found, folder = report.say, evaluation.found, evaluation.config.pictures
    files = mistakes.files(say, evaluation)
    columns, held = mistakes.columns(say, evaluation), _by_priority(report, found)
    # Long ids and many slices leave room for fewer.
    while True:
        rows = mistakes.in_order(held)
        data = as_data(
            _data(
                report,
                evaluation,
                files,
                columns,
                rows,
                found.breakdowns if len(rows) < found.count else [],
            )
        )
        size = len(data.encode())
        if size <= room or len(held) <= PICTURED:
            break
        held = held[: max(PICTURED, int(0.9 * len(held) * room / size))]

    pictured = set(map(id, held[:PICTURED] if folder else []))
    places = [place for place, mistake in enumerate(rows) if id(mistake) in pictured]
    cards = []
    if folder and places:
        from .pictures.thumbnails import thumbnails, with_file_names

        ids = [source.id_columns for source in evaluation.config.inputs.values()]
        patterns = [own[0].pattern for own in ids if len(own) == 1 and own[0].pattern]
        named = with_file_names(folder, [rows[place] for place in places], patterns)
        for place, views in zip(places, thumbnails(folder, named), strict=True):
            cells = {key: column.cell(rows[place]) for key, column in columns.items()}
            cards.append(Card(rows[place], place, cells, views, mistakes.remarks(say, rows[place])))
    rest = [mistake for mistake in rows if id(mistake) not in pictured]
    notes = [say("mistakes.pictured", count=len(cards))] if cards and rest else []
    if len(rows) < found.count:
        notes.append(say("mistakes.held", count=len(rows), total=found.count, file=files))
    if evaluation.run.boxes and rows:
        notes.append(say("mistakes.box_file"))
    table = mistakes.table(columns, rest[:_WITHOUT_SCRIPT], files)
    return Gallery(mistakes.summary(say, evaluation), notes, columns, cards, table, data)


def _by_priority(report: Report, found: Mistakes) -> list[Mistake]:
    """After the pictured mistakes come a few for each slice value that a table lists."""
    wanted = Counter(
        {
            (table.slice, str(row[0].text)): FOR_EACH_VALUE
            for section in report.sections
            for table in section.tables
            for row in table.rows
            if table.slice
        }
    )
    name_of = cache(lambda value: str(slice_value(report.say, value)))
    first, rest = found.shown[:PICTURED], []
    for place, mistake in enumerate([*found.shown[PICTURED:], *found.reserve], PICTURED):
        values = [(name, name_of(value)) for name, value in mistake.tags.slices]
        if any(wanted[value] > 0 for value in values):
            first.append(mistake)
            wanted.subtract(values)
        elif place < len(found.shown):
            rest.append(mistake)
    return [*first, *rest][: len(found.shown)]


def _data(
    report: Report,
    evaluation: Evaluation,
    files: Text,
    columns: dict[str, MistakeColumn],
    rows: Sequence[Mistake],
    breakdowns: Sequence[Counter[MistakeTags]],
) -> dict[str, Any]:
    """What `mistakes.js` reads. A tag stands once, and rows and counts refer to it by number."""
    say, matrices = report.say, {matrix.of: matrix for matrix in report.matrices}
    numbers: dict[Tag, int] = {}
    run, predicted = evaluation.run, column_names(say, evaluation)

    def classes_of(matrix: str, row: int, column: int) -> list[Tag]:
        if matrix == "samples":
            label, prediction = run.whole.matrix.rows[row], str(predicted[column])
            return [("label", tidy(label), ""), ("prediction", tidy(prediction), "")]
        # The last column of the boxes' matrix is the background.
        if matrix == "boxes" and run.boxes and column == len(run.boxes.matrix.columns) - 1:
            return [("not found", tidy(run.boxes.matrix.rows[row]), "")]
        return []

    def number(tag: Tag) -> int:
        return numbers.setdefault(tag, len(numbers))

    @cache
    def page_tags(tags: MistakeTags) -> list[Tag]:
        return [
            *(("kind", str(say(f"kind.{kind}")), kind) for kind in tags.kinds),
            *(("square", matrices[of].square_of(*cell), "") for of, *cell in tags.cells),
            *(tag for cell in tags.cells for tag in classes_of(*cell)),
            *((f"slice {n}", tidy(str(slice_value(say, v))), "") for n, v in tags.slices),
        ]

    def row(mistake: Mistake) -> list[int | str]:
        cells: list[int | str] = []
        for column in columns.values():
            cell = column.cell(mistake)
            text = tidy(str(cell.text))
            cells.append(number((column.facet, text, cell.mark)) if column.facet else text)
        hidden = dict.fromkeys(map(number, page_tags(mistake.tags)))
        return cells + [tag for tag in hidden if tag not in cells]

    def counted(breakdown: Counter[MistakeTags]) -> dict[str, Any]:
        """A slice's value that no row has can't be chosen, so it needs no count of its own."""
        groups: Counter[tuple[int, ...]] = Counter()
        for tags, count in breakdown.items():
            own = [
                tag for tag in page_tags(tags) if tag in numbers or not tag[0].startswith("slice")
            ]
            groups[tuple(sorted(set(map(number, own))))] += count
        facets = dict.fromkeys(tag[0] for tags in breakdown for tag in page_tags(tags))
        return {"facets": list(facets), "groups": [[n, own] for own, n in groups.items()]}

    noun = say("noun.images" if run.boxes else "noun.samples")
    # Where the page also counts units or boxes, each count says what it is of.
    suffix = "_of" if len(report.matrices) > 1 else ""
    sentences = {
        "all": "mistakes.count",
        "part": "mistakes.count_part",
        "some": "mistakes.count_some",
    }
    return {
        "rows": list(map(row, rows)),
        "breakdowns": list(map(counted, breakdowns)),
        "tags": list(numbers),
        "words": {
            key: say.pattern(each + suffix, file=files, noun=noun)
            for key, each in sentences.items()
        },
    }
