"""`killgate gate`: the stored verdict, if it still describes the config and the files."""

import json
from pathlib import Path
from typing import Any

from pydantic_core import from_json

from ..common.errors import KillgateError, explained_os_errors
from ..common.version import RESULTS_FORMAT
from ..config import Config
from ..gates.verdict import verdict
from . import fingerprint, storage

_RUN_AGAIN = "Make them with `killgate run`, with the same config and options."


def approve(config: Config, folder: Path) -> dict[str, Any]:
    """Gives the stored results, having written `approved.json` if they pass."""
    path = folder / storage.RESULTS
    with explained_os_errors():
        stored = _read(path)
        try:
            images = [
                Path(name) for name in stored["fingerprint"]["images"] if Path(name).is_file()
            ]
            now = fingerprint.fingerprint(
                config, fingerprint.digests(fingerprint.sources(config)), images
            )
            changes = fingerprint.differences(stored["fingerprint"], now)
        except (KillgateError, FileNotFoundError) as error:
            changes = [str(error).removesuffix(".")]
    if changes:
        listing = "".join(f"\n  {change}" for change in changes[:10])
        raise KillgateError(f"The results in {path.as_posix()} are stale:{listing}\n{_RUN_AGAIN}")
    if stored["verdict"] == "ungated":
        raise KillgateError(
            f"{config.document.name} has no blocking gate, so there is nothing to approve. Add "
            "one, such as gates: {miss_kill_rate: {max: 1%}}."
        )
    if stored["verdict"] == "pass":
        approval = json.dumps({"verdict": "pass", "fingerprint": now}, indent=2, ensure_ascii=False)
        storage.store(folder, {storage.APPROVAL: storage.Output('"verdict"', [approval, "\n"])})
    return stored


def _read(path: Path) -> dict[str, Any]:
    if not path.is_file():
        raise KillgateError(f"There are no results at {path.as_posix()}. {_RUN_AGAIN}")
    try:
        stored: dict[str, Any] = from_json(path.read_bytes())
        if stored["format_version"] > RESULTS_FORMAT:
            raise KillgateError(
                f"The results in {path.as_posix()} are from a newer killgate. {_RUN_AGAIN}"
            )
        whole = {"killgate", "config", "files", "images"} <= stored["fingerprint"].keys()
        if whole and stored["verdict"] == verdict(
            gate["status"] for gate in stored["gates"] if gate["blocking"]
        ):
            return stored
    except (ValueError, KeyError, TypeError, AttributeError):
        pass
    raise KillgateError(f"The results in {path.as_posix()} are damaged. {_RUN_AGAIN}")
