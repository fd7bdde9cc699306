"""A part that is there several times: the trials of an attribute study, or a log of its defects."""

import re
from collections import defaultdict

from ...common.names import fold
from ...config import UNDECIDED
from ...config.values import as_list
from . import vocabulary as usual
from .draft import ROLES, Draft, one_of
from .tables import Column, Table, among, keys_of

_TRIAL = re.compile(r"(.*?)[\W_]*(?:(?<![a-z])(?:t|trial|rep|repeat|run)|第)?[\W_]*(\d+)次?", re.I)


def propose(draft: Draft, table: Table, parts: list[Column]) -> None:
    """`parts` are the columns that could name the part."""
    if draft.has("study") or draft.has("predictions.class"):
        wide = {}
    else:
        wide = _wide_columns(table, draft.names("classes.good"))
    if wide:
        keys = {name: [column.key for column in trials] for name, trials in wide.items()}
        draft.put("study.columns", keys, "Each appraiser's columns, one for each trial.")
        return
    for part in parts:
        if found := _long_columns(table, part):
            named = {key: column.key for key, column in found.items()}
            draft.put("study", named, "Each part was judged several times.")
            draft.put("predictions.id", part.key)
            return


def _long_columns(table: Table, part: Column) -> dict[str, Column]:
    """The appraiser's and the trial's, if each part has as many rows for each of their values."""
    found = {}
    for key, is_named in (("appraiser", usual.names_appraiser), ("trial", usual.names_trial)):
        for column in table.columns:
            if key not in found and is_named(column.name) and _crosses(table, part, column):
                found[key] = column
    is_whole = "trial" not in found or table.group_sizes(part, *found.values()) == {1}
    return found if is_whole else {}


def _crosses(table: Table, part: Column, column: Column) -> bool:
    if part.distinct == table.rows or column.filled < table.rows or len(column.counts) < 2:
        return False
    has_every_pair = len(table.pairs(part, column)) == part.distinct * len(column.counts)
    return has_every_pair and len(table.group_sizes(part, column)) == 1


def _wide_columns(table: Table, good: list[str]) -> dict[str, list[Column]]:
    """Each appraiser's columns in a sheet like A1, A2, B1, B2, or Inspector 1, Inspector 2."""
    calls = [
        column
        for column in table.columns
        if column.lean < usual.Lean.REFERENCE
        and not usual.names_outcome(column.name)
        and (column.is_flag or (not column.is_coded and _has_verdict(column, good)))
    ]
    groups: dict[str, dict[str, Column]] = defaultdict(dict)
    for column in calls:
        if numbered := _TRIAL.fullmatch(column.name):
            groups[numbered[1] or "A"][numbered[2]] = column
    wide = {name: list(trials.values()) for name, trials in groups.items()}
    if len(wide) < 2 and len(people := [c for c in calls if usual.names_appraiser(c.name)]) > 1:
        is_trials = all(usual.names_trial(column.name) for column in people)
        return wide if is_trials else {column.name: [column] for column in people}
    taken = [column for trials in wide.values() for column in trials]
    # model_1 and model_2 are two models, and pred_1 and pred_2 two classes.
    is_named = all(usual.names_trial(column.name) for column in taken)
    is_crossed = len(wide) > 1 and not any(
        usual.names_class(n) or usual.names_prediction(n) for n in wide
    )
    numbers = {tuple(map(int, trials)) for trials in groups.values()}
    is_even = len(numbers) == 1 and len(taken) > len(wide) and min(numbers)[0] == 1
    has_other_answer = any(c.lean == usual.Lean.MODEL and c not in taken for c in calls)
    return wide if is_even and (is_named or is_crossed) and not has_other_answer else {}


def _has_verdict(column: Column, good: list[str]) -> bool:
    return any(map(usual.is_verdict_word, column.counts)) or bool(
        column.values & set(map(fold, good))
    )


def given_columns(draft: Draft, table: Table) -> list[Column]:
    given = draft.get("study.columns")
    groups = given.values() if isinstance(given, dict) else []
    return [table.column(key) for keys in groups for key in as_list(keys)]


def tell_samples_apart(draft: Draft, table: Table, name: Column, label: Column) -> None:
    """MVTec AD has a 000.png in every product and class, so there they are parts of the id."""
    if name.distinct == table.rows:
        return
    good = among(label, draft.names("classes.good"))

    def mixed_values(column: Column) -> int:
        rest = f"GROUP BY {column.cell} HAVING bool_or({good}) AND bool_or(NOT {good})"
        return len(table.select("1", rest))

    # In a log, an id's rows are all defective, and so are those of a category.
    products = [c for c in table.columns if usual.names_product(c.name)]
    products = [column for column in products if mixed_values(column) == column.distinct][:1]
    for columns in ([*products, name], [*products, label, name]):
        if table.group_sizes(*columns) == {1} and (label not in columns or mixed_values(name)):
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
    varying = [c for c in table.columns if 1 < len(c.counts) <= most]
    varying = [column for column in varying if not table.determines(ids[-1], column)]
    draft.ask(
        f"{role}.repeated",
        f"An id has up to {most:,} rows, which differ in: {keys_of(varying)}. Write worst only if "
        "they are its defects or views. If they are of several models, runs or appraisers, write "
        "error and keep one with where; if they are trials, write error and add study.",
        one_of(["worst", "error"]),
    )
