"""The key `repeated: {keep, by}`: of the rows of one id, only the first or the last counts."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from ..common.language import tr, tr_later
from ..common.names import fold
from ..config import Predictions
from ..config.retests import Keep
from ..engine import Relation, sql
from .loaded import Loaded, Retests
from .needs import Extra
from .order_of_tests import TEST_ORDER, TEST_ZONE

_TIED = {
    "first": tr_later(
        "a repeated id. That part's first tests have different answers, but the same value in "
        "the column {column}. So killgate can't tell which test came first"
    ),
    "last": tr_later(
        "a repeated id. That part's last tests have different answers, but the same value in the "
        "column {column}. So killgate can't tell which test came last"
    ),
}


def without_retests(loaded: Loaded, choice: Keep, extras: Sequence[Extra]) -> Loaded:
    """Sorting is slow, so each id's first or last time is found by grouping. Only ties are sorted."""
    engine, rows = loaded.engine, loaded.rows_with_retests
    chosen = f"{'min' if choice.keep == 'first' else 'max'}({TEST_ORDER})"
    tests = engine.keep(f"""
        SELECT a.*, {TEST_ORDER} IS NOT DISTINCT FROM chosen AS is_counted FROM {rows} AS a
        JOIN (SELECT id, {chosen} AS chosen FROM {rows} AS b GROUP BY id HAVING count(*) > 1) AS c
            ON a.id = c.id""")
    [(size, with_the_time, ids)] = engine.rows(f"""
        SELECT count(*), count(CASE WHEN is_counted THEN 1 END),
            count(DISTINCT CASE WHEN is_counted THEN id END) FROM {tests}""")
    has_ties, problems = with_the_time > ids, list[str]()
    # A time that can't be read has its own message, and would look like a blank here.
    if size and not loaded.survey.faulty:
        problems += _problems(loaded, choice, tests, extras)
        problems += _ties_between_answers(loaded, choice, tests, extras) if has_ties else []
    if has_ties:
        tests = _with_one_counted_row_each(loaded, tests)
    retested = f"SELECT * EXCLUDE (is_counted) FROM {tests} WHERE is_counted"
    tested_once = f"""SELECT * FROM {rows} AS a
        WHERE NOT EXISTS (SELECT 1 FROM ({retested}) AS b WHERE b.id = a.id)"""
    counted = f"({tested_once} UNION ALL {retested})"
    return replace(loaded, retests=Retests(tests, counted, size - ids, problems))


def _with_one_counted_row_each(loaded: Loaded, tests: Relation) -> Relation:
    """Tied rows may differ in a slice. They are sorted, so that each run counts the same one."""
    columns = ", ".join(loaded.canonical.columns)
    is_first = f"row_number() OVER (PARTITION BY id ORDER BY {columns}) = 1"
    return loaded.engine.keep(f"""
        SELECT * FROM {tests} WHERE NOT is_counted UNION ALL
        SELECT * EXCLUDE (is_counted), {is_first} AS is_counted FROM {tests} WHERE is_counted""")


def _problems(
    loaded: Loaded, choice: Keep, tests: Relation, extras: Sequence[Extra]
) -> Iterator[str]:
    by = choice.by.column
    yield from _rows_of_ids(
        loaded,
        f"SELECT id FROM {tests} WHERE {TEST_ORDER} IS NULL",
        tr("a repeated id and no value in the column {column}", column=by),
        tr(
            "Keep the id, and write the time or the number of the test in the column {column}. "
            "killgate needs it to put the tests of the part in order.",
            column=by,
        ),
        among=f"{TEST_ORDER} IS NULL",
    )
    if loaded.has(TEST_ZONE):
        yield from _rows_of_ids(
            loaded,
            _ids_with_several(tests, TEST_ZONE),
            tr(
                "a repeated id. Its times in the column {column} are in different time zones",
                column=by,
            ),
            tr(
                "Set timezone at the top of the config, as in timezone: Asia/Taipei. Then killgate "
                "can put these times in order."
            ),
        )
    for unit in (extra for extra in extras if extra.key == "unit"):
        placeholders = sql.texts(["", *loaded.placeholders(unit.name, tests)])
        with_a_unit = f"(SELECT * FROM {tests} WHERE {unit.name} NOT IN ({placeholders}))"
        yield from _rows_of_ids(
            loaded,
            _ids_with_several(with_a_unit, unit.name),
            tr("an id that is in two units"),
            tr(
                "Add the column {column} to {role}.id. Otherwise different parts would count as tests of one part.",
                column=unit.column.column,
                role=loaded.role,
            ),
        )


def _ties_between_answers(
    loaded: Loaded, choice: Keep, tests: Relation, extras: Sequence[Extra]
) -> list[str]:
    """The slice that a threshold goes by is a part of the answer, since it decides the verdict."""
    role, keys = loaded.role, loaded.needs.source
    thresholds = keys.thresholds.values() if isinstance(keys, Predictions) else ()
    deciding = {f"slices.{threshold.by}" for threshold in thresholds}
    answer = {name: name for name in loaded.canonical.answer_columns}
    answer |= {extra.name: extra.name for extra in extras if extra.key in deciding}
    if "class" in answer:
        names = {value: fold(loaded.renaming.name_of(value)) for value in loaded.survey.classes}
        answer["class"] = sql.case("class", {sql.text(v): sql.text(n) for v, n in names.items()})
    answers = f"""SELECT DISTINCT id, {sql.named(answer)} FROM {tests}
        WHERE is_counted AND {TEST_ORDER} IS NOT NULL"""
    return _rows_of_ids(
        loaded,
        f"SELECT id FROM ({answers}) AS a GROUP BY id HAVING count(*) > 1",
        tr(_TIED[choice.keep], column=choice.by.column),
        [
            tr(
                "If these rows are different tests, set {role}.repeated.by to a column that tells "
                "them apart, such as a time with seconds or a test number.",
                role=role,
            ),
            tr("If a test has a row for each view, add the view's column to {role}.id.", role=role),
            tr(
                "If a test has a row for each defect, choose one test with {role}.where, and set "
                "repeated: worst.",
                role=role,
            ),
        ],
    )


def _rows_of_ids(
    loaded: Loaded, ids: str, what: str, fix: str | Sequence[str], among: str = "TRUE"
) -> list[str]:
    """The message for the rows of these ids, if there are any."""
    if not loaded.engine.has_rows(ids):
        return []
    is_listed = f"{among} AND id IN (SELECT id FROM {loaded.engine.keep(ids)})"
    return loaded.problem("id", what, is_listed, fix, order="id")


def _ids_with_several(rows: Relation, column: str) -> str:
    return f"SELECT id FROM {rows} AS a GROUP BY id HAVING min({column}) <> max({column})"
