"""The gates on a control chart that could pass by accident."""

from collections.abc import Iterator

from ...common.language import tr
from ...config import Config, Rule
from ...config.values import BadKey
from ...evidence.shares import Share
from ...gates import lookup
from ...metrics.record import Harm, Records, find
from ...results.run_results import RunResults
from .results import Chart


def problems_of_the_rules(config: Config, records: Records) -> Iterator[str]:
    own = [rule for rule in config.gates if rule.path[0] == "trend"]
    for rule in own:
        if rule.confidence:
            message = tr(
                "A control chart already includes random variation in its limits, so its gates "
                "take no confidence. Remove confidence."
            )
            yield config.document.problem(("gates", *rule.path, "confidence"), message)
        if (rule.path[-1], rule.side) == ("latest", "max") and rule.limit.value >= 1:
            message = tr(
                "The metric 'latest' is 1 if the last period is outside the control limits, and "
                "otherwise 0. So with this limit, the gate can never fail. Write max: 0."
            )
            yield config.document.problem(("gates", *rule.path, "max"), message)
    has_a_limit = any(_limits_the_model(rule, records) for rule in config.gates)
    if any(rule.blocking for rule in own) and not has_a_limit:
        confidence = ", confidence: 95%" if config.labels.missing == "estimate" else ""
        example = f"overkill_rate: {{max: 5%{confidence}}}"
        message = tr(
            "A gate on trend is not enough, because it only checks that a rate is stable. A rate "
            "that is always bad would pass. Add a blocking limit on a rate, such as {example}.",
            example=example,
        )
        yield config.document.problem(("gates", "trend"), message)


def require_the_times_that_matter(run: RunResults, rule: Rule) -> None:
    for (_, slice_name, rate, _), _ in lookup.find(run, rule.path):
        chart = Chart.of(run, slice_name, rate)
        if _needs_the_missing_times(chart):
            message = tr(
                "Some samples have no time, so they are on no chart. There are {count:,} of them, "
                "and they could change this gate's result. Write a time on every row, in the "
                "column of slices.{slice}. If the column has merged cells, only the first row of "
                "each has the time.",
                count=chart.without_time[1],
                slice=slice_name,
            )
            raise BadKey(message, *rule.path)


def _limits_the_model(rule: Rule, records: Records) -> bool:
    """Whether a rule could block a station that has always been bad."""
    record = find(records, rule.path)
    if not (rule.blocking and record) or rule.path[0] == "trend":
        return False
    return bool(record.harmed_by & Harm.KILLS) or rule.path[-1] == "reject_rate"


def _needs_the_missing_times(chart: Chart) -> bool:
    """Whether the samples with no time could put the last period outside, or give the chart its limits."""
    from .laney import limits_of

    if chart.sigma is None:
        return chart.without_time[1] > 0
    latest = chart.latest_points
    if not latest or any(point.is_outside for point in latest):
        return False
    last, (k, n) = latest[-1], chart.without_time
    highest, lowest = Share(last.k + k, last.n + k), Share(last.k, last.n + n - k)
    return any(map(limits_of(chart).is_outside, (highest, lowest)))
