"""Recognises an attribute study, in which each part was judged in several rows or several columns."""

import re
from collections import defaultdict

from ...common.names import fold
from ...config.values import as_list
from . import vocabulary as usual
from .draft import Draft
from .tables import SampledColumn, SampledTable

_TRIAL = re.compile(r"(.*?)[\W_]*(?:(?<![a-z])(?:t|trial|rep|repeat|run)|第)?[\W_]*(\d+)次?", re.I)


def propose(draft: Draft, table: SampledTable, parts: list[SampledColumn]) -> None:
    """Sets `study` if the table is one. `parts` are the columns that could name the part."""
    is_settled = draft.has("study") or draft.has("predictions.class")
    if not is_settled and (wide := _wide_columns(table, draft.names("classes.good"))):
        keys = {name: [column.key for column in trials] for name, trials in wide.items()}
        draft.put("study.columns", keys, "Each appraiser's columns, one for each trial.")
        return
    for part in parts:
        if found := _long_columns(table, part):
            named = {key: column.key for key, column in found.items()}
            draft.put("study", named, "Each part was judged several times.")
            draft.put("predictions.id", part.key)
            return


def _long_columns(table: SampledTable, part: SampledColumn) -> dict[str, SampledColumn]:
    """Finds the appraiser's and the trial's column, in a table with a row for each decision."""
    found = {}
    for key, is_named in (("appraiser", usual.mentions_appraiser), ("trial", usual.mentions_trial)):
        for column in table.columns:
            if key not in found and is_named(column.name) and _crosses(table, part, column):
                found[key] = column
    is_whole = "trial" not in found or table.group_sizes(part, *found.values()) == {1}
    return found if is_whole else {}


def _crosses(table: SampledTable, part: SampledColumn, column: SampledColumn) -> bool:
    """Tells whether every part has every value of the column, and each equally often."""
    if part.distinct == table.rows or column.filled < table.rows or len(column.counts) < 2:
        return False
    has_every_pair = len(table.pairs(part, column)) == part.distinct * len(column.counts)
    return has_every_pair and len(table.group_sizes(part, column)) == 1


def _wide_columns(table: SampledTable, good: list[str]) -> dict[str, list[SampledColumn]]:
    """Finds each appraiser's columns in a sheet like A1, A2, B1, B2, or Inspector 1, Inspector 2."""
    calls = [
        column
        for column in table.columns
        if column.truth_hint < usual.TruthHint.REFERENCE
        and not usual.mentions_outcome(column.name)
        and (column.is_flag or (not column.is_coded and _has_verdict(column, good)))
    ]
    groups: dict[str, dict[str, SampledColumn]] = defaultdict(dict)
    for column in calls:
        if numbered := _TRIAL.fullmatch(column.name):
            groups[numbered[1] or "A"][numbered[2]] = column
    wide = {name: list(trials.values()) for name, trials in groups.items()}
    if len(wide) < 2 and len(people := [c for c in calls if usual.mentions_appraiser(c.name)]) > 1:
        is_trials = all(usual.mentions_trial(column.name) for column in people)
        return wide if is_trials else {column.name: [column] for column in people}
    taken = [column for trials in wide.values() for column in trials]
    # model_1 and model_2 are two models, and pred_1 and pred_2 two classes.
    is_named = all(usual.mentions_trial(column.name) for column in taken)
    is_crossed = len(wide) > 1 and not any(
        usual.mentions_class(n) or usual.mentions_prediction(n) for n in wide
    )
    numbers = {tuple(map(int, trials)) for trials in groups.values()}
    is_even = len(numbers) == 1 and len(taken) > len(wide) and min(numbers)[0] == 1
    has_other_answer = any(c.truth_hint == usual.TruthHint.MODEL and c not in taken for c in calls)
    return wide if is_even and (is_named or is_crossed) and not has_other_answer else {}


def _has_verdict(column: SampledColumn, good: list[str]) -> bool:
    return any(map(usual.is_verdict_word, column.counts)) or bool(
        column.values & set(map(fold, good))
    )


def trial_columns(draft: Draft, table: SampledTable) -> list[SampledColumn]:
    """Gives the columns in the draft's `study.columns`."""
    given = draft.get("study.columns")
    groups = given.values() if isinstance(given, dict) else []
    return [table.column(key) for keys in groups for key in as_list(keys)]
