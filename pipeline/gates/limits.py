"""Whether a limit makes sense for its metric."""

from fractions import Fraction

from ..config import Rule
from ..config.values import BadKey, percent_hint
from ..metrics.measurement import Measurement


def check_sense(rule: Rule, measured: Measurement) -> None:
    """Refuses a limit that can't fail, can't be shown, or may not say what was meant."""
    number, limit, is_max = rule.limit, rule.limit.value, rule.side == "max"
    lowest = -1 if measured.kind == "signed" else 0
    problem = ""
    if measured.kind == "count" and (number.unit or limit.denominator != 1):
        problem = f"this is a count, so {number.text} must be a whole number. Was a rate meant?"
    elif measured.kind == "amount" and number.unit:
        problem = f"this is an amount, so {number.text} must be a plain number."
    elif measured.kind in {"rate", "share", "signed"} and (limit > 1 or (limit == 1 and is_max)):
        problem = (
            f"{number.text} {'can never fail' if is_max else 'is over 100%'}.{percent_hint(number)}"
        )
    elif measured.kind == "ppm" and is_max and exact_limit(rule, measured) >= 10**6:
        problem = f"{number.text} can never fail."
    elif limit < lowest or (limit == lowest and not is_max):
        problem = f"{number.text} can never {'pass' if is_max else 'fail'}.{percent_hint(number)}"
    if problem:
        raise BadKey(problem, *rule.path, rule.side)
    if measured.caveat:
        raise BadKey(measured.caveat, *rule.path)
    if rule.confidence and (problem := _why_no_bound_can_meet_it(rule, measured)):
        raise BadKey(problem, *rule.path, "confidence")


def check_waiver(rule: Rule, waived: Rule, measured: Measurement) -> None:
    """`waived` is the rule with its waiver's limit."""
    try:
        check_sense(waived, measured)
    except BadKey as error:
        raise BadKey(str(error), *rule.path, "waiver") from None
    gain = exact_limit(waived, measured) - exact_limit(rule, measured)
    if (gain if rule.side == "max" else -gain) <= 0:
        message = f"{waived.limit.text} is no looser than the gate's own {rule.limit.text}."
        raise BadKey(message, *rule.path, "waiver", rule.side)


def exact_limit(rule: Rule, measured: Measurement) -> Fraction:
    """On a metric in ppm, 200 and 200ppm are the same."""
    return rule.limit.value * (10**6 if measured.kind == "ppm" and rule.limit.unit else 1)


def _why_no_bound_can_meet_it(rule: Rule, measured: Measurement) -> str:
    if not measured.has_bound:
        return "this metric has no bound. Only a rate of k in n, or the change of a kill rate, has."
    if not measured.changed and rule.limit.value == (0 if rule.side == "max" else 1):
        return (
            f"no number of samples can prove {rule.side}: {rule.limit.text}. Allow a little, or "
            "leave out confidence."
        )
    return ""
