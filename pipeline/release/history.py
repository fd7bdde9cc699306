"""Earlier runs, from an output folder or a Git revision."""

import csv
import io
import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from ..common.errors import KillgateError
from ..common.formulas import FORMULA_GUARD
from ..common.language import tr
from ..common.paths import relative_path
from ..results.run_results import RunResults
from . import storage
from .stored import parse_results


@dataclass(frozen=True)
class Run:
    """`missed` is each missed id's label, or None if this run's mistakes.csv is lost or lists none."""

    name: str
    results: RunResults
    missed: dict[str, str] | None


def open_run(name: str, output: Path) -> Run:
    """`name` is a folder that holds results, else a revision that has them in `output`."""
    folder = Path(name).parent if Path(name).name == storage.RESULTS else Path(name)
    if (folder / storage.RESULTS).is_file():
        return _read(name, lambda file: (folder / file).read_bytes())
    nowhere = tr("{name} is not a folder with a {file}.", name=name, file=storage.RESULTS)
    try:
        from dvc.exceptions import DvcException  # type: ignore[import-untyped]
        from dvc.repo import Repo  # type: ignore[import-untyped]
    except ImportError:
        raise KillgateError(
            tr(
                "{nowhere} If it is a Git revision, install DVC to read it: pip install 'killgate[dvc]'.",
                nowhere=nowhere,
            )
        ) from None
    try:
        # Unlike dvc.api, this keeps the working folder, which may lie deep in the repository.
        with Repo(uninitialized=True) as repo, repo.switch(name):
            inside = relative_path(output, Path.cwd())
            return _read(name, lambda file: repo.dvcfs.read_bytes((inside / file).as_posix()))
    except DvcException as error:
        reason = str(error).partition(". ")[0]
        raise KillgateError(
            tr(
                "The run '{name}' is not a folder with a {file}. DVC can't read it as a Git "
                "revision either. Check the name. DVC says: {reason}.",
                name=name,
                file=storage.RESULTS,
                reason=reason,
            )
        ) from None
    except FileNotFoundError:
        raise KillgateError(
            tr(
                "{nowhere} The revision {name} has no {path} in DVC's cache or remote. If its "
                "outputs are in another folder, name that folder with --output.",
                nowhere=nowhere,
                name=name,
                path=(output / storage.RESULTS).as_posix(),
            )
        ) from None


def _read(name: str, read: Callable[[str], bytes]) -> Run:
    stored = parse_results(read(storage.RESULTS), name)
    if not stored.run.kind.lists_mistakes:
        return Run(name, stored.run, None)
    try:
        content = read(storage.MISTAKES)
        if not stored.was_written_with(storage.MISTAKES, [content]):
            return Run(name, stored.run, None)
        rows = csv.reader(io.StringIO(content.decode("utf-8-sig"), newline=""))
        missed = {_unguarded(row[0]): _unguarded(row[2]) for row in rows if row[1] == "missed"}
    except (FileNotFoundError, UnicodeError, IndexError, csv.Error):
        return Run(name, stored.run, None)
    return Run(name, stored.run, missed)


def _unguarded(cell: str) -> str:
    return re.sub(FORMULA_GUARD, "", cell)
