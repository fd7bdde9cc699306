"""The output folder: nothing half-written, and no file touched that killgate didn't write."""

import errno
import re
import shutil
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import NamedTuple

from ..common.errors import DISK_FULL, KillgateError

APPROVAL = "approved.json"
RESULTS = "results.json"
# Files are finished here, then moved. What a killed run leaves in it goes with the next run.
_WORKSHOP = ".killgate-unfinished"


class Output(NamedTuple):
    """The content is `parts`, joined. The pattern `mark` is near the top of every such file of ours,
    those of earlier releases too."""

    mark: str
    parts: Iterable[str | bytes | Path]


def withdraw_approval(folder: Path) -> None:
    if folder.is_dir():
        (folder / APPROVAL).unlink(missing_ok=True)


def store(folder: Path, outputs: Mapping[str, Output]) -> None:
    """Replaces the files in the order given, once all are complete."""
    workshop, target = folder / _WORKSHOP, folder
    try:
        for name, output in outputs.items():
            target = folder / name
            _check_replaceable(target, output.mark)
        for name in outputs:
            target = (folder / name).parent
            target.mkdir(parents=True, exist_ok=True)
        shutil.rmtree(workshop, ignore_errors=True)
        workshop.mkdir()
        for index, output in enumerate(outputs.values()):
            _write(workshop / str(index), output.parts)
        for index, name in enumerate(outputs):
            target = folder / name
            (workshop / str(index)).replace(target)
    except OSError as error:
        if error.errno == errno.ENOSPC:
            raise KillgateError(DISK_FULL) from None
        advice = " If it is open in Excel or another program, close it." if target.is_file() else ""
        raise KillgateError(
            f"{target.as_posix()} can't be written: {error.strerror}.{advice}"
        ) from None
    finally:
        shutil.rmtree(workshop, ignore_errors=True)


def _check_replaceable(target: Path, mark: str) -> None:
    if not target.exists():
        return
    with target.open("rb") as file:
        top = file.read(2048)
    if top and not re.search(mark.encode(), top):
        raise KillgateError(
            f"{target.as_posix()} was not written by killgate, so it won't be replaced. Move it, "
            "or choose another output folder."
        )


def _write(path: Path, parts: Iterable[str | bytes | Path]) -> None:
    with path.open("wb") as file:
        for part in parts:
            if isinstance(part, Path):
                with part.open("rb") as source:
                    shutil.copyfileobj(source, file)
            else:
                file.write(part.encode(errors="replace") if isinstance(part, str) else part)
