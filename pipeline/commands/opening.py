"""How `run` and `gate` begin."""

from pathlib import Path

from ..config import Config, output_folder, read_document, validate
from ..release import storage


def open_config(
    path: Path, output: Path | None, overrides: list[str] | None, earlier: list[Path]
) -> tuple[Config, Path]:
    """The approval goes first, so that a broken config can't leave one standing."""
    folder = output or output_folder(path, overrides or [])
    if output or path.exists():
        storage.withdraw_approval(folder)
    earlier.append(folder / storage.RESULTS)
    return validate(read_document(path, overrides or [])), folder
