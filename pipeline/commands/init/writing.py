"""The proposal as commented YAML, and the DVC stages that go with it."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ...common.names import printable
from .draft import Proposal

_TAIL = """
# Starter limits: set the line's own. With confidence: 95% beside a max, the samples must prove it.
gates:
  miss_kill_rate: {max: 2%}  # defective parts that are passed
  overkill_rate: {max: 5%}   # good parts that are rejected

# language: zh-TW  # or zh-CN, or two side by side: [zh-TW, en]
output: reports
"""
_STAGES = """\
stages:
  report:
    cmd: killgate run {config} --exit-zero
    deps: {deps}
    params:
      - {config}:
    outs:
      - reports/results.json: {{persist: true}}
      - reports/report.html: {{persist: true}}
      - reports/report.md: {{persist: true}}
      - reports/mistakes.csv: {{persist: true}}
      - reports/junit.xml: {{persist: true}}
      - reports/plots/confusion.vega.json: {{persist: true}}
    metrics:
      - reports/metrics.json: {{persist: true}}
    plots:
      - reports/plots/confusion.json:
          {{persist: true, template: reports/plots/confusion.vega.json, x: prediction, y: label}}
  gate:
    cmd: killgate gate {config}
    deps: {gate_deps}
    params:
      - {config}:
    outs:
      - reports/approved.json: {{cache: false}}
"""


def config_text(proposal: Proposal) -> str:
    head = "# Paths are relative to the folder that killgate is run from.\n"
    return head + "".join(_lines(proposal, proposal.content, ())) + _TAIL


def stages_text(proposal: Proposal, config: Path) -> str:
    inputs = [proposal.content[role] for role in ("labels", "predictions")]
    paths = [keys.get(key) for keys in inputs for key in ("path", "names")]
    paths.append(proposal.content.get("inspected"))
    deps = list(dict.fromkeys(_folder_of_glob(path) for path in paths if isinstance(path, str)))
    gate_deps = _flow(["reports/results.json", *deps])
    return _STAGES.format(config=config.as_posix(), deps=_flow(deps), gate_deps=gate_deps)


def _folder_of_glob(path: str) -> str:
    """DVC's dependencies take no glob."""
    if Path(path).exists() or not (wildcard := re.search(r"[*?[]", path)):
        return path
    return path[: wildcard.start()].rpartition("/")[0] or "."


def _lines(proposal: Proposal, content: dict[str, Any], path: tuple[str, ...]) -> Iterator[str]:
    indent = "  " * len(path)
    for key, value in content.items():
        if comment := proposal.comments.get((*path, key)):
            yield f"{indent}# {printable(' '.join(comment.split()))}\n"
        if isinstance(value, dict) and not path:
            yield f"{key}:\n"
            yield from _lines(proposal, value, (key,))
        else:
            yield f"{indent}{key}: {_flow(value)}\n"


def _flow(value: Any) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{_flow(key)}: {_flow(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(_flow, value)) + "]"
    if not isinstance(value, str):
        return str(value).lower()
    # Quoted wherever another YAML reader, such as DVC's, could see something else than a name.
    plain = re.fullmatch(r"[^\W\d][\w./-]*", value)
    if plain and value.lower() not in {"true", "false", "yes", "no", "on", "off", "null", "y", "n"}:
        return value
    return (
        "'" + value.replace("'", "''") + "'"
        if value.isprintable()
        else json.dumps(value, ensure_ascii=False)
    )
