"""The arguments and options that several commands take."""

from pathlib import Path
from typing import Annotated

import typer

DEFAULT_CONFIG = Path("configs/report.yaml")

ConfigPath = Annotated[Path, typer.Argument(metavar="CONFIG", help="The YAML config.")]
OutputFolder = Annotated[
    Path | None, typer.Option(metavar="DIR", help="The reports' folder, in place of the config's.")
]
Overrides = Annotated[
    list[str] | None,
    typer.Option(
        "--set",
        metavar="KEY=VALUE",
        help="Override a key, as in gates.missed.max=0. May be repeated.",
    ),
]
AsJson = Annotated[bool, typer.Option("--json", help="Print the answer as JSON.")]
