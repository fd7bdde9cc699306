"""Writes the DVC stages for a config, and lists their outputs in .gitignore."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ...analyses.detection.analysis import PLOT as DETECTION
from ...analyses.trend.analysis import PLOT as TREND
from ...common.formats import FORMATS
from ...common.yaml_text import as_yaml
from ...config import UNDECIDED, Document
from ...config.model import OUTPUT
from ...config.tuning import tuning_document
from ...config.values import as_list, portable_path
from ...inputs.files import glob_folder
from ...release import storage
from ...reports.plots import CONFUSION, KILL_RATES, TRADEOFF, TUNING_PATH
from ...results.analysis import Plot

_REPORTS = [storage.RESULTS, storage.REPORT, storage.MARKDOWN, storage.MISTAKES, storage.JUNIT]
_OF_OTHER_COMMANDS = [TUNING_PATH, storage.COMPARISON]
_PLOTS = [CONFUSION, KILL_RATES, TRADEOFF]
_STAGES = """\
stages:
  report:
    cmd: killgate run {config} --exit-zero
    deps: {deps}
    params:
      - {config}:
    outs:{outs}
    metrics:
      - {metrics}: {{persist: true}}
    plots:{plots}
  gate:
    cmd: killgate gate {config}
    always_changed: true
    deps: [{results}]
    outs:
      - {approval}: {{cache: false}}
"""


def stages_text(content: dict[str, Any], config: Path) -> str:
    """Gives the text for dvc.yaml. `content` is a config as plain data, and may hold `???`."""

    def output(name: str) -> str:
        return as_yaml((_output_folder(content) / name).as_posix())

    deps = dict.fromkeys(dep for path in _all_paths(content) for dep in _dependencies(path))
    plots = (
        f"\n      - {output(plot.path)}:\n          {{persist: true, x: {plot.x}, y: {plot.y}, "
        f"template: {output(plot.template) if plot.has_own_template else plot.template}}}"
        for plot in _plots(content)
    )
    return _STAGES.format(
        config=config.as_posix(),
        deps=f"[{', '.join(map(as_yaml, deps))}]",
        outs="".join(
            f"\n      - {output(name)}: {{persist: true}}" for name in _output_names(content)
        ),
        metrics=output(storage.METRICS),
        plots="".join(plots),
        results=output(storage.RESULTS),
        approval=output(storage.APPROVAL),
    )


def ignore_outputs(content: dict[str, Any]) -> None:
    """Adds the stages' outputs to .gitignore.

    Git would bring an old approval back, and DVC refuses an output that Git tracks.
    """
    plots = [plot.path for plot in _plots(content)]
    names = [
        storage.APPROVAL,
        *_output_names(content),
        storage.METRICS,
        *plots,
        *_OF_OTHER_COMMANDS,
        storage.LOCK,
    ]
    wanted = [f"/{(_output_folder(content) / name).as_posix()}".encode() for name in names]
    with Path(".gitignore").open("a+b") as file:
        file.seek(0)
        present = file.read()
        if lines := [line for line in wanted if line not in present.splitlines()]:
            gap = b"\n" if present else b""
            file.write(gap + b"\n".join([b"# killgate's outputs", *lines, b""]))


def _has_boxes(content: dict[str, Any]) -> bool:
    sides = [content.get(role) for role in ("labels", "predictions")]
    annotation_formats = [name for name, kind in FORMATS.items() if kind.is_annotation]
    return all(
        isinstance(keys, dict) and ("box" in keys or keys.get("format") in annotation_formats)
        for keys in sides
    )


def _output_names(content: dict[str, Any]) -> list[str]:
    templates = [plot.template for plot in _plots(content) if plot.has_own_template]
    return [*_REPORTS, *([storage.BOX_MISTAKES] if _has_boxes(content) else []), *templates]


def _plots(content: dict[str, Any]) -> list[Plot]:
    slices = content.get("slices")
    has_periods = isinstance(slices, dict) and any(
        isinstance(keys, dict) and "every" in keys for keys in slices.values()
    )
    has_sizes = _has_boxes(content) or content.get("detection")
    return [*_PLOTS, *([TREND] if has_periods else []), *([DETECTION] if has_sizes else [])]


def _output_folder(content: dict[str, Any]) -> Path:
    return Path(portable_path(content.get("output") or OUTPUT))


def _all_paths(content: dict[str, Any]) -> list[str]:
    """Gives the paths of the test data, and then those of the tuning data."""
    return [*_paths_read(content), *_paths_read(tuning_document(Document("", content)).content)]


def _paths_read(content: dict[str, Any]) -> Iterator[str]:
    inputs = [content.get(role) for role in ("labels", "predictions", "baseline", "attributes")]
    values = []
    for keys in (keys for keys in inputs if isinstance(keys, dict)):
        # A list under names holds classes, so only a single name is a file.
        values += [*as_list(keys.get("path")), keys.get("names")]
    for key in ("inspected", "image_folder", "artifacts"):
        values += as_list(content.get(key))
    return (portable_path(path) for path in values if isinstance(path, str) and path != UNDECIDED)


def _dependencies(path: str) -> list[str]:
    """Gives what DVC must watch for a path.

    DVC takes no glob, so it gets the glob's folder. If that is the whole project, it gets the
    matching files.
    """
    if not (folder := glob_folder(path)):
        return [path]
    if folder != Path():
        return [folder.as_posix()]
    return sorted(file.as_posix() for file in Path().glob(path))
