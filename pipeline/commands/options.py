"""The arguments and options that several commands take."""

from pathlib import Path
from typing import Annotated

import typer

from ..common.language import Language, tr_later

DEFAULT_CONFIG = Path("configs/report.yaml")

ConfigPath = Annotated[Path, typer.Argument(metavar="CONFIG", help=tr_later("The YAML config."))]
OutputFolder = Annotated[
    Path | None,
    typer.Option(metavar="DIR", help=tr_later("The reports' folder, in place of the config's.")),
]
Overrides = Annotated[
    list[str] | None,
    typer.Option(
        "--set",
        metavar="KEY=VALUE",
        help=tr_later("Override a key, as in gates.missed.max=0. May be repeated."),
    ),
]
AsJson = Annotated[bool, typer.Option("--json", help=tr_later("Print the answer as JSON."))]
# `TranslatedGroup` acts on this option, before a command starts.
MessageLanguage = Annotated[
    Language | None,
    typer.Option(help=tr_later("The language of messages, if there is no config that sets it.")),
]
