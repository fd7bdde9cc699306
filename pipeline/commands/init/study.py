"""A part that is there several times: the trials of an attribute study, or a log of its defects."""

import re
from collections import defaultdict

from ...config import UNDECIDED
from ...config.values import as_list
from . import vocabulary as usual
from .draft import ROLES, Draft, one_of
from .tables import Column, Table, among, keys_of

_TRIAL = re.compile(r"(.*?)[\W_]*(?:(?<![a-z])(?:t|trial|rep|repeat|run)|第)?[\W_]*\d+次?", re.I)


def propose_long(draft: Draft, table: Table, parts: list[Column]) -> Column | None:
    """Gives the column of parts, if each has the same rows for each appraiser or trial."""
    appraisers = [c for c in table.columns if usual.names_appraiser(c.name) and c.counts]
    trials = [c for c in table.columns if usual.names_trial(c.name) and c.counts]
    for part in (column for column in parts if column.distinct < table.rows):

        def crosses(column: Column, part: Column = part) -> bool:
            every = len(table.pairs(part, column)) == part.distinct * len(column.counts)
            is_even = len(table.group_sizes(part, column)) == 1
            return column.filled == table.rows and len(column.counts) > 1 and every and is_even

        found = {
            key: column
            for key, columns in (("appraiser", appraisers), ("trial", trials))
            if (column := next(filter(crosses, columns), None))
        }
        is_whole = "trial" not in found or table.group_sizes(part, *found.values()) == {1}
        if found and is_whole and not _has_trial_columns(table):
            keys = {key: column.key for key, column in found.items()}
            draft.put("study", keys, "Each part was judged several times.")
            return part
    return None


def _has_trial_columns(table: Table) -> bool:
    return (
        sum(bool(usual.names_trial(c.name) and _TRIAL.fullmatch(c.name)) for c in table.columns) > 1
    )


def propose_wide(draft: Draft, answers: list[Column]) -> list[Column]:
    """Gives the columns of a sheet with one for each appraiser and trial, such as A1, A2, B1, B2."""
    groups: dict[str, list[Column]] = defaultdict(list)
    for column in answers:
        if numbered := _TRIAL.fullmatch(column.name):
            groups[numbered[1] or "A"].append(column)
    if len(groups) == 1 and usual.names_appraiser(next(iter(groups))):
        groups = {}
    groups = groups or {c.name: [c] for c in answers if usual.names_appraiser(c.name)}
    columns = [column for trials in groups.values() for column in trials]
    # model_1 and model_2 are two models, unless something says that they are trials.
    are_trials = len(groups) > 1 or all(usual.names_trial(column.name) for column in columns)
    is_even = len({len(trials) for trials in groups.values()}) == 1
    is_all = len(columns) == len(answers) > 1
    if draft.has("study") or not (are_trials and is_even and is_all):
        return []
    keys = {name: [column.key for column in trials] for name, trials in groups.items()}
    draft.put("study.columns", keys, "Each appraiser's columns, one for each trial.")
    return columns


def given_columns(draft: Draft, table: Table) -> list[Column]:
    given = draft.get("study.columns")
    groups = given.values() if isinstance(given, dict) else []
    return [table.column(key) for keys in groups for key in as_list(keys)]


def tell_samples_apart(draft: Draft, table: Table, name: Column, label: Column) -> None:
    """MVTec AD has a 000.png in every class, so there the class is a part of the id."""
    good = among(label, draft.names("classes.good"))
    mixed = f"GROUP BY {name.cell} HAVING bool_or({good}) AND bool_or(NOT {good}) LIMIT 1"
    products = [c for c in table.columns if usual.names_product(c.name) and c is not label]
    for columns in ([label, name], *([product, label, name] for product in products)):
        if table.select("1", mixed) and table.group_sizes(*columns) == {1}:
            for role in ROLES:
                draft.replace(f"{role}.id", [column.key for column in columns])
            return


def ask_repeated(draft: Draft, labels: Table, predictions: Table) -> None:
    if draft.has("study") and not draft.has("study.columns"):
        return
    _ask_repeated(draft, "predictions", predictions)
    if labels is not predictions:
        _ask_repeated(draft, "labels", labels)
    elif draft.has("predictions.repeated"):
        same = draft.get("predictions.repeated") or UNDECIDED
        draft.put("labels.repeated", same, "As for the predictions.")


def _ask_repeated(draft: Draft, role: str, table: Table) -> None:
    ids = [table.column(key) for key in draft.names(f"{role}.id")]
    if not ids or (most := max(table.group_sizes(*ids))) == 1:
        return
    varying = [c for c in table.columns if 1 < len(c.counts) <= most and c.lean <= 0]
    varying = [column for column in varying if not table.determines(ids[-1], column)]
    draft.ask(
        f"{role}.repeated",
        f"An id has up to {most:,} rows, which differ in: {keys_of(varying)}. Write worst only if "
        "they are its defects or views. If they are of several models, runs or appraisers, write "
        "error and keep one with where; if they are trials, write error and add study.",
        one_of(["worst", "error"]),
    )
