"""`killgate plan`."""

import json
from typing import Annotated

import typer

from ..common.errors import counted
from ..common.language import tr, tr_later
from .console import errors_exit
from .options import AsJson, MessageLanguage


def plan(
    limit: Annotated[
        str,
        typer.Option("--max", metavar="RATE", help=tr_later("The limit, as 1%, 0.01 or 200ppm.")),
    ],
    expect: Annotated[
        str, typer.Option(metavar="RATE", help=tr_later("The rate that you believe the model has."))
    ],
    confidence: Annotated[
        str, typer.Option(metavar="C", help=tr_later("The gate's confidence."))
    ] = "95%",
    power: Annotated[
        str, typer.Option(metavar="P", help=tr_later("How often such a model must pass."))
    ] = "90%",
    as_json: AsJson = False,
    language: MessageLanguage = None,
) -> None:
    with errors_exit():
        from ..api.options import parse_option
        from ..api.plan import smallest_test
        from ..config import values
        from ..wording.numbers import short_percent

        most = parse_option("--max", values.rate, limit)
        expected = parse_option("--expect", values.rate, expect)
        level = parse_option("--confidence", values.confidence, confidence)
        chance = parse_option("--power", values.confidence, power)
        found = smallest_test(float(most), float(expected), float(level), float(chance))
        if as_json:
            typer.echo(json.dumps(found._asdict()))
            return
        gate = f"{{max: {short_percent(most)}, confidence: {short_percent(level)}}}"
        lines = [
            tr(
                "Test {samples}. For a miss-kill limit they must be defective, and for an overkill limit good. "
                "For an audit of outgoing_ppm they are accepted parts.",
                samples=counted(found.samples, "sample"),
            ),
            tr(
                "The gate {gate} then passes with at most {mistakes}.",
                gate=gate,
                mistakes=counted(found.allowed, "mistake"),
            ),
            tr(
                "A model whose true rate is {rate} passes at least {chance} of the time.",
                rate=short_percent(expected),
                chance=short_percent(chance),
            ),
            tr(
                "Choose the size before you test. Adding samples until a gate passes lets bad models through."
            ),
        ]
        typer.echo("\n".join(lines))
