"""`killgate tune`."""

from pathlib import Path
from typing import Annotated

import typer

from ..common.errors import KillgateError
from ..release import storage
from .console import BLOCKED, errors_exit, progress, terminal
from .options import DEFAULT_CONFIG, ConfigPath


def tune(
    max_miss_kill: Annotated[
        str, typer.Option(metavar="RATE", help="The limit, as 1%, 0.01 or 200ppm.")
    ],
    config: ConfigPath = DEFAULT_CONFIG,
    confidence: Annotated[
        str | None,
        typer.Option(
            metavar="C", help="The exact upper bound at this confidence must meet the limit."
        ),
    ] = None,
    as_json: Annotated[
        bool, typer.Option("--json", help="Print the threshold and its figures as JSON.")
    ] = False,
) -> None:
    """Find the threshold with the least overkill under a miss-kill limit."""
    with errors_exit():
        import json

        from ..api import tune as tuning
        from ..config import read_document, values
        from ..reports import plots
        from .tuning import CAUTION, show_tuning

        try:
            limit, level = (
                values.rate(max_miss_kill),
                values.confidence(confidence) if confidence else None,
            )
        except ValueError as error:
            raise KillgateError(f"--max-miss-kill or --confidence: {error}") from None
        if level and not limit:
            raise KillgateError(
                "No number of samples can prove a limit of 0. Allow a little, or leave out --confidence."
            )
        try:
            with progress():
                tuned = tuning.tune(tuning.tuning_config(read_document(config)), limit, level)
        except tuning.NoThreshold as reason:
            typer.echo(reason, err=True)
            raise typer.Exit(BLOCKED) from None
        curve = storage.Output(
            plots.TRADEOFF_MARK,
            plots.tradeoff(tuned.scores, tuned.block["good"].k, tuned.block["defective"].k),
        )
        storage.store(Path(tuned.config.output), {"plots/tune.json": curve})
        if as_json:
            typer.echo(
                json.dumps(
                    {"threshold": tuned.threshold, "key": tuned.key, **tuned.block.document()}
                )
            )
            typer.echo(CAUTION, err=True)
        else:
            show_tuning(terminal(), tuned)
