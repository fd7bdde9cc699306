"""From the path of a rule, which may have "*", to the measurements that it limits."""

from collections.abc import Iterator, Mapping
from typing import Any

from ..common.errors import choices, quoted
from ..common.names import fold
from ..config.values import BadKey
from ..metrics.measurement import ByName, Measurement, Tree
from ..metrics.record import find as find_record
from ..results.analysis import Design
from ..results.run_results import RunResults

MetricPath = tuple[str, ...]
Found = Iterator[tuple[MetricPath, Measurement]]
# A good class has the first two, and a defect the others. A run may have no class of either sort.
_OF_SOME_CLASSES = {"overkilled", "overkill_rate", "missed", "miss_kill_rate"}
# What the config needs for the optional keys of the results that belong to no analysis.
_SWITCHES = {"slices": "slices", "lucky_catches": "unit", "boxes": "boxes in both inputs"}


def find(run: RunResults, path: MetricPath) -> list[tuple[MetricPath, Measurement]]:
    """Each metric is found once, even if the results have it at several paths."""
    found: dict[MetricPath, tuple[MetricPath, Measurement]] = {}
    for place, measured in _walk(run.design, run.tree, path, ()):
        found.setdefault(run.kind.usual_path(place), (place, measured))
    return list(found.values())


def at(metrics: Tree, path: MetricPath) -> Measurement | None:
    """The measurement at a path with no "*", if there is one."""
    node: Any = metrics
    for key in path:
        if key not in node:
            return None
        node = node[key]
    return node if isinstance(node, Measurement) else None


def _walk(design: Design, node: Any, path: MetricPath, done: MetricPath) -> Found:
    """`done` is the way to `node`, with a name in place of each "*"."""
    here, rest = path[: len(done)], path[len(done) :]
    if not rest:
        if not isinstance(node, Measurement):
            has_keys = isinstance(node, Mapping) and node
            below = f" Put the limit on one of: {', '.join(node)}." if has_keys else ""
            raise BadKey(f"this is not a number that a gate can limit.{below}", *path)
        yield done, node
    elif not isinstance(node, Mapping):
        raise BadKey(f"unknown key. {choices(rest[0], ['max', 'min'])}", *here, rest[0])
    elif rest[0] == "*" and isinstance(node, ByName):
        yield from _each(design, node, path, done)
    else:
        key = _key(design, node, rest[0], here)
        yield from _walk(design, node[key], path, (*done, key))


def _each(design: Design, node: ByName, path: MetricPath, done: MetricPath) -> Found:
    rest = path[len(done) + 1 :]
    having = dict(node)
    if done[-1] == "classes" and len(rest) == 1 and rest[0] in _OF_SOME_CLASSES:
        having = {name: child for name, child in node.items() if rest[0] in child}
    if not having and {"kappa", "class_kappa"} & set(done):
        raise BadKey("a kappa between appraisers needs two of them.", *path[: len(done)])
    if not having and done[-1] == "groups":
        raise BadKey("there are no groups. List them in classes.groups.", *path[: len(done)])
    if not having:
        if not (record := find_record(design.records, path)):
            raise BadKey("there is no such metric.", *path)
        yield (*done, "*", *rest), Measurement(record.kind, None, 0, 0)
    for name, child in having.items():
        yield from _walk(design, child, path, (*done, name))


def _key(design: Design, node: Tree, wanted: str, here: MetricPath) -> str:
    """The key of `node` that the config means."""
    if wanted in node:
        return wanted
    if isinstance(node, ByName):
        for name in node:
            if fold(name) == fold(wanted):
                return name
        hint = (
            " A defect with no samples must be in classes.defects." if here[-1] == "classes" else ""
        )
        raise BadKey(
            f"this run has no {quoted(wanted)}. {choices(wanted, node)}{hint}", *here, wanted
        )
    if not here and wanted.removesuffix("s") == design.kind.switch == "unit":
        raise BadKey(
            "the metrics directly under gates already count units. Move this gate there.", wanted
        )
    if not here and (switch := _SWITCHES.get(wanted) or design.switches.get(wanted)):
        raise BadKey(f"these metrics need {switch} in the config.", wanted)
    raise BadKey(f"there is no such metric. {choices(wanted, node)}", *here, wanted)
