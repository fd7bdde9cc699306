"""From a rule's path, with its "*", to the figures that it limits; and whether it makes sense."""

from collections.abc import Iterator, Mapping
from fractions import Fraction
from typing import Any

from ..common.errors import choices, quoted
from ..common.names import fold
from ..config import Rule
from ..config.values import BadKey, percent_hint
from ..metrics.measurement import ByName, Measurement
from ..metrics.record import find as find_record
from ..metrics.records import RESULTS

Path = tuple[str, ...]
# A good class has the first two, and a defect the others. A run may have no class of either sort.
_OF_SOME_CLASSES = {"overkilled", "overkill_rate", "missed", "miss_kill_rate"}
_NEEDS = {
    "baseline": "baseline",
    "change": "baseline",
    "slices": "slices",
    "per_sample": "unit",
    "lucky_catches": "unit",
    "production": "production",
    "boxes": "boxes in both inputs",
    "study": "study",
    "estimate": "labels.missing: estimate",
}


def find(figures: Mapping[str, Any], rule: Rule) -> list[tuple[Path, Measurement]]:
    return list(_walk(figures, rule.path, ()))


def at(figures: Mapping[str, Any], path: Path) -> Measurement | None:
    """The figure at a path with no "*", if there is one."""
    node: Any = figures
    for key in path:
        if key not in node:
            return None
        node = node[key]
    return node if isinstance(node, Measurement) else None


def _walk(node: Any, path: Path, done: Path) -> Iterator[tuple[Path, Measurement]]:
    here, rest = path[: len(done)], path[len(done) :]
    if not rest:
        if not isinstance(node, Measurement):
            below = (
                f" Put the limit on one of: {', '.join(node)}."
                if isinstance(node, Mapping) and node
                else ""
            )
            raise BadKey(f"this is not a number that a gate can limit.{below}", *path)
        yield done, node
    elif not isinstance(node, Mapping):
        raise BadKey(f"unknown key. {choices(rest[0], ['max', 'min'])}", *here, rest[0])
    elif rest[0] == "*" and isinstance(node, ByName):
        yield from _each(node, path, done)
    else:
        key = _key(node, rest[0], here)
        yield from _walk(node[key], path, (*done, key))


def _each(members: ByName, path: Path, done: Path) -> Iterator[tuple[Path, Measurement]]:
    rest = path[len(done) + 1 :]
    having = dict(members)
    if done[-1] == "classes" and len(rest) == 1 and rest[0] in _OF_SOME_CLASSES:
        having = {name: member for name, member in members.items() if rest[0] in member}
    if not having and "kappa" in done:
        raise BadKey("a kappa between appraisers needs two of them.", *path[: len(done)])
    if not having and done[-1] == "groups":
        raise BadKey("there are no groups. List them in classes.groups.", *path[: len(done)])
    if not having:
        if not (record := find_record(RESULTS, path)):
            raise BadKey("there is no such metric.", *path)
        yield (*done, "*", *rest), Measurement(record.kind, None, 0, 0)
    for name, member in having.items():
        yield from _walk(member, path, (*done, name))


def _key(node: Mapping[str, Any], wanted: str, here: Path) -> str:
    if wanted in node:
        return wanted
    if isinstance(node, ByName):
        for name in node:
            if fold(name) == fold(wanted):
                return name
    if isinstance(node, ByName):
        hint = (
            " A defect with no samples must be in classes.defects." if here[-1] == "classes" else ""
        )
        raise BadKey(
            f"this run has no {quoted(wanted)}. {choices(wanted, node)}{hint}", *here, wanted
        )
    if not here and wanted in {"unit", "units"} and "per_sample" in node:
        raise BadKey(
            "the metrics directly under gates already count units. Move this gate there.", wanted
        )
    if not here and wanted in _NEEDS:
        raise BadKey(f"these metrics need {_NEEDS[wanted]} in the config.", wanted)
    raise BadKey(f"there is no such figure. {choices(wanted, node)}", *here, wanted)


def check_sense(rule: Rule, figure: Measurement) -> None:
    """Refuses a limit that can't fail, can't be proved, or may not say what was meant."""
    number, limit, is_max = rule.limit, rule.limit.value, rule.side == "max"
    lowest = -1 if figure.kind == "signed" else 0
    problem = ""
    if figure.kind == "count" and (number.unit or limit.denominator != 1):
        problem = f"this is a count, so {number.text} must be a whole number. Was a rate meant?"
    elif figure.kind == "amount" and number.unit:
        problem = f"this is an amount, so {number.text} must be a plain number."
    elif figure.kind in {"rate", "share", "signed"} and (limit > 1 or (limit == 1 and is_max)):
        problem = (
            f"{number.text} {'can never fail' if is_max else 'is over 100%'}.{percent_hint(number)}"
        )
    elif figure.kind == "ppm" and is_max and exact_limit(rule, figure) >= 10**6:
        problem = f"{number.text} can never fail."
    elif limit < lowest or (limit == lowest and not is_max):
        problem = f"{number.text} can never {'pass' if is_max else 'fail'}.{percent_hint(number)}"
    if problem:
        raise BadKey(problem, *rule.path, rule.side)
    if figure.caveat:
        raise BadKey(figure.caveat, *rule.path)
    if rule.confidence and (problem := _unprovable(rule, figure)):
        raise BadKey(problem, *rule.path, "confidence")


def check_waiver(rule: Rule, conceded: Rule, figure: Measurement) -> None:
    """`conceded` is the rule with its waiver's limit."""
    try:
        check_sense(conceded, figure)
    except BadKey as error:
        raise BadKey(str(error), *rule.path, "waiver") from None
    gain = exact_limit(conceded, figure) - exact_limit(rule, figure)
    if (gain if rule.side == "max" else -gain) <= 0:
        message = f"{conceded.limit.text} is no looser than the gate's own {rule.limit.text}."
        raise BadKey(message, *rule.path, "waiver", rule.side)


def exact_limit(rule: Rule, figure: Measurement) -> Fraction:
    """On a figure in ppm, 200 and 200ppm are the same."""
    return rule.limit.value * (10**6 if figure.kind == "ppm" and rule.limit.unit else 1)


def _unprovable(rule: Rule, figure: Measurement) -> str:
    if not figure.has_bound:
        return "this figure has no bound. Only a rate of k in n, or the change of a kill rate, has."
    if not figure.changed and rule.limit.value == (0 if rule.side == "max" else 1):
        return (
            f"no number of samples can prove {rule.side}: {rule.limit.text}. Allow a little, or "
            "leave out confidence."
        )
    return ""
