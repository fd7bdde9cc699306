"""`killgate tune`."""

import json
from pathlib import Path
from typing import Annotated

import typer

from ..common.names import printable
from ..release import storage
from .console import BLOCKED, errors_exit, progress, terminal
from .options import DEFAULT_CONFIG, AsJson, ConfigPath, MessageLanguage, Overrides


def tune(
    config: ConfigPath = DEFAULT_CONFIG,
    max_miss_kill: Annotated[
        str | None,
        typer.Option(
            metavar="RATE", help="The limit, as 1%, 0.01 or 200ppm. By default tune.max_miss_kill."
        ),
    ] = None,
    max_overkill: Annotated[
        str | None,
        typer.Option(metavar="RATE", help="Meet this limit too, with a review band if need be."),
    ] = None,
    confidence: Annotated[
        str | None,
        typer.Option(
            metavar="C", help="The exact upper bound at this confidence must meet each limit."
        ),
    ] = None,
    by: Annotated[
        str | None,
        typer.Option(
            metavar="SLICE|class",
            help="A threshold for each value of a slice, or for each class.",
        ),
    ] = None,
    overrides: Overrides = None,
    as_json: AsJson = False,
    language: MessageLanguage = None,
) -> None:
    """Find the threshold with the least overkill under a miss-kill limit."""
    with errors_exit():
        from ..api.tune import tune as find
        from ..reports import plots
        from ..tuning.thresholds import NoThreshold
        from .tune_output import advice, show_tuning

        try:
            with progress():
                tuned = find(
                    config,
                    max_miss_kill=max_miss_kill,
                    max_overkill=max_overkill,
                    confidence=confidence,
                    by=by,
                    overrides=overrides or [],
                )
        except NoThreshold as reason:
            typer.echo(printable("\n".join(reason.problems)), err=True)
            raise typer.Exit(BLOCKED) from None
        curve = storage.Output(plots.TRADEOFF_MARK, plots.tradeoff(tuned.scores))
        storage.store(Path(tuned.config.output), {"plots/tune.json": curve})
        if as_json:
            typer.echo(json.dumps(tuned.document))
        else:
            show_tuning(terminal(), tuned)
        typer.echo("\n".join(advice(tuned)), err=as_json)
