"""Different parts with one id or one unit are merged, and one reject among them hides every miss."""

from collections.abc import Iterator, Sequence

from ...common.column_names import LOT_NAMES, is_named_like
from ...common.errors import EXAMPLES, fault, quoted
from ...common.language import tr, tr_later
from ...common.names import fold
from ...common.placeholders import stands_for_blank
from ...config import Column, Config
from ...engine import Engine, Relation, sql
from ...inputs.loaded import Loaded
from ...inputs.needs import ID_JOINT, all_needs, shown_id, slice_column
from ...tally.samples import Samples
from ..suspicions import unless_assumed

_ROUNDED_FIX = tr_later(
    "Export the file again with that column as text. The lost digits can't be "
    "restored in this file."
)
# A spreadsheet shows a number of 12 digits or more with only its first 6.
_LONG_NUMBER = "[1-9][0-9]{11,}([.]0)?"
_WITH_ZEROS = "[1-9][0-9]{5}0{6,}([.]0)?"
_WITH_EXPONENT = "[0-9]([.,][0-9]+)?[eE][+][0-9]+|[0-9][.][0-9]{1,5}E[0-9]{2}"
# An id or a unit, and two of its lots.
_InTwoLots = tuple[str, str, str]


def shared_ids_that_name_no_part(samples: Samples) -> Iterator[str]:
    """Checks only the inputs that may repeat an id. In any other input, a repeated id is refused already."""
    config = samples.join.config
    yield from _answers_as_names(config)
    for role, source in config.inputs.items():
        if source.is_annotation or not (source.repeated != "error" or config.study):
            continue
        loaded, parts = samples.join.inputs.roles[role], ["id"]
        shared = loaded.rows_that_may_share_an_id
        if (width := len(source.id_columns)) > 1:
            joint = sql.text(all_needs(config)[role].joint)
            parts = [f"split_part(id, {joint}, {place + 1})" for place in range(width)]
        is_placeholder = sql.any_of(
            f"{part} IN ({sql.texts(found)})"
            for part in parts
            if (found := loaded.placeholders(part, shared))
        )
        if width > 1 and config.inspected:
            # The parts of these ids are joined with a slash, which N/A has too.
            is_placeholder += " OR contains('/' || lower(id) || '/', '/n/a/')"
        fix = tr(
            "Give each of these parts an id of its own. Otherwise they would count as one part."
        )
        yield from _shared(
            loaded, is_placeholder, tr("a shared id that is only a placeholder"), fix
        )
        is_rounded = sql.any_of(
            _is_rounded(loaded.engine, shared, part, loaded.rows_with_retests) for part in parts
        )
        yield from _shared(
            loaded, is_rounded, tr("a shared id that a spreadsheet has rounded"), tr(_ROUNDED_FIX)
        )


def _answers_as_names(config: Config) -> Iterator[str]:
    """With `unit: label`, all the samples with one defect are one part, which one reject catches."""
    needs = all_needs(config)
    classes = {column.identity for role in config.inputs for column in needs[role].class_}
    keys = {"unit": config.unit or []} | {
        f"{role}.id": source.id_columns
        for role, source in config.inputs.items()
        if source.repeated != "error"
    }
    for key, columns in keys.items():
        if columns and all(column.identity in classes for column in columns):
            yield fault(
                tr(
                    "{key}: The column {column} holds a class, so all the samples of one class "
                    "would count as one part.",
                    key=key,
                    column=quoted(columns[0].column),
                ),
                [],
                tr(
                    "Set {key} to the column that names each part, such as its serial number.",
                    key=key,
                ),
            )


def _shared(loaded: Loaded, condition: str, what: str, fix: str) -> list[str]:
    ids = f"SELECT id FROM {loaded.rows_that_may_share_an_id} AS b WHERE {condition} GROUP BY id HAVING count(*) > 1"
    if not loaded.engine.has_rows(ids):
        return []
    return loaded.problem("id", what, f"id IN ({ids})", fix)


def _is_rounded(engine: Engine, rows: Relation, text: str, whole_column: Relation) -> str:
    """SQL that is true of 2.02701E+11, also where that is one part of a unit.

    A program that reads that as a number writes it as 202701000000. A real serial number may end
    in zeros too, so this form counts only if no long number in the `whole_column` has kept its digits.
    """
    edge = f"\\x{ord(ID_JOINT):02x}"

    def has(pattern: str) -> str:
        return f"regexp_matches({text}, {sql.text(f'(^|{edge})({pattern})($|{edge})')})"

    def some_row(among: Relation, condition: str) -> bool:
        return engine.has_rows(f"SELECT 1 FROM {among} AS a WHERE {condition}")

    # `contains` is much quicker than a pattern, and rules out most serial numbers.
    forms = [f"((contains({text}, '+') OR contains({text}, '.')) AND {has(_WITH_EXPONENT)})"]
    has_zeros = f"(contains({text}, '000000') AND {has(_WITH_ZEROS)})"
    if some_row(rows, has_zeros) and not some_row(
        whole_column, f"{has(_LONG_NUMBER)} AND NOT {has_zeros}"
    ):
        forms.append(has_zeros)
    return sql.any_of(forms)


def rounded_units(samples: Samples) -> Iterator[str]:
    is_rounded = _is_rounded(samples.engine, samples.judged, "unit", samples.judged)
    found = samples.engine.rows(f"""
        SELECT unit FROM {samples.judged} AS a WHERE {is_rounded}
        GROUP BY unit HAVING {samples.join.count_of_samples} > 1 ORDER BY unit LIMIT {EXAMPLES}""")
    if found:
        summary = tr(
            "unit: A spreadsheet has rounded these values, so different parts may now "
            "have the same value."
        )
        yield fault(summary, [quoted_key(unit) for (unit,) in found], tr(_ROUNDED_FIX))


def units_in_several_lots(samples: Samples) -> Iterator[str]:
    config = samples.join.config
    for name in _lot_columns(config):
        found = _units_in_two_lots(samples, name)
        yield from _in_several_lots(config, name, "unit", config.unit or [], found)


def repeated_ids_in_several_lots(samples: Samples) -> Iterator[str]:
    """Under `repeated`, the id does the work of a unit."""
    config = samples.join.config
    for name, lot in _lot_columns(config).items():
        for role, source in config.inputs.items():
            loaded = samples.join.inputs.roles[role]
            if source.repeated != "error" and not source.has_boxes and loaded.has(lot):
                found = _ids_in_two_lots(loaded, lot)
                yield from _in_several_lots(config, name, f"{role}.id", source.id_columns, found)


def _lot_columns(config: Config) -> dict[str, str]:
    """For each slice that is named like a lot, its column in the engine."""
    return {
        name: slice_column(index)
        for index, (name, keys) in enumerate(config.slices.items())
        if is_named_like(name, LOT_NAMES) or is_named_like(keys.column, LOT_NAMES)
    }


def _units_in_two_lots(samples: Samples, name: str) -> list[_InTwoLots]:
    column = samples.slices[name]
    lots = column.slice_values.names
    blanks = [-1, *(n for n, lot in enumerate(lots) if stands_for_blank(lot))]
    found = samples.engine.rows(f"""
        SELECT unit, min({column.name}), max({column.name}) FROM {samples.judged} AS a
        WHERE {column.name} NOT IN ({", ".join(map(str, blanks))})
        GROUP BY unit HAVING min({column.name}) <> max({column.name}) ORDER BY unit LIMIT {EXAMPLES}""")
    return [(unit, lots[first], lots[last]) for unit, first, last in found]


def _ids_in_two_lots(loaded: Loaded, lot: str) -> list[_InTwoLots]:
    """One id for each pair of lots. The lots are still as they were written."""
    blanks = sql.texts(["", *loaded.placeholders(lot)])
    found = loaded.engine.rows(f"""
        SELECT min(id) AS example, lowest, highest FROM (
            SELECT id, min({lot}) AS lowest, max({lot}) AS highest FROM {loaded.rows_that_may_share_an_id} AS a
            WHERE {lot} NOT IN ({blanks}) GROUP BY id) AS b
        WHERE lowest <> highest GROUP BY lowest, highest ORDER BY example""")
    return [(name, a, b) for name, a, b in found if fold(a) and fold(a) != fold(b)][:EXAMPLES]


def _in_several_lots(
    config: Config, name: str, key: str, columns: Sequence[Column], found: list[_InTwoLots]
) -> list[str]:
    if not found:
        return []
    summary = tr(
        "{key}: The same part number appears with different values of slices.{name}. If the part "
        "numbers start again in each lot, different parts would count as one part.",
        key=key,
        name=name,
    )
    examples = [
        tr(
            "{part} is in {first} and in {second}",
            part=quoted_key(part),
            first=quoted(a),
            second=quoted(b),
        )
        for part, a, b in found
    ]
    wanted = ", ".join(column.column for column in (config.slices[name], *columns))
    fix = tr("Add the lot's column, as in {key}: [{columns}].", key=key, columns=wanted)
    perhaps = tr("Perhaps one part really belongs to several lots.")
    return unless_assumed(config, "units_span_lots", summary, examples, fix, perhaps)


def quoted_key(key: str) -> str:
    """An id or a unit for a message, with a slash between its columns."""
    return quoted(shown_id(key))
