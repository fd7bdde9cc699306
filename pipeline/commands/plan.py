"""`killgate plan`."""

import json
from typing import Annotated

import typer

from ..common.errors import counted
from .console import errors_exit
from .options import AsJson, MessageLanguage


def plan(
    limit: Annotated[
        str, typer.Option("--max", metavar="RATE", help="The limit, as 1%, 0.01 or 200ppm.")
    ],
    expect: Annotated[
        str, typer.Option(metavar="RATE", help="The rate that you believe the model has.")
    ],
    confidence: Annotated[str, typer.Option(metavar="C", help="The gate's confidence.")] = "95%",
    power: Annotated[
        str, typer.Option(metavar="P", help="How often such a model must pass.")
    ] = "90%",
    as_json: AsJson = False,
    language: MessageLanguage = None,
) -> None:
    """Size a test, so that a model as good as expected proves its limit."""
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
        typer.echo(
            f"Test {counted(found.samples, 'sample')}: defective ones for a miss-kill limit, good "
            "ones for an overkill limit, accepted ones for an audit of outgoing_ppm.\n"
            f"The gate {{max: {short_percent(most)}, confidence: {short_percent(level)}}} then "
            f"passes with at most {counted(found.allowed, 'mistake')}.\n"
            f"A model whose true rate is {short_percent(expected)} passes at least "
            f"{short_percent(chance)} of the time.\n"
            "Fix the size before testing: adding samples until a gate passes inflates its error."
        )
