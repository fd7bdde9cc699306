"""`killgate verify`."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ..common.names import printable
from .console import BLOCKED, errors_exit
from .options import MessageLanguage

if TYPE_CHECKING:
    from ..release.verification import Approval


def verify(
    approval_path: Annotated[
        Path, typer.Argument(metavar="APPROVAL", help="The approved.json that gate wrote.")
    ],
    paths: Annotated[
        list[Path] | None,
        typer.Argument(metavar="PATH...", help="One for each artifact, in the config's order."),
    ] = None,
    language: MessageLanguage = None,
) -> None:
    """Check that these files are the approved model, and print its thresholds."""
    with errors_exit():
        from ..release.verification import read_approval, reasons_to_refuse

        approval, given = read_approval(approval_path), paths or []
        if refusals := list(reasons_to_refuse(approval, given)):
            for refusal in refusals:
                typer.echo(printable(f"Not approved: {refusal}"), err=True)
            raise typer.Exit(BLOCKED)
        typer.echo(printable("\n".join(_describe_approval(approval, given))))


def _describe_approval(approval: "Approval", paths: list[Path]) -> Iterator[str]:
    """Gives the lines that say what was approved, and on which terms."""
    for path, (name, digest) in zip(
        paths, (approval.fingerprint.artifacts or {}).items(), strict=True
    ):
        yield f"{path.as_posix()} is the approved {name} (SHA-256 {digest[:12]})."
    yield " - ".join(filter(None, [approval.verdict.upper(), approval.title]))
    yield f"Fingerprint: {approval.fingerprint.short}"
    for gate in approval.waivers:
        yield f"Waiver of {'.'.join(gate.figure)}:"
        for key, value in gate.waiver.model_dump(exclude_none=True).items():
            yield f"  {key}: {value}"
    for name, reason in approval.assumptions.items():
        yield f"Assumed {name}: {reason}"
    for key, value in approval.overrides.items():
        yield f"Judged with --set {key}={value}"
    if tuning := approval.tuning:
        yield f"Tuned on {tuning.samples:,} other parts, {tuning.defective:,} of them defective"
    yield "Approved thresholds:" if approval.thresholds else "Approved thresholds: none"
    for key, value in approval.thresholds.items():
        yield f"  {key}: {json.dumps(value, ensure_ascii=False)}"
