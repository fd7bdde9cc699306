"""From the path of a rule, which may have "*", to the measurements that it limits."""

from collections.abc import Iterator, Mapping
from typing import Any

from ..common.errors import choices, quoted
from ..common.language import tr
from ..common.names import fold
from ..config.values import BadKey, unknown_key
from ..metrics.measurement import ByName, Measurement, Tree
from ..metrics.record import find as find_record
from ..results.analysis import Design
from ..results.run_results import RunResults

MetricPath = tuple[str, ...]
Found = Iterator[tuple[MetricPath, Measurement]]
# A good class has the first two, and a defect the others. A run may have no class of either sort.
_OF_SOME_CLASSES = {"overkilled", "overkill_rate", "missed", "miss_kill_rate"}
# What the config needs for the optional keys of the results that belong to no analysis.
_SWITCHES = {"slices": "slices", "lucky_catches": "unit"}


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
            message = tr("This key names a group of values, but a gate can limit only one number.")
            if isinstance(node, Mapping) and node:
                message += " " + tr(
                    "Add one of these metrics under this key, and put the limit there: {names}.",
                    names=", ".join(node),
                )
            raise BadKey(message, *path)
        yield done, node
    elif not isinstance(node, Mapping):
        raise BadKey(unknown_key(rest[0], ["max", "min"]), *here, rest[0])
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
        raise BadKey(
            tr(
                "A kappa between appraisers needs at least two appraisers. Add another "
                "appraiser, or remove this gate."
            ),
            *path[: len(done)],
        )
    if not having and done[-1] == "groups":
        raise BadKey(tr("There are no groups. List them in classes.groups."), *path[: len(done)])
    if not having:
        if not (record := find_record(design.records, path)):
            raise BadKey(tr("There is no such metric. Check the spelling of its name."), *path)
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
        message = tr(
            "This run has no {name}. {choices}", name=quoted(wanted), choices=choices(wanted, node)
        )
        if here[-1] == "classes":
            message += " " + tr(
                "If it is a defect that has no samples, list it in classes.defects."
            )
        raise BadKey(message, *here, wanted)
    if not here and wanted.removesuffix("s") == design.kind.switch == "unit":
        raise BadKey(
            tr(
                "The metrics directly under gates already count units. Move this gate directly "
                "under gates, as in gates.miss_kill_rate."
            ),
            wanted,
        )
    if not here and wanted == "boxes":
        raise BadKey(
            tr("These metrics need boxes in both inputs, the labels and the predictions."), wanted
        )
    if not here and (switch := _SWITCHES.get(wanted) or design.switches.get(wanted)):
        raise BadKey(
            tr(
                "This gate needs a setting that the config lacks. Add `{key}`, or remove this "
                "gate.",
                key=switch,
            ),
            wanted,
        )
    raise BadKey(
        tr("There is no such metric. {choices}", choices=choices(wanted, node)), *here, wanted
    )
