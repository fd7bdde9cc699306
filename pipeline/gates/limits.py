"""Whether a limit makes sense for its metric."""

from fractions import Fraction

from ..common.language import tr
from ..config import Rule
from ..config.values import BadKey, Quantity, percent_hint
from ..metrics.measurement import Measurement


def check_sense(rule: Rule, measured: Measurement) -> None:
    """Refuses a limit that can't fail, can't be shown, or may not say what was meant."""
    number, limit, is_max = rule.limit, rule.limit.value, rule.side == "max"
    lowest = -1 if measured.kind == "signed" else 0
    problem = ""
    if measured.kind == "count" and (number.unit or limit.denominator != 1):
        problem = tr(
            "This metric is a count, so the limit {limit} must be a whole number. If you "
            "meant a rate, put the gate on a rate such as miss_kill_rate.",
            limit=number.text,
        )
    elif measured.kind == "amount" and number.unit:
        problem = tr(
            "This metric is an amount, so the limit {limit} must be a plain number, with "
            "no % or ppm.",
            limit=number.text,
        )
    elif measured.kind in {"rate", "share", "signed"} and (limit > 1 or (limit == 1 and is_max)):
        problem = (
            _can_never_fail(number)
            if is_max
            else tr(
                "The limit {limit} is over 100%, so no model could pass this gate.",
                limit=number.text,
            )
        )
        problem += percent_hint(number)
    elif measured.kind == "ppm" and is_max and exact_limit(rule, measured) >= 10**6:
        problem = _can_never_fail(number)
    elif limit < lowest or (limit == lowest and not is_max):
        problem = (
            tr(
                "A gate with the limit {limit} can never pass, because the metric is never "
                "that low. Raise the limit.",
                limit=number.text,
            )
            if is_max
            else _can_never_fail(number)
        )
        problem += percent_hint(number)
    if problem:
        raise BadKey(problem, *rule.path, rule.side)
    if measured.caveat:
        raise BadKey(tr(measured.caveat), *rule.path)
    if rule.confidence and (problem := _why_no_bound_can_meet_it(rule, measured)):
        raise BadKey(problem, *rule.path, "confidence")


def _can_never_fail(limit: Quantity) -> str:
    return tr(
        "A gate with the limit {limit} can never fail, so it tests nothing. Even a bad model "
        "would pass it. Set a stricter limit.",
        limit=limit.text,
    )


def check_waiver(rule: Rule, waived: Rule, measured: Measurement) -> None:
    """`waived` is the rule with its waiver's limit."""
    try:
        check_sense(waived, measured)
    except BadKey as error:
        raise BadKey(str(error), *rule.path, "waiver") from None
    gain = exact_limit(waived, measured) - exact_limit(rule, measured)
    if (gain if rule.side == "max" else -gain) <= 0:
        message = tr(
            "The waiver's limit, {waived}, is no looser than the gate's own limit, {limit}. So "
            "the waiver has no effect. Give the waiver a looser limit, or remove the waiver.",
            waived=waived.limit.text,
            limit=rule.limit.text,
        )
        raise BadKey(message, *rule.path, "waiver", rule.side)


def exact_limit(rule: Rule, measured: Measurement) -> Fraction:
    """On a metric in ppm, 200 and 200ppm are the same."""
    return rule.limit.value * (10**6 if measured.kind == "ppm" and rule.limit.unit else 1)


def _why_no_bound_can_meet_it(rule: Rule, measured: Measurement) -> str:
    if not measured.has_bound:
        return tr(
            "This metric has no confidence bound. Remove confidence from this gate. You can use "
            "confidence only on a rate of counted cases, such as miss_kill_rate, or on the change "
            "in a kill rate."
        )
    if not measured.changed and rule.limit.value == (0 if rule.side == "max" else 1):
        return tr(
            "A gate with {side}: {limit} and confidence can never pass, even with very many "
            "samples. Set a slightly looser limit, or remove confidence.",
            side=rule.side,
            limit=rule.limit.text,
        )
    return ""
