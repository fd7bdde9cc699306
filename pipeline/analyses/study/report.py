"""A study on page one, and in the tables of AIAG's MSA manual."""

from collections.abc import Iterator, Sequence

from ...results.blocks import KILLS, Block, Metrics
from ...results.run_results import RunResults
from ...wording.numbers import number_text
from ...wording.parts import (
    Cell,
    Fact,
    Row,
    Section,
    Table,
    cells,
    count_cell,
    interval_cell,
    rate_cell,
)
from ...wording.words import Said, Text, Words
from . import disagreement_tables as disagreement
from .part_tables import disputed_parts, misjudged_parts
from .records import RATES_BY_PART
from .results import StudyResults
from .standing import Standing

_MOST_NAMED = 5
# The rows of a table: each appraiser, or all of them together.
Rows = Sequence[tuple[Cell, Metrics]]


def study_section(say: Words, run: RunResults) -> Section:
    study, standing = StudyResults.of(run), Standing(say, run)
    each, together = _each_and_together(say, run)
    alike, has_types = ["agreement", "fleiss_kappa"], disagreement.has_types(study)
    tables = [
        _table(say, each if len(study.trials) > 1 else [], alike, say("study.within")),
        _table(say, together, alike, say("study.between")),
    ]
    if study.has_labels:
        right = ["effectiveness", "ever_missed_rate"]
        tables.append(_table(say, [*each, *together], right, say("study.reference")))
        tables.append(disagreement.against_the_reference(say, study, standing))
    tables.append(disagreement.by_pair(say, study, standing))
    if has_types:
        tables.append(disagreement.by_class(say, study))
    if has_types or not study.has_labels:
        tables.append(disputed_parts(say, study))
    if study.has_labels:
        tables.append(misjudged_parts(say, study))
    notes = [sizes(say, study), say("study.note")]
    return Section("study", [table for table in tables if table.rows], notes)


def by_appraiser(say: Words, run: RunResults) -> Table:
    """For page one: the main metrics of each appraiser. No rate pools their decisions."""
    study = StudyResults.of(run)
    each, together = _each_and_together(say, run)
    keys = ["agreement", "fleiss_kappa", "reject_rate"]
    if study.has_labels:
        keys = ["agreement", "effectiveness", *KILLS]
    if study.has_wrong_types:
        keys.append("mistyped")
    rows = [[name, *(_cell(own, key) for key in keys)] for name, own in [*each, *together]]
    return Table(cells(say("study.appraiser"), *map(say.metric, keys)), rows)


def cautions(say: Words, study: StudyResults) -> Iterator[Fact]:
    yield Fact(sizes(say, study), say("study.counts_decisions"))
    if not study.has_labels and study.with_one_verdict:
        yield Fact(say("study.one_verdict"), say.some(study.with_one_verdict, _MOST_NAMED))
    if study.disputed_total:
        text = say("study.disputed_count", count=study.disputed_total, total=study.count("parts"))
        yield Fact(say("metric.disputed_parts"), say.join([text, _fleiss_kappa(say, study)]))
    if pair := next((pair for pair in study.pairs if pair.other_class), None):
        mix_up = disagreement.mix_up_text(say, pair.appraisers, pair.mix_ups[0])
        label = say("bracketed", text=say("study.worst_pair"), detail=" – ".join(pair.appraisers))
        yield Fact(label, mix_up)


def remark(say: Words, study: StudyResults) -> Said:
    """For `compare`: how well all the decisions agree."""
    agreement: Text = ""
    if study.value("agreement") is not None:
        text = rate_cell(study["agreement"]).inline()
        agreement = say("labelled", what=say.metric("agreement"), text=text)
    no_labels = "" if study.has_labels else say("study.no_labels")
    return say.join([say("section.study"), no_labels, agreement, _fleiss_kappa(say, study)])


def _fleiss_kappa(say: Words, study: StudyResults) -> Text:
    if (kappa := study.value("fleiss_kappa")) is None:
        return ""
    return say("labelled", what=say.metric("fleiss_kappa"), text=number_text("coefficient", kappa))


def sizes(say: Words, study: StudyResults) -> Said:
    return say(
        "study.sizes",
        parts=study.count("parts"),
        defective=study.count("defective_parts"),
        appraisers=len(study.appraisers),
        trials=len(study.trials),
    )


def _each_and_together(say: Words, run: RunResults) -> tuple[Rows, Rows]:
    study, standing = StudyResults.of(run), Standing(say, run)
    each: list[tuple[Cell, Block]] = [
        (standing.name_cell(name), own) for name, own in study.appraisers.items()
    ]
    return each, [(Cell(say("study.all")), study)] if study.has_several_appraisers else []


def _cell(metrics: Metrics, key: str) -> Cell:
    if key not in metrics:
        return Cell("")
    if key == "fleiss_kappa":
        return disagreement.kappa_cell(metrics.value(key))
    if key == "mistyped":
        return count_cell(metrics[key].k)._replace(mark=key if metrics.count(key) else "")
    cell = rate_cell(metrics[key])
    return cell._replace(note="") if metrics.value(key) is None else cell


def _table(say: Words, rows: Rows, keys: Sequence[str], title: Said) -> Table:
    """Each rate has its interval beside it."""

    def row(name: Cell, own: Metrics) -> Row:
        found = [name]
        for key in keys:
            found.append(_cell(own, key))
            if key in RATES_BY_PART:
                found.append(interval_cell(own.interval(key)))
        return found

    headings = [name for key in keys for name in (key, "interval")[: 1 + (key in RATES_BY_PART)]]
    head = cells(say("study.appraiser"), *map(say.metric, headings))
    return Table(head, [row(*each) for each in rows], title)
