"""An attribute study, in the tables of AIAG's MSA manual, and the parts on which it went wrong."""

from collections.abc import Iterator

from ..numbers import figure_text, out_of, percent
from ..words import Said, Text, Words
from .parts import (
    KILLS,
    MARKS,
    Cell,
    Document,
    Fact,
    Row,
    Section,
    Table,
    cells,
    interval_cell,
    kill_cell,
)


def study(say: Words, run: Document) -> Section | None:
    if not (found := run.get("study")):
        return None
    appraisers = found["appraisers"]
    everyone: list[tuple[Text, Document]] = [(say("study.all"), found)] * (len(appraisers) > 1)
    rows: list[tuple[Text, Document]] = list(appraisers.items())
    tables = [
        _agreement(say, "study.within", rows),
        _against_reference(say, rows + everyone),
        _agreement(say, "study.between", everyone),
        _decisions(say, appraisers),
        _kappa(say, found),
        _grid(say, found),
    ]
    return Section(
        "study", [table for table in tables if table.rows], [_sizes(say, found), say("study.note")]
    )


def by_appraiser(say: Words, run: Document) -> Table | None:
    """For page one: each appraiser's main figures."""
    if not (found := run.get("study")):
        return None
    shares, own_rows = ("agreement", "effectiveness"), found["appraisers"].items()
    rows = [
        [
            Cell(name),
            *(_of_parts(own, key)[0] for key in shares),
            *(kill_cell(own, rate) for rate in KILLS),
        ]
        for name, own in [*own_rows, *[(say("study.all"), {**run, **found})] * (len(own_rows) > 1)]
    ]
    return Table(cells(say("study.appraiser"), *map(say.figure, (*shares, *KILLS))), rows)


def cautions(say: Words, run: Document) -> Iterator[Fact]:
    if found := run.get("study"):
        yield Fact(_sizes(say, found), say("study.counts_decisions"))


def _sizes(say: Words, found: Document) -> Said:
    sizes = {"appraisers": len(found["appraisers"]), "trials": len(found["grid"]["trials"])}
    return say("study.sizes", parts=found["parts"], defective=found["defective_parts"], **sizes)


def _of_parts(block: Document, key: str) -> Row:
    parts, share = block["defective_parts" if key == "ever_missed_rate" else "parts"], block[key]
    counts = "" if share is None else out_of(round(share * parts), parts)
    return [Cell(percent(share), counts), interval_cell(block, key)]


def _agreement(say: Words, title: str, blocks: list[tuple[Text, Document]]) -> Table:
    head = cells(say("study.appraiser"), say.figure("agreement"), say.figure("interval"))
    return Table(
        head, [[Cell(name), *_of_parts(own, "agreement")] for name, own in blocks], say(title)
    )


def _against_reference(say: Words, blocks: list[tuple[Text, Document]]) -> Table:
    keys = ("effectiveness", "ever_missed_rate")
    head = cells(
        say("study.appraiser"), *(say.figure(name) for key in keys for name in (key, "interval"))
    )
    rows = [
        [Cell(name), *(cell for key in keys for cell in _of_parts(own, key))]
        for name, own in blocks
    ]
    return Table(head, rows, say("study.reference"))


def _decisions(say: Words, appraisers: Document) -> Table:
    head = cells(say("study.appraiser"), *map(say.figure, KILLS))
    rows = [
        [Cell(name), *(kill_cell(own, rate) for rate in KILLS)] for name, own in appraisers.items()
    ]
    return Table(head, rows, say("study.decisions"))


def _kappa(say: Words, found: Document) -> Table:
    def cell(value: float | None) -> Cell:
        return Cell(figure_text("coefficient", value))

    names = list(found["appraisers"])
    others = names if names[1:] else []
    rows = [
        [
            Cell(name),
            *(Cell("") if other == name else cell(found["kappa"][name][other]) for other in others),
            cell(found["appraisers"][name]["verdict_kappa"]),
        ]
        for name in names
    ]
    return Table(
        cells(say("study.appraiser"), *others, say("study.standard")), rows, say("study.kappa")
    )


def _grid(say: Words, found: Document) -> Table:
    grid = found["grid"]

    def cell(verdicts: list[str], defective: bool) -> Cell:
        wrong = {"passed": "missed"} if defective else {"rejected": "overkilled"}
        kinds = [(wrong | {"reviewed": "reviewed"}).get(verdict, "") for verdict in verdicts]
        slots = [(MARKS.get(kind, "✓"), kind) for kind in kinds]
        return Cell(" ".join(sign for sign, _ in slots), slots=slots)

    head = cells(say("study.part"), say("study.standard"))
    trials = [(trial, "") for trial in grid["trials"]]
    head += [Cell(name, " ".join(grid["trials"]), slots=trials) for name in found["appraisers"]]
    rows = [
        [
            *cells(part["id"], part["label"]),
            *(cell(own, part["defective"]) for own in part["verdicts"].values()),
        ]
        for part in grid["parts"]
    ]
    return Table(head, rows, say("study.grid"), grid["total"], labels=2, whole_in="mistakes.csv")
