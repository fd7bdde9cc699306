"""A study in the tables of AIAG's MSA manual, and the parts that were misjudged."""

from collections.abc import Sequence

from ...results.blocks import KILLS, Metrics
from ...results.run_results import RunResults
from ...wording.numbers import number_text
from ...wording.parts import MARKS, Cell, Row, Section, Table, cells, interval_cell, rate_cell
from ...wording.words import Said, Text, Words
from .results import StudyResults

# The rows of a table: each appraiser, or all of them together.
Judges = Sequence[tuple[Text, Metrics]]


def study_section(say: Words, study: StudyResults) -> Section:
    each: Judges = list(study.appraisers.items())
    together: Judges = [(say("study.all"), study)] if study.has_several_appraisers else []
    tables = [
        _by_part(say, "study.within", each, ["agreement"]),
        _by_part(say, "study.reference", [*each, *together], ["effectiveness", "ever_missed_rate"]),
        _by_part(say, "study.between", together, ["agreement"]),
        _by_decision(say, study),
        _kappa(say, study),
        _misjudged(say, study),
    ]
    notes = [sizes(say, study), say("study.note")]
    return Section("study", [table for table in tables if table.rows], notes)


def by_appraiser(say: Words, run: RunResults) -> Table:
    """For page one: the main metrics of each appraiser."""
    study, shares = StudyResults.of(run), ("agreement", "effectiveness")

    def row(name: Text, parts: Metrics, decisions: Metrics) -> Row:
        return [
            Cell(name),
            *(_share_cell(parts, key) for key in shares),
            *(rate_cell(decisions[rate]) for rate in KILLS),
        ]

    rows = [row(name, own, own) for name, own in study.appraisers.items()]
    if study.has_several_appraisers:
        rows.append(row(say("study.all"), study, run.whole))
    return Table(cells(say("study.appraiser"), *map(say.metric, (*shares, *KILLS))), rows)


def sizes(say: Words, study: StudyResults) -> Said:
    return say(
        "study.sizes",
        parts=study.count("parts"),
        defective=study.count("defective_parts"),
        appraisers=len(study.appraisers),
        trials=len(study.trials),
    )


def _share_cell(metrics: Metrics, key: str) -> Cell:
    cell = rate_cell(metrics[key])
    return cell._replace(note="") if metrics.value(key) is None else cell


def _by_part(say: Words, title: str, judges: Judges, keys: Sequence[str]) -> Table:
    headings = [say.metric(name) for key in keys for name in (key, "interval")]

    def row(name: Text, own: Metrics) -> Row:
        pairs = ((_share_cell(own, key), interval_cell(own.interval(key))) for key in keys)
        return [Cell(name), *(cell for pair in pairs for cell in pair)]

    head = cells(say("study.appraiser"), *headings)
    return Table(head, [row(*judge) for judge in judges], say(title))


def _by_decision(say: Words, study: StudyResults) -> Table:
    head = cells(say("study.appraiser"), *map(say.metric, KILLS))
    rows = [
        [Cell(name), *(rate_cell(own[rate]) for rate in KILLS)]
        for name, own in study.appraisers.items()
    ]
    return Table(head, rows, say("study.decisions"))


def _kappa(say: Words, study: StudyResults) -> Table:
    def cell(value: float | None) -> Cell:
        return Cell(number_text("coefficient", value))

    others = list(study.appraisers) if study.has_several_appraisers else []
    rows = [
        [
            Cell(name),
            *(Cell("") if other == name else cell(study.kappa(name, other)) for other in others),
            cell(own.value("verdict_kappa")),
        ]
        for name, own in study.appraisers.items()
    ]
    head = cells(say("study.appraiser"), *others, say("study.standard"))
    return Table(head, rows, say("study.kappa"))


def _misjudged(say: Words, study: StudyResults) -> Table:
    def cell(verdicts: list[str], defective: bool) -> Cell:
        wrong = {"passed": "missed"} if defective else {"rejected": "overkilled"}
        kinds = [(wrong | {"reviewed": "reviewed"}).get(verdict, "") for verdict in verdicts]
        slots = [(MARKS.get(kind, "✓"), kind) for kind in kinds]
        return Cell(" ".join(sign for sign, _ in slots), slots=slots)

    head = cells(say("study.part"), say("study.standard"))
    trials = [(trial, "") for trial in study.trials]
    head += [Cell(name, " ".join(study.trials), slots=trials) for name in study.appraisers]
    rows = [
        [
            *cells(part.id, part.label),
            *(cell(own, part.defective) for own in part.verdicts.values()),
        ]
        for part in study.misjudged
    ]
    total = study.misjudged_total
    return Table(head, rows, say("study.grid"), total, labels=2, whole_in="mistakes.csv")
