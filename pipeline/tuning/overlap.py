"""A threshold does best on the samples that chose it. So no tuning sample may be in the test too."""

from collections.abc import Iterator

from ..common.errors import EXAMPLES, KillgateError, counted, fault
from ..common.language import tr, tr_later
from ..config import FILE_COLUMN, SHEET_COLUMN
from ..engine import Engine, Relation, sql
from ..evidence.can_fail.sources import MANY_SCORES, origins_of
from ..evidence.counted_once.keys import quoted_key
from ..inputs.backend import RunFiles
from ..tally.codes import is_finite
from ..tally.samples import Samples

_SHARED = tr_later("tune.data: the tuning data and the test data share {shared}. {why}")
_WHY = tr_later(
    "The threshold would be chosen and tested on the same samples, so the result would look too good."
)
# A name in which every number is 0 or 1, such as B001. SN1001 and 20270104-001 are not such names.
_FIRST_UNIT = "^[^0-9]*0*[01]([^0-9]+0*[01])*[^0-9]*$"


def share_a_file(tuning: RunFiles, test: RunFiles) -> bool:
    """Whether one file, folder or DataFrame holds labels or predictions of both sets."""
    return not _origins(tuning).isdisjoint(_origins(test))


def refuse_shared_samples(tuning: Samples, test: Samples, *, in_one_file: bool) -> None:
    """In one file, a name means one part. In two files, the numbers may simply start again."""
    find = _same_names if in_one_file else _same_in_two_files
    if problem := next(find(tuning, test), None):
        raise KillgateError(problem)


def _origins(files: RunFiles) -> set[object]:
    return origins_of("labels", *files) | origins_of("predictions", *files)


def _labelled(samples: Samples) -> Relation:
    return f"(SELECT * FROM {samples.matched} AS m WHERE label IS NOT NULL)"


def _same_names(tuning: Samples, test: Samples) -> Iterator[str]:
    fix = [
        tr(
            "If they are the same samples, set tune.data so that it chooses other samples than the test does."
        ),
        tr(
            "If the tuning data is in other files, set both labels.path and predictions.path in tune.data."
        ),
        tr(
            "If the tuning data and the test data each number their parts from 1, make the ids "
            "different. Add {column} to id, or add the column that says which set a row is in.",
            column=SHEET_COLUMN,
        ),
    ]
    yield from _problem(test.engine, _shared_ids(tuning, test), "sample", _SHARED, fix)
    yield from _same_units(tuning, test)


def _same_in_two_files(tuning: Samples, test: Samples) -> Iterator[str]:
    yield from _same_ids_and_scores(tuning, test)
    yield from _copy_under_other_ids(tuning, test)
    if test.join.units.key and not _numbers_start_again(tuning, test):
        other_units = tr(
            "Perhaps each file counts its units from the start, so that different units have the "
            "same number. Only in that case, add {column} to unit, as in [{column}, board]. For "
            "units that are really the same, that would only hide the problem.",
            column=FILE_COLUMN,
        )
        yield from _same_units(tuning, test, other_units)


def _numbers_start_again(tuning: Samples, test: Samples) -> bool:
    """Whether the files share an id, and each counts its units from 0 or 1.

    Otherwise, a unit's name is taken for a serial number, which means the same part in both files.
    """
    first_units = (
        f"{_units(own.joined)} AND regexp_matches(unit, {sql.text(_FIRST_UNIT)})"
        for own in (tuning, test)
    )
    return all(test.engine.has_rows(query) for query in (*first_units, _shared_ids(tuning, test)))


def _units(rows: Relation) -> str:
    return f"SELECT unit AS name FROM {rows} AS a WHERE NOT is_without_unit"


def _shared_ids(tuning: Samples, test: Samples) -> str:
    return _in_both(
        *(f"SELECT any_id AS name FROM {_labelled(own)} AS a" for own in (tuning, test))
    )


def _same_units(tuning: Samples, test: Samples, *other_fixes: str) -> Iterator[str]:
    if test.join.units.key:
        units = [_units(own.judged) for own in (tuning, test)]
        fix = [
            tr("Split the data by unit, so that all the samples of one unit are in the same set."),
            *other_fixes,
        ]
        yield from _problem(test.engine, _in_both(*units), "unit", _SHARED, fix)


def _in_both(first: str, second: str) -> str:
    return f"SELECT DISTINCT name FROM ({first}) AS x WHERE name IN ({second})"


def _same_ids_and_scores(tuning: Samples, test: Samples) -> Iterator[str]:
    """A score that other samples have too, such as 0 or 1, may agree by chance."""
    engine = test.engine
    first, second = (_scores(own) for own in (tuning, test))
    alike = engine.keep(f"""
        SELECT name, score FROM {first} AS a JOIN {second} AS b USING (name, score)
        WHERE {is_finite("score")}""")
    if not engine.has_rows(f"SELECT 1 FROM {alike}"):
        return
    with_these_scores = sql.union(
        f"SELECT name, score FROM {own} AS a WHERE score IN (SELECT score FROM {alike})"
        for own in (first, second)
    )
    alone = f"SELECT min(name) AS name FROM ({with_these_scores}) AS b GROUP BY score HAVING count(*) = 2"
    fix = [
        tr("If they are the same samples, take them out of one of the two sets."),
        tr(
            "If they are other parts whose ids and scores agree by chance, give the parts "
            "different ids, for example by adding {column} to id.",
            column=FILE_COLUMN,
        ),
    ]
    yield from _problem(
        engine,
        alone,
        "sample",
        tr_later(
            "tune.data: the tuning data and the test data share {shared}, with the same id and the same score. {why}"
        ),
        fix,
    )


def _copy_under_other_ids(tuning: Samples, test: Samples) -> Iterator[str]:
    """A copy of the test has other ids if its table has no id, or if the id has the file's name."""
    if tuning.census.count() != test.census.count():
        return
    both = sql.union(
        f"SELECT score, {sign} AS sign FROM {_scores(own)} AS a"
        for own, sign in ((tuning, 1), (test, -1))
    )
    [(scores, differing)] = test.engine.rows(f"""
        SELECT count(*), count_if(difference <> 0)
        FROM (SELECT sum(sign) AS difference FROM ({both}) AS b GROUP BY score) AS c""")
    if scores >= MANY_SCORES and not differing:
        summary = tr(
            "tune.data: the tuning data has exactly the same scores as the test data, so it looks like a copy. {why}",
            why=tr(_WHY),
        )
        yield fault(summary, [], tr("Set tune.data to samples that are not in the test."))


def _scores(samples: Samples) -> Relation:
    """Each sample's id as `name`, and its highest defect score as `score`."""
    rows, score = _labelled(samples), "predictions_defect_score"
    if samples.join.has_one_row_each:
        return f"(SELECT any_id AS name, {score} AS score FROM {rows} AS s)"
    return f"(SELECT any_id AS name, max({score}) AS score FROM {rows} AS s GROUP BY any_id)"


def _problem(engine: Engine, names: str, noun: str, found: str, fix: list[str]) -> Iterator[str]:
    shared = engine.keep(names)
    [(count,)] = engine.rows(f"SELECT count(*) FROM {shared}")
    if count:
        first = engine.rows(f"SELECT name FROM {shared} ORDER BY name LIMIT {EXAMPLES}")
        summary = tr(found, shared=counted(count, noun), why=tr(_WHY))
        yield fault(summary, [quoted_key(name) for (name,) in first], fix)
