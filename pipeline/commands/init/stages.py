"""The DVC stages for a config, and what Git must ignore beside them."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ...config.model import OUTPUT
from ...config.values import as_list, portable_path
from ...release.storage import APPROVAL, LOCK

_STAGES = """\
stages:
  report:
    cmd: killgate run {config} --exit-zero
    deps: {deps}
    params:
      - {config}:
    outs:
      - {output}/results.json: {{persist: true}}
      - {output}/report.html: {{persist: true}}
      - {output}/report.md: {{persist: true}}
      - {output}/mistakes.csv: {{persist: true}}
      - {output}/junit.xml: {{persist: true}}
      - {output}/plots/confusion.vega.json: {{persist: true}}
    metrics:
      - {output}/metrics.json: {{persist: true}}
    plots:
      - {output}/plots/confusion.json:
          {{persist: true, template: {output}/plots/confusion.vega.json, x: prediction, y: label}}
      - {output}/plots/kill_rates.json:
          {{persist: true, template: bar_horizontal, x: kill_rate, y: class}}
      - {output}/plots/tradeoff.json:
          {{persist: true, template: scatter, x: miss_kill_rate, y: overkill_rate}}
  gate:
    cmd: killgate gate {config}
    always_changed: true
    deps:
      - {output}/results.json
    outs:
      - {output}/approved.json: {{cache: false}}
"""


def stages_text(content: dict[str, Any], config: Path) -> str:
    """The text for dvc.yaml. `content` is a config as plain data, and may hold `???`."""
    deps = dict.fromkeys(dep for path in _paths_read(content) for dep in _dependencies(path))
    return _STAGES.format(
        config=config.as_posix(),
        output=_output(content),
        deps=json.dumps(list(deps), ensure_ascii=False),
    )


def ignore_outputs(content: dict[str, Any]) -> str:
    """Adds the stages' outputs to .gitignore, and gives a sentence that says so.

    Git would bring an old approval back, and DVC refuses an output that Git tracks.
    """
    names = dict.fromkeys([*re.findall(r"- \{output\}/([\w./]+)", _STAGES), LOCK])
    wanted = [f"/{_output(content)}/{name}".replace("/./", "/").encode() for name in names]
    with Path(".gitignore").open("a+b") as file:
        file.seek(0)
        present = file.read()
        if lines := [line for line in wanted if line not in present.splitlines()]:
            file.write(b"\n" * bool(present) + b"\n".join([b"# killgate's outputs", *lines, b""]))
    return f"The outputs are listed in .gitignore: Git must never bring back an old {APPROVAL}."


def _output(content: dict[str, Any]) -> str:
    return Path(portable_path(content.get("output") or OUTPUT)).as_posix()


def _paths_read(content: dict[str, Any]) -> Iterator[str]:
    inputs = [content.get(role) for role in ("labels", "predictions", "baseline", "attributes")]
    values = []
    for keys in (keys for keys in inputs if isinstance(keys, dict)):
        # A list under names holds classes, so only a single name is a file.
        values += [*as_list(keys.get("path")), keys.get("names")]
    for key in ("inspected", "image_folder", "artifacts"):
        values += as_list(content.get(key))
    return (portable_path(path) for path in values if isinstance(path, str) and path != "???")


def _dependencies(path: str) -> list[str]:
    """A glob's folder, since DVC takes no glob; or its files, if the folder holds the outputs too."""
    if Path(path).exists() or not (wildcard := re.search(r"[*?[]", path)):
        return [path]
    folder = path[: wildcard.start()].rpartition("/")[0]
    if folder not in {"", "."}:
        return [folder]
    return sorted(file.as_posix() for file in Path().glob(path))
