"""`killgate verify`."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ..common.language import tr, tr_later
from ..common.names import printable
from ..wording.words import verdict_word
from .console import BLOCKED, errors_exit
from .options import MessageLanguage

if TYPE_CHECKING:
    from ..release.verification import Approval


def verify(
    approval_path: Annotated[
        Path,
        typer.Argument(metavar="APPROVAL", help=tr_later("The approved.json that gate wrote.")),
    ],
    paths: Annotated[
        list[Path] | None,
        typer.Argument(
            metavar="PATH...", help=tr_later("One for each artifact, in the config's order.")
        ),
    ] = None,
    language: MessageLanguage = None,
) -> None:
    with errors_exit():
        from ..release.verification import read_approval, reasons_to_refuse

        approval, given = read_approval(approval_path), paths or []
        if refusals := list(reasons_to_refuse(approval, given)):
            for refusal in refusals:
                typer.echo(printable(tr("Not approved: {reason}", reason=refusal)), err=True)
            raise typer.Exit(BLOCKED)
        typer.echo(printable("\n".join(_describe_approval(approval, given))))


def _describe_approval(approval: "Approval", paths: list[Path]) -> Iterator[str]:
    """Gives the lines that say what was approved, and on which terms."""
    for path, (name, digest) in zip(
        paths, (approval.fingerprint.artifacts or {}).items(), strict=True
    ):
        yield tr(
            "{path} is the approved {name} (SHA-256 {digest}).",
            path=path.as_posix(),
            name=name,
            digest=digest[:12],
        )
    yield " - ".join(filter(None, [verdict_word(approval.verdict), approval.title]))
    yield tr("Fingerprint: {fingerprint}", fingerprint=approval.fingerprint.short)
    for gate in approval.waivers:
        yield tr("Waiver of {gate}:", gate=".".join(gate.figure))
        for key, value in gate.waiver.model_dump(exclude_none=True).items():
            yield f"  {key}: {value}"
    for name, reason in approval.assumptions.items():
        yield tr("Assumed {name}: {reason}", name=name, reason=reason)
    for key, value in approval.overrides.items():
        yield tr("Judged with --set {key}={value}", key=key, value=value)
    if tuning := approval.tuning:
        yield tr(
            "Tuned on {parts:,} other parts, {defective:,} of them defective",
            parts=tuning.samples,
            defective=tuning.defective,
        )
    yield tr("Approved thresholds:") if approval.thresholds else tr("Approved thresholds: none")
    for key, value in approval.thresholds.items():
        yield f"  {key}: {json.dumps(value, ensure_ascii=False)}"
