"""The counts for an estimate: all the samples, inspected or not, by stratum and verdict."""

from dataclasses import replace

from ..engine import Engine
from .codes import is_defect
from .model import Counts, Strata, Stratum
from .rollup import Grouping
from .samples import Samples


def with_strata(engine: Engine, samples: Samples, counts: Counts, grouping: Grouping) -> Counts:
    rows = f"(SELECT *, {_stratum(samples)} AS stratum FROM {samples.joined})"

    def cells(query: str) -> list[Stratum]:
        """In a fixed order, since their weights are added as floats."""
        found = engine.rows(f"SELECT *, count(*) FROM {query} AS b GROUP BY ALL")
        return [Stratum(*row) for row in sorted(found, key=repr)]

    def carrying(place: str, source: str = "") -> list[Stratum]:
        """A sample with several defects counts once for each, or for each group."""
        return cells(f"""(SELECT {grouping.member} AS member, min(stratum) AS stratum, {place} AS place,
            min(prediction) AS prediction FROM {rows} AS a {source} WHERE {is_defect("label")} GROUP BY 1, 3, id)""")

    strata = Strata(cells(replace(grouping, rows=rows).rolled("stratum", "label", "prediction")))
    if grouping.key:
        pools = samples.classes.pools
        pooled = carrying("pool", f"JOIN {pools} ON label = defect") if pools else []
        strata = strata._replace(carried=carrying("label"), pooled=pooled)
    names = grouping.within.members.names if grouping.within else [""]
    places = sorted({*counts.members, *(cell.member for cell in strata.samples)})
    return replace(counts, members={place: names[place] for place in places}, strata=strata)


def _stratum(samples: Samples) -> str:
    """SQL for a number that is different for each combination of the strata's values."""
    number = "0"
    for name in dict.fromkeys(samples.join.config.labels.strata):
        column = samples.slices[name]
        number = f"CAST({number} AS BIGINT) * {len(column.members.names)} + {column.name}"
    return number
