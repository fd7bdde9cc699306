"""Different parts with one id or one unit are merged, and one reject among them hides every miss."""

from collections.abc import Iterator

from ...common.column_names import LOT_NAMES, is_named_like
from ...common.errors import EXAMPLES, fault, quoted
from ...common.names import BLANK
from ...common.placeholders import stands_for_blank
from ...engine import sql
from ...inputs.loaded import Loaded
from ...inputs.needs import ID_JOINT, all_needs
from ...tally.samples import Samples
from ..suspicions import unless_assumed

_ROUNDED_FIX = "export the file again with that column as text. The lost digits can't be restored in this file."


def shared_ids_that_name_no_part(samples: Samples) -> Iterator[str]:
    """Only an input that may repeat an id is asked, since any other has been refused already."""
    config = samples.join.config
    for role, source in config.inputs.items():
        if source.is_annotation or not (source.repeated == "worst" or config.study):
            continue
        loaded, parts = samples.join.inputs.roles[role], ["id"]
        if (width := len(source.id_columns)) > 1:
            joint = sql.text(all_needs(config)[role].joint)
            parts = [f"split_part(id, {joint}, {place + 1})" for place in range(width)]
        is_placeholder = sql.any_of(
            f"{part} IN ({sql.texts(found)})"
            for part in parts
            if (found := loaded.placeholders(part))
        )
        fix = "give each of these parts an id of its own. Now they would count as one part."
        yield from _shared(loaded, is_placeholder, "a shared id that is only a placeholder", fix)
        is_rounded = sql.any_of(map(_is_rounded, parts))
        yield from _shared(
            loaded, is_rounded, "a shared id that a spreadsheet has rounded", _ROUNDED_FIX
        )


def _shared(loaded: Loaded, condition: str, what: str, fix: str) -> list[str]:
    ids = f"SELECT id FROM {loaded.rows} AS b WHERE {condition} GROUP BY id HAVING count(*) > 1"
    if not loaded.engine.rows(f"{ids} LIMIT 1"):
        return []
    return loaded.problem("id", what, f"id IN ({ids})", fix)


def _is_rounded(text: str) -> str:
    """SQL that is true of 2.02701E+11, also where that is one part of a unit."""
    edge = f"\\x{ord(ID_JOINT):02x}"
    pattern = sql.text(f"(^|{edge})[0-9]([.,][0-9]+)?[eE][+][0-9]+($|{edge})")
    return f"(contains({text}, '+') AND regexp_matches({text}, {pattern}))"


def rounded_units(samples: Samples) -> Iterator[str]:
    if not samples.join.config.unit:
        return
    size = "count(DISTINCT id)" if samples.key else "count(*)"
    found = samples.engine.rows(f"""
        SELECT unit FROM {samples.judged} AS a WHERE {_is_rounded("unit")}
        GROUP BY unit HAVING {size} > 1 ORDER BY unit LIMIT {EXAMPLES}""")
    if found:
        summary = (
            "unit: a spreadsheet has rounded these values, so different parts may have become one."
        )
        yield fault(summary, [_readable(unit) for (unit,) in found], _ROUNDED_FIX)


def units_in_several_lots(samples: Samples) -> Iterator[str]:
    config = samples.join.config
    for name, keys in config.slices.items():
        is_a_lot = is_named_like(name, LOT_NAMES) or is_named_like(keys.column, LOT_NAMES)
        if not (config.unit and is_a_lot):
            continue
        column = samples.slices[name]
        lots = column.members.names
        blanks = [-1, *(n for n, lot in enumerate(lots) if lot == BLANK or stands_for_blank(lot))]
        found = samples.engine.rows(f"""
            SELECT unit, min({column.name}), max({column.name}) FROM {samples.judged} AS a
            WHERE {column.name} NOT IN ({", ".join(map(str, blanks))})
            GROUP BY unit HAVING min({column.name}) <> max({column.name}) ORDER BY unit LIMIT {EXAMPLES}""")
        if not found:
            continue
        summary = (
            f"unit: some units lie in more than one value of slices.{name}. If the numbers start "
            "again in each lot, then different parts are counted as one."
        )
        examples = [
            f"{_readable(unit)} is in {quoted(lots[first])} and in {quoted(lots[last])}"
            for unit, first, last in found
        ]
        fix = f"put the lot's column in the unit too, as in unit: [{keys.column}, {config.unit[0].column}]."
        only_if = "one part really belongs to several lots"
        yield from unless_assumed(config, "units_span_lots", summary, examples, fix, only_if)


def _readable(unit: str) -> str:
    return quoted(unit.replace(ID_JOINT, "/"))
