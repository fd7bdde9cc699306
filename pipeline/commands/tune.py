"""`killgate tune`."""

import json
from pathlib import Path
from typing import Annotated

import typer

from ..common.language import tr_later
from ..common.names import printable
from ..release import storage
from .console import BLOCKED, errors_exit, progress, terminal
from .options import DEFAULT_CONFIG, AsJson, ConfigPath, MessageLanguage, Overrides
from .speaking import speak_as_the_config_does


def tune(
    config: ConfigPath = DEFAULT_CONFIG,
    max_miss_kill: Annotated[
        str | None,
        typer.Option(
            metavar="RATE",
            help=tr_later("The limit, as 1%, 0.01 or 200ppm. By default tune.max_miss_kill."),
        ),
    ] = None,
    max_overkill: Annotated[
        str | None,
        typer.Option(
            metavar="RATE", help=tr_later("Meet this limit too, with a review band if need be.")
        ),
    ] = None,
    confidence: Annotated[
        str | None,
        typer.Option(
            metavar="C",
            help=tr_later("The exact upper bound at this confidence must meet each limit."),
        ),
    ] = None,
    by: Annotated[
        str | None,
        typer.Option(
            metavar="SLICE|class",
            help=tr_later("A threshold for each value of a slice, or for each class."),
        ),
    ] = None,
    overrides: Overrides = None,
    as_json: AsJson = False,
    language: MessageLanguage = None,
) -> None:
    with errors_exit():
        from ..api.tune import tune as find
        from ..config import read_document
        from ..reports import plots
        from ..tuning.thresholds import NoThreshold
        from .tune_output import advice, show_tuning

        speak_as_the_config_does(read_document(config, overrides or []).content)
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
        storage.store(Path(tuned.config.output), {plots.TUNING_PATH: curve})
        if as_json:
            typer.echo(json.dumps(tuned.document))
        else:
            show_tuning(terminal(), tuned)
        typer.echo("\n".join(advice(tuned)), err=as_json)
