"""`killgate verify`."""

import json
from pathlib import Path
from typing import Annotated

import typer

from ..common.names import printable
from .console import BLOCKED, errors_exit


def verify(
    approval_path: Annotated[
        Path, typer.Argument(metavar="APPROVAL", help="The approved.json that gate wrote.")
    ],
    paths: Annotated[
        list[Path] | None,
        typer.Argument(metavar="PATH...", help="One for each artifact, in the config's order."),
    ] = None,
) -> None:
    """Check that these files are the approved model, and print its thresholds."""
    with errors_exit():
        from ..release.verification import objections, read_approval

        approval, given = read_approval(approval_path), paths or []
        if refusals := list(objections(approval, given)):
            for refusal in refusals:
                typer.echo(printable(f"Not approved: {refusal}"), err=True)
            raise typer.Exit(BLOCKED)
        lines = [
            f"{path.as_posix()} is the approved {name} (SHA-256 {digest[:12]})."
            for path, (name, digest) in zip(
                given, approval.fingerprint.artifacts.items(), strict=True
            )
        ]
        lines.append(" - ".join(filter(None, [approval.verdict.upper(), approval.title])))
        for gate in approval.waivers:
            terms = gate.waiver.model_dump(exclude_none=True)
            lines.append(f"Waiver of {'.'.join(gate.figure)}:")
            lines += [f"  {key}: {value}" for key, value in terms.items()]
        lines += [f"Assumed {name}: {reason}" for name, reason in approval.assumptions.items()]
        lines += [f"Judged with --set {key}={value}" for key, value in approval.overrides.items()]
        lines.append("Approved thresholds:" + " none" * (not approval.thresholds))
        lines += [
            f"  {key}: {json.dumps(value, ensure_ascii=False)}"
            for key, value in approval.thresholds.items()
        ]
        typer.echo(printable("\n".join(lines)))
