"""Checks that some files are the approved model, for `killgate verify`. It needs no config or data."""

from collections.abc import Iterator, Sequence
from datetime import date
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, ValidationError

from ..common.errors import KillgateError, counted, listed
from ..common.language import tr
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
            tr(
                "There is no approval at {path}. `killgate gate` writes the approval when a release meets its limits.",
                path=path.as_posix(),
            )
        )
    try:
        with path.open("rb") as file:
            # The read has a limit, because a user may give a model of many gigabytes here by mistake.
            return Approval.model_validate_json(file.read(2**28).removeprefix(b"\xef\xbb\xbf"))
    except ValidationError:
        raise KillgateError(
            tr(
                "{path} is not an approval, or it is damaged. Give the file approved.json, which "
                "`killgate gate` writes in the output folder.",
                path=path.as_posix(),
            )
        ) from None


def reasons_to_refuse(approval: Approval, paths: Sequence[Path]) -> Iterator[str]:
    """Gives each reason why these files may not be released today. No reason means that they may."""
    artifacts = approval.fingerprint.artifacts or {}
    if not artifacts:
        yield (
            tr(
                "The approval names no model, so no file can be checked against it. List the "
                "model's files under artifacts in the config. Then use `killgate run` and "
                "`killgate gate` again."
            )
        )
    elif len(paths) != len(artifacts):
        yield (
            tr(
                "The approval is for {artifacts}, but the number of paths that you gave is "
                "{given}. Give one path for each artifact, in this order: {names}.",
                artifacts=counted(len(artifacts), "artifact"),
                given=len(paths),
                names=listed(artifacts),
            )
        )
    else:
        for path, (name, digest) in zip(paths, artifacts.items(), strict=True):
            try:
                if artifact_digest(path) != digest:
                    yield tr(
                        "{path} is not the approved {name}: its content differs.",
                        path=path.as_posix(),
                        name=name,
                    )
            except KillgateError as error:
                yield str(error)
    for gate in approval.waivers:
        if gate.waiver.until < date.today():
            yield tr(
                "The waiver of {gate} expired on {date}.",
                gate=".".join(gate.figure),
                date=gate.waiver.until,
            )
