"""A limit on the wrong side, such as a minimum for the misses, passes the worst models."""

from collections.abc import Iterator

from ...common.language import tr
from ...config import Config
from ...metrics.record import Metric, Records, find


def limiting_side(record: Metric) -> str | None:
    """The side of a gate that a bad model fails, if there is one."""
    return {"lower": "max", "higher": "min"}.get(record.better)


def limits_on_the_wrong_side(config: Config, records: Records) -> Iterator[str]:
    sides = {(rule.path, rule.side) for rule in config.gates}
    for rule in config.gates:
        # A path with no record is refused later, with the names that this run has.
        record = find(records, rule.path)
        right_side = limiting_side(record) if record else None
        if right_side and (rule.path, right_side) not in sides:
            if right_side == "max":
                message = tr(
                    "For the metric '{metric}', lower is better. So a bad model would pass a gate "
                    "that has only min. Write max in place of min, or give both.",
                    metric=rule.path[-1],
                )
            else:
                message = tr(
                    "For the metric '{metric}', higher is better. So a bad model would pass a gate "
                    "that has only max. Write min in place of max, or give both.",
                    metric=rule.path[-1],
                )
            yield config.document.problem(("gates", *rule.path, rule.side), message)
