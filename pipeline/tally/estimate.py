"""The counts for an estimate: all the samples, inspected or not, by stratum and verdict."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from ..engine import Engine
from .codes import is_defect, outcome
from .model import Counts, Escapes, Strata, Stratum
from .rollup import Grouping
from .samples import Samples


def with_strata(
    engine: Engine, samples: Samples, counts: Counts, grouping: Grouping, slices: Sequence[str]
) -> Counts:
    """Each combination of the values of `slices` is a stratum."""
    rows = f"(SELECT *, {_stratum(samples, slices)} AS stratum FROM {samples.joined})"

    def cells(query: str) -> list[Stratum]:
        """In a fixed order, since their weights are added as floats."""
        found = engine.rows(f"SELECT *, count(*) FROM {query} AS b GROUP BY ALL")
        return [Stratum(*row) for row in sorted(found, key=repr)]

    def carrying(place: str, source: str = "") -> list[Stratum]:
        """A sample with several defects counts once for each, or for each group."""
        return cells(f"""(SELECT {grouping.slice_value} AS slice_value, min(stratum) AS stratum, {place} AS place,
            min(prediction) AS prediction FROM {rows} AS a {source} WHERE {is_defect("label")} GROUP BY 1, 3, id)""")

    strata = Strata(cells(replace(grouping, rows=rows).rolled("stratum", "label", "prediction")))
    if grouping.key:
        pools = samples.classes.pools
        pooled = carrying("pool", f"JOIN {pools} ON label = defect") if pools else []
        strata = strata._replace(carried=carrying("label"), pooled=pooled)
    names = grouping.within.slice_values.names if grouping.within else [""]
    places = sorted({*counts.slice_values, *(cell.slice_value for cell in strata.samples)})
    return replace(counts, slice_values={place: names[place] for place in places}, strata=strata)


def _stratum(samples: Samples, slices: Sequence[str]) -> str:
    """SQL for a number that is different for each combination of the strata's values."""
    number = "0"
    for name in dict.fromkeys(slices):
        column = samples.slices[name]
        number = f"CAST({number} AS BIGINT) * {len(column.slice_values.names)} + {column.name}"
    return number


def with_verdict_weights(counts: Counts, accepted_weight: float, other_weight: float) -> Counts:
    """Plain counts as an estimate's, in which each sample stands for so many others of its verdict."""
    cells: list[Any] = []
    predictions: dict[tuple[int, bool], int] = {}
    for slice_value, label, prediction, size in counts.cells:
        is_accepted = outcome(prediction) == "passed"
        unlabelled = size * ((accepted_weight if is_accepted else other_weight) - 1)
        cells += [
            (slice_value, 0, label, prediction, size),
            (slice_value, 0, None, prediction, unlabelled),
        ]
        predictions[slice_value, is_accepted] = prediction

    def by_verdict(found: list[Escapes] | None, label_of: Sequence[int]) -> list[Stratum] | None:
        """A missed defect has the weight of an accepted sample."""
        if found is None:
            return None
        return [
            Stratum(slice_value, 0, label_of[place], predictions[slice_value, is_missed], size)
            for slice_value, place, carriers, missed in found
            for is_missed, size in ((True, missed), (False, carriers - missed))
            if (slice_value, is_missed) in predictions
        ]

    classes = counts.axes.classes
    strata = Strata(
        [Stratum(*cell) for cell in cells],
        by_verdict(counts.carried, list(classes.defects)),
        by_verdict(counts.pooled, range(len(classes.groups))),
    )
    return replace(counts, strata=strata, rankings=None)
