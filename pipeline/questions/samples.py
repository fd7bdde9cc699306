"""Asks which columns name a part, and why a part has several rows."""

import posixpath
import re
from dataclasses import replace
from itertools import product
from pathlib import Path

from ..common.errors import KillgateError
from ..common.language import tr
from ..common.names import fold
from ..config import FILE_COLUMN, SHEET_COLUMN
from ..config.values import as_list
from ..inputs import files
from ..inputs.id_patterns import STEM, matching_pattern, pattern_for_known_ids
from . import obvious
from .interview import ROLES, Interview, needed, only
from .question import Choice
from .reading import OpenInput
from .tables import InputTable, TableColumn, column_choices, is_counter, likely_ids
from .times import holds_times, time_key

_COMPARED_IDS = 20_000
_TRIED_COLUMNS = 3
_DIFFERENT_PARTS = "$different"
_OTHER_TESTS = "$other"
_WORD = r"[^/_.]+"
_WITHOUT_LAST_WORD = r"([^/]+?)(?:\.[a-zA-Z]\w+)?[_-][^/_-]+$"
_LAST_NUMBER = r"0*([0-9]+)[^0-9/]*$"
_FIRST_NUMBER = r"(?:^|/)[^0-9/]*0*([0-9]+)[^/]*$"
_FROM_FIRST_DIGIT = r"(?:^|/)[^0-9/]*([0-9][^/]*?)(?:\.[a-zA-Z]\w+)?$"


def id_columns(interview: Interview, role: str, table: InputTable) -> list[TableColumn]:
    return [table.column(key) for key in as_list(interview.get(f"{role}.id") or [])]


def ask_id(
    interview: Interview,
    source: OpenInput,
    table: InputTable,
    default: list[str] | None,
    *,
    is_optional: bool = False,
) -> list[TableColumn]:
    """Asks for an input's id, and gives its columns without setting the key."""
    if interview.has(f"{source.role}.id"):
        return id_columns(interview, source.role, table)
    names = interview.ask(
        f"{source.role}.id",
        "many",
        tr("Which column of {file} names the part or the image?", file=source.name),
        column_choices(column for column in table.columns if not column.has_fractions),
        default=default,
        hint=tr("Choose several columns if it takes them all, such as a panel and a position."),
        is_optional=is_optional,
    )
    return [table.column(name) for name in needed(names)]


def put_id(interview: Interview, role: str, ids: list[TableColumn]) -> None:
    keys = [column.key for column in ids]
    if keys:
        interview.put(f"{role}.id", keys[0] if len(keys) == 1 else keys)


def ask_own_id(interview: Interview, source: OpenInput, table: InputTable) -> None:
    """Asks for the id of a table whose other input has a file for each image."""
    likely = [column.name for column in likely_ids(table)[:1]]
    ids = ask_id(interview, source, table, likely or None)
    if len(ids) == 1:
        ids = [_cut(table, ids[0], _pattern_for_images(interview, table, ids[0]))]
    put_id(interview, source.role, ids)


def _pattern_for_images(interview: Interview, table: InputTable, ids: TableColumn) -> str | None:
    """A table may name each image by its path on another computer."""
    folder = Path(interview.get("inspected") or "")
    if not (interview.has("inspected") and folder.is_dir()):
        return _without_common_folder(table, ids)
    return pattern_for_known_ids(_some_ids(table, ids), files.members(folder, "folder"))


def ask_shared_id(
    interview: Interview, source: OpenInput, table: InputTable, taken: list[TableColumn]
) -> None:
    """In a table with both roles and no id, each row is a part."""
    if interview.has("predictions.id") and interview.has("labels"):
        interview.put("labels.id", interview.get("predictions.id"))
    free = table.without(taken)
    likely = [column.name for column in likely_ids(table) if column in free]
    # A run takes a column that is called id in any case, and a study needs an id.
    needs_id = interview.has("study.appraiser", "study.trial") or "id" in (
        fold(c.name) for c in free
    )
    ids = ask_id(
        interview, source, table, likely[:1] or (None if needs_id else []), is_optional=not needs_id
    )
    if len(ids) == 1:
        ids = [_cut(table, ids[0], _without_common_folder(table, ids[0]))]
    put_id(interview, "predictions", ids)
    if ids and interview.has("labels"):
        interview.put("labels.id", interview.get("predictions.id"))


def ask_matching_ids(
    interview: Interview, inputs: tuple[OpenInput, OpenInput], tables: tuple[InputTable, InputTable]
) -> None:
    """Asks for the ids of two tables. It adds a pattern if they differ by folder or extension."""
    if inputs[1].format.name == "yolo_cls":
        # Its reader matches each file to a part by itself.
        ask_own_id(interview, inputs[0], tables[0])
        return
    defaults = _obvious_pair(tables) or (None, None)
    ours, theirs = map(ask_id, [interview] * 2, inputs, tables, defaults)
    if len(ours) == len(theirs):
        pairs = zip(ours, _in_the_same_order(ours, theirs), strict=True)
        matched = [_matched(interview, tables, pair, is_whole_id=len(ours) == 1) for pair in pairs]
        ours, theirs = map(list, zip(*matched, strict=True))
    else:
        ours, theirs = (
            _in_words(tables[0], ours, len(theirs)),
            _in_words(tables[1], theirs, len(ours)),
        )
    for role, ids in zip(ROLES, (ours, theirs), strict=True):
        put_id(interview, role, ids)


def _in_the_same_order(ours: list[TableColumn], theirs: list[TableColumn]) -> list[TableColumn]:
    """Pairs the columns that have the same name. The others keep their order."""
    by_name, own_names = {fold(c.name): c for c in theirs}, {fold(c.name) for c in ours}
    others = [column for column in theirs if fold(column.name) not in own_names]
    return [by_name.get(fold(column.name)) or others.pop(0) for column in ours]


def _in_words(table: InputTable, ids: list[TableColumn], count: int) -> list[TableColumn]:
    """Cuts a name such as `P12_3.png` into words, where the other input has a column for each."""
    if len(ids) > 1:
        return ids
    patterns = (
        "(?:^|/)"
        + "_".join(f"({_WORD})" if place == wanted else _WORD for place in range(count))
        + r"(?:\.\w+)?$"
        for wanted in range(count)
    )
    words = [_cut(table, ids[0], pattern) for pattern in patterns]
    return words if words[0].filled == ids[0].filled else ids


def _cut(table: InputTable, column: TableColumn, pattern: str | None) -> TableColumn:
    return (
        table.column({"column": column.name, "pattern": pattern})
        if pattern and not column.pattern
        else column
    )


def _matched(
    interview: Interview,
    tables: tuple[InputTable, InputTable],
    pair: tuple[TableColumn, TableColumn],
    *,
    is_whole_id: bool,
) -> list[TableColumn]:
    """Gives a column of each input, cut by a pattern if that makes more of their values match."""
    first, second = map(_some_ids, tables, pair)
    cuts = set(map(_without_common_folder, tables, pair))
    patterns = [matching_pattern(first, second)] * 2
    if not (patterns[0] or interview.has("labels.id", "predictions.id")):
        name = "id_pattern" if is_whole_id else f"id_pattern.{pair[0].name}"
        patterns = _ask_how_to_match(interview, name, pair[0], first, second)
    if not any(patterns) and len(cuts) == 1:
        patterns = [cuts.pop()] * 2
    return list(map(_cut, tables, pair, patterns))


def _ask_how_to_match(
    interview: Interview, name: str, column: TableColumn, ours: list[str], theirs: list[str]
) -> list[str | None]:
    """Asks whether `IMG_0012` and `img-12.jpg` are one part, since numbers may also match by chance.

    It gives a pattern for each input. One input may have several names for a part, as with several images.
    """
    same = len(set(ours) & set(theirs))
    if same == min(len(ours), len(theirs)):
        return [None, None]
    shortened = tr("By the longer name, without its last word")
    ways: dict[str, tuple[str, list[str | None]]] = {
        "digits": (tr("By the name from its first digit on"), [_FROM_FIRST_DIGIT] * 2),
        "last": (tr("By the last number in the name"), [_LAST_NUMBER] * 2),
        "first": (tr("By the first number in the name"), [_FIRST_NUMBER] * 2),
        "theirs": (shortened, [STEM, _WITHOUT_LAST_WORD]),
        "ours": (shortened, [_WITHOUT_LAST_WORD, STEM]),
    }
    choices, seen = [], []
    for way, (label, patterns) in ways.items():
        first, second = map(_by_part_of_id, patterns, (ours, theirs))
        pairs = [f"{own} = {second[key]}" for key, own in first.items() if key in second]
        apart = [len(first) == len(ours), len(second) == len(theirs)]
        keeps_parts_apart = any(apart) if label == shortened else all(apart)
        if len(pairs) > same and pairs not in seen and keeps_parts_apart:
            seen.append(pairs)
            matched = tr("Values that match: {count}", count=format(len(pairs), ","))
            choices.append(Choice(way, label, (matched, pairs[0])))
    answer = choices and interview.ask(
        name,
        "one",
        tr(
            "The two files write {column} in different ways. How can killgate match the parts?",
            column=column.name,
        ),
        [*choices, Choice(_DIFFERENT_PARTS, tr("In no way. They are different parts."))],
        keys=["labels.id", "predictions.id"],
    )
    return ways[answer][1] if needed(answer) and answer in ways else [None, None]


def _by_part_of_id(pattern: str | None, ids: list[str]) -> dict[str, str]:
    search = re.compile(pattern or "(.*)").search
    return {found[1]: name for name in ids if (found := search(name))}


def _obvious_pair(tables: tuple[InputTable, InputTable]) -> tuple[list[str], list[str]] | None:
    """Finds two columns that have the same ids."""
    ours, theirs = (
        (likely_ids(table) or [c for c in table.columns[:1] if c.distinct == table.rows])
        for table in tables
    )
    by_name = {fold(column.name): column for column in tables[1].columns}
    same_name = [
        (column, by_name[fold(column.name)])
        for column in tables[0].columns
        if fold(column.name) in by_name
        and column.distinct == tables[0].rows
        and not column.has_fractions
    ]
    for pair in [*product(ours[:_TRIED_COLUMNS], theirs[:_TRIED_COLUMNS]), *same_name[:1]]:
        # Any two columns of row numbers match, so they must not hide that the real ids don't.
        are_only_ids = len(ours) == len(theirs) == 1 and all(obvious.is_id(c.name) for c in pair)
        if any(map(is_counter, pair)) and not are_only_ids:
            continue
        first, second = map(_some_ids, tables, pair)
        if set(first) & set(second) or matching_pattern(first, second):
            return [pair[0].name], [pair[1].name]
    return None


def _some_ids(table: InputTable, column: TableColumn) -> list[str]:
    """Gives the first ids in the order of their file names, so two long inputs give the same ones."""
    found = table.engine.rows(f"""SELECT DISTINCT {column.cell} AS id FROM {table.relation}
        WHERE {column.cell} IS NOT NULL ORDER BY parse_filename(id, true), id LIMIT {_COMPARED_IDS}""")
    return [name for (name,) in found]


def _without_common_folder(table: InputTable, ids: TableColumn) -> str | None:
    """Gives a pattern that cuts the common folder from absolute paths, wherever that folder is."""
    [(are_absolute, first, last, deepest)] = table.select(
        f"""bool_and(regexp_matches({ids.cell}, '^(/|[A-Za-z]:/)')), min({ids.cell}),
        max({ids.cell}), max(len(string_split({ids.cell}, '/')) - 1)"""
    )
    if not are_absolute or ids.pattern:
        return None
    folders = deepest - posixpath.commonprefix([first, last]).count("/")
    return f"((?:[^/]+/){{0,{folders}}}[^/]+)$" if folders else "([^/]+)$"


def side_by_side(interview: Interview, labels: InputTable, predictions: InputTable) -> InputTable:
    """Joins the two inputs. `label_id` or `prediction_id` is NULL for a part that its input lacks."""
    if labels is predictions:
        return replace(
            labels, relation=f"(SELECT 1 AS label_id, 1 AS prediction_id, * FROM {labels.relation})"
        )
    ours, theirs = (
        f"concat_ws('/', {', '.join(column.cell for column in id_columns(interview, role, table))})"
        for role, table in zip(ROLES, (labels, predictions), strict=True)
    )
    if interview.get("predictions.format") == "yolo_cls":
        ours = f"parse_filename({ours}, true)"
        theirs = f"parse_filename({predictions.column('id').cell})"
    joined = f"""(
        SELECT * FROM (SELECT DISTINCT ON (label_id) {ours} AS label_id, * FROM {labels.relation})
        FULL JOIN (SELECT DISTINCT ON (prediction_id) {theirs} AS prediction_id, *
            FROM {predictions.relation}) ON label_id = prediction_id
        WHERE label_id IS NOT NULL OR prediction_id NOT IN (SELECT {ours} FROM {labels.whole}))"""
    return replace(labels, relation=joined)


def ask_repeats(
    interview: Interview, source: OpenInput, table: InputTable, roles: tuple[str, ...]
) -> None:
    """Asks why some ids are on several rows. The answer goes to each of `roles`."""
    ids, key = id_columns(interview, source.role, table), f"{source.role}.repeated"
    if ids and not interview.has(key) and table.combinations(*ids) < table.rows:
        _ask_why_repeated(interview, source, table, ids, is_shared=roles == ROLES)
    for role in roles if interview.has(key) else ():
        interview.put(f"{role}.repeated", interview.get(key))


def _ask_what_tells_parts_apart(
    interview: Interview, table: InputTable, ids: list[TableColumn]
) -> None:
    """In a table with both roles, it adds columns to the id."""
    others = [c for c in table.without(ids) if c.filled == table.rows and not c.has_fractions]
    enough = [column for column in others if table.combinations(column, *ids) == table.rows]
    names = interview.ask(
        "more_id_columns",
        "many",
        tr("Which other columns tell those parts apart?"),
        column_choices(enough or others),
        keys=["labels.id"],
        default=[column.name for column in enough if column.name in (SHEET_COLUMN, FILE_COLUMN)][:1]
        or None,
    )
    for role in ROLES:
        interview.replace(f"{role}.id", [*needed(names), *(column.key for column in ids)])


def _ask_why_repeated(
    interview: Interview,
    source: OpenInput,
    table: InputTable,
    ids: list[TableColumn],
    *,
    is_shared: bool,
) -> None:
    others, extra = table.without(ids), table.rows - table.combinations(*ids)
    key = f"{source.role}.repeated"
    orders = [
        c
        for c in others
        if c.filled == table.rows and c.distinct > 1 and (holds_times(c) or c.number_range)
    ]
    choices = [
        Choice(
            "worst", tr("A part has a row for each camera, view or defect. Its worst row counts.")
        )
    ]
    if orders:
        choices.append(Choice("first", tr("They were tested again. The first test counts.")))
        choices.append(Choice("last", tr("They were tested again. The last test counts.")))
    if is_shared:
        label = tr(
            "They are different parts. The numbers start again, such as on each day or panel."
        )
        choices.append(Choice(_DIFFERENT_PARTS, label))
    choices.append(
        Choice(
            _OTHER_TESTS,
            tr(
                "They are from different stations, inspectors or models. Only one of those is to be judged."
            ),
        )
    )
    answer = interview.ask(
        key,
        "one",
        tr("In {file}, some parts have more than one row. Why is that?", file=source.name),
        choices,
        hint=tr(
            "Extra rows: {count}. If they are different parts, choose more columns to name a part.",
            count=format(extra, ","),
        ),
    )
    if answer == _OTHER_TESTS:
        raise KillgateError(
            tr(
                "{key}: You answered that the rows are from different stations, inspectors or "
                "models. killgate judges one of them at a time, so choose the column that names "
                "them. If the rows are from the cameras of one machine, change that earlier "
                "answer instead.",
                key="predictions.where" if is_shared else f"{source.role}.where",
            )
        )
    if answer == "worst":
        interview.put(key, answer)
    elif answer == _DIFFERENT_PARTS:
        _ask_what_tells_parts_apart(interview, table, ids)
    elif answer:
        name = interview.ask(
            f"{key}.by",
            "one",
            tr("Which column tells the order of a part's tests?"),
            column_choices(orders),
            keys=[key],
            default=only(column.name for column in orders if holds_times(column)),
        )
        by = time_key(interview, key, table, table.column(needed(name)))
        interview.put(key, {"keep": answer, "by": by if len(by) > 1 else name})


def choose_the_same_rows(interview: Interview, predictions: InputTable) -> None:
    """Gives the labels' `where` to the predictions too, in the two cases that need it.

    In an audit, it must reach the parts with no label. And where ids start again in each split, the
    other splits' rows would be repeats.
    """
    ids = id_columns(interview, "predictions", predictions)
    whole = replace(predictions, relation=predictions.whole)
    has_repeats = bool(ids) and whole.combinations(*ids) < whole.rows
    if not has_repeats and interview.get("labels.missing") != "estimate":
        return
    where, names = interview.get("labels.where"), [fold(c.name) for c in predictions.columns]
    if isinstance(where, dict) and (
        shared := {k: v for k, v in where.items() if fold(k) in names and v != "*"}
    ):
        interview.replace("predictions.where", shared | (interview.get("predictions.where") or {}))
        if tuning_rows := interview.get("tune.data.labels.where"):
            interview.put("tune.data.predictions.where", tuning_rows)
