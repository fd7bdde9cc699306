"""How `run` and `gate` begin."""

from pathlib import Path

from ..config import Config, output_folder, read_document, validate
from ..release import storage
from .speaking import speak_as_the_config_does


def withdraw_and_read(
    path: Path, output: Path | None, overrides: list[str] | None, old_results: list[Path]
) -> tuple[Config, Path]:
    """Withdraws any approval, and then gives the checked config and the output folder.

    The approval goes first, so that a broken config can't leave it standing. The folder's
    results.json is added to `old_results`, for `errors_exit`.
    """
    folder = output or output_folder(path, overrides or [])
    if output or path.exists():
        storage.withdraw_approval(folder)
    old_results.append(folder / storage.RESULTS)
    document = read_document(path, overrides or [])
    speak_as_the_config_does(document.content)
    return validate(document), folder
