"""The figures of each class and each group."""

from ...common import limits
from ..numbers import percent
from ..words import Words
from .parts import (
    KILLS,
    Cell,
    Document,
    Row,
    Section,
    Table,
    cells,
    count_cell,
    in_turn,
    interval_cell,
    kill_cell,
    size_name,
    worst_first,
)

_IN_MATRIX_ORDER = 30
_MOST_CLASSES = 200
_FORMULAS = {
    "accuracy": "(TP+TN) / N",
    "overkill_rate": "FN / (TP+FN)",
    "miss_kill_rate": "FP / (FP+TN)",
    "specificity": "TN / (FP+TN)",
    "npv": "TN / (TN+FN)",
    "fdr": "FP / (FP+TP)",
}
_OWN_FORMULAS = {"precision": "TP / (TP+FP)", "recall": "TP / (TP+FN)", "f1": "2TP / (2TP+FP+FN)"}


def by_class(say: Words, run: Document) -> Section:
    tables = [_kill_table(say, run, "classes", "class")]
    tables += [_kill_table(say, run, "groups", "group")] if run["groups"] else []
    return Section("classes", tables, [say("note.carried")] if "per_sample" in run else [])


def _kill_table(say: Words, run: Document, key: str, member: str) -> Table:
    members = list(run[key].items())
    if len(members) > _IN_MATRIX_ORDER:
        members.sort(key=lambda pair: worst_first(pair[1]))
        members = in_turn(members, lambda pair: "missed" in pair[1])
    rates = [rate for rate in KILLS if any(rate in block for _, block in members)]
    others = [other for other in ("per_sample", "baseline") if other in run]
    own = list(_OWN_FORMULAS) if key == "classes" and run["mistyped"] is not None else []

    def row(name: str, block: Document) -> Row:
        rate = next(rate for rate in KILLS if rate in block)
        return [
            Cell(name),
            count_cell(block["samples"]),
            *(kill_cell(block, each) for each in rates),
            interval_cell(block, rate),
            *(kill_cell(run[other][key][name], rate) for other in others),
            *(Cell(percent(block[figure])) for figure in own),
        ]

    head = cells(
        say(member), size_name(say, run), *map(say.figure, (*rates, "interval", *others, *own))
    )
    rows = [row(*pair) for pair in members[:_MOST_CLASSES]]
    return Table(head, rows, total=len(members), sortable=True)


def one_vs_rest(say: Words, run: Document) -> Section:
    if run["mistyped"] is None:
        return Section("one_vs_rest", [], [say("note.untyped")])
    members = list(run["classes"].items())
    if len(members) > _IN_MATRIX_ORDER:
        members.sort(key=lambda pair: 1 if pair[1]["f1"] is None else pair[1]["f1"])
    counts = ("tp", "fn", "fp", "tn")

    def row(name: str, block: Document) -> Row:
        against = block["one_vs_rest"] or {}
        return [
            Cell(name),
            *(count_cell(against.get(key)) for key in counts),
            *(Cell(percent(block[key])) for key in _OWN_FORMULAS),
            *(Cell(percent(against.get(key))) for key in _FORMULAS),
        ]

    head = cells(say("class"), *map(say.figure, counts))
    for key, formula in (_OWN_FORMULAS | _FORMULAS).items():
        head.append(Cell(say(f"one_vs_rest.{key}") if key in KILLS else say.figure(key), formula))
    table = Table(head, [row(*pair) for pair in members], brief=limits.CLASSES, sortable=True)
    return Section("one_vs_rest", [table], [say("note.one_vs_rest")])
