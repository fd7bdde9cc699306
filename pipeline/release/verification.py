"""Checks that some files are the approved model, for `killgate verify`. It needs no config or data."""

from collections.abc import Iterator, Sequence
from datetime import date
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, ValidationError

from ..common.errors import KillgateError, counted, listed
from ..results.run_results import Fingerprint
from .fingerprint import artifact_digest


class _ApprovedWaiver(BaseModel):
    max: int | float | None = None
    min: int | float | None = None
    by: str
    reason: str
    until: date


class _WaivedGate(BaseModel):
    figure: list[str]
    waiver: _ApprovedWaiver


class _ApprovedTuning(BaseModel):
    samples: int
    defective: int


class Approval(BaseModel):
    """The keys that `verify` reads from approved.json. Version 0.1.0 wrote only the first two."""

    verdict: Literal["pass", "waived"]
    fingerprint: Fingerprint
    title: str | None = None
    thresholds: dict[str, Any] = {}
    tuning: _ApprovedTuning | None = None
    waivers: list[_WaivedGate] = []
    assumptions: dict[str, str] = {}
    overrides: dict[str, str] = {}
    # Only results.json has this key. That file has a verdict too, but must not count as an approval.
    format_version: None = None


def read_approval(path: Path) -> Approval:
    if not path.is_file():
        raise KillgateError(
            f"There is no approval at {path.as_posix()}. `killgate gate` writes one for a release "
            "that meets its limits."
        )
    try:
        with path.open("rb") as file:
            # The read has a limit, because a user may give a model of many gigabytes here by mistake.
            return Approval.model_validate_json(file.read(2**28).removeprefix(b"\xef\xbb\xbf"))
    except ValidationError:
        raise KillgateError(
            f"{path.as_posix()} is damaged, or is not an approved.json from `killgate gate`."
        ) from None


def reasons_to_refuse(approval: Approval, paths: Sequence[Path]) -> Iterator[str]:
    """Gives each reason why these files may not be released today. No reason means that they may."""
    artifacts = approval.fingerprint.artifacts or {}
    if not artifacts:
        yield (
            "The approval names no model. List its files under artifacts in the config, then run "
            "and gate again."
        )
    elif len(paths) != len(artifacts):
        yield (
            f"The approval is for {counted(len(artifacts), 'artifact')}, not {len(paths)}. Give a "
            f"path for each, in this order: {listed(artifacts)}."
        )
    else:
        for path, (name, digest) in zip(paths, artifacts.items(), strict=True):
            try:
                if artifact_digest(path) != digest:
                    yield f"{path.as_posix()} is not the approved {name}: its content differs."
            except KillgateError as error:
                yield str(error)
    for gate in approval.waivers:
        if gate.waiver.until < date.today():
            yield f"The waiver of {'.'.join(gate.figure)} ran out on {gate.waiver.until}."
