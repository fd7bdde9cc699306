"""Gives each of a classifier's files the id of its sample: `a.txt` belongs to `good/a.png`."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import cast

from ..common.errors import KillgateError, counted, fault
from ..common.formats import without_image_extension
from ..common.language import tr
from ..engine import DuckDB, Engine, Relation
from .canonical import Canonical


def with_sample_ids(engine: Engine, role: str, rows: Canonical, samples: str) -> Canonical:
    """An id that fits no sample stays, and is then handled as any id that the labels lack."""
    ids = _ids_of_files(engine, role, rows.query, samples)
    query, numbered = (
        f"""SELECT a.* REPLACE (coalesce(b.sample, a.id) AS id)
            FROM ({own}) AS a LEFT JOIN {ids} AS b ON a.id = b.id"""
        for own in (rows.query, rows.numbered)
    )
    return replace(rows, query=query, numbered=numbered)


def _ids_of_files(engine: Engine, role: str, rows: str, samples: str) -> Relation:
    """Gives a table of each `id` in the query `rows` that fits a sample, with that `sample`.

    The query `samples` gives each `id`, and whether it is `kept`. A file belongs to a sample that
    `where` leaves out only if it fits no other.
    """
    known = engine.rows(f"SELECT id, bool_or(kept) FROM ({samples}) WHERE id <> '' GROUP BY id")
    kept = _SamplesByPath(sample for sample, is_kept in known if is_kept)
    left_out = _SamplesByPath(sample for sample, is_kept in known if not is_kept)
    files = dict(engine.rows(f"SELECT id, min(file) FROM ({rows}) WHERE id <> '' GROUP BY id"))
    paths = {name: _without_labels_folder(name) for name in files}
    exact = set(paths.values())
    fits = {
        name: kept.fitting(path, exact) or left_out.fitting(path, exact)[:1]
        for name, path in paths.items()
    }
    if unsure := {files[name]: own for name, own in fits.items() if own[1:]}:
        raise _several_samples_fit(role, unsure)
    pairs = ((name, own[0]) for name, own in fits.items() if own)
    return cast("DuckDB", engine).stage({"id": "VARCHAR", "sample": "VARCHAR"}, pairs)


def _several_samples_fit(role: str, samples_by_file: dict[str, list[str]]) -> KillgateError:
    summary = tr(
        "{role}: killgate found {files} with a name that matches several samples. So it can't "
        "tell which sample the model judged. Ultralytics names a file after its image, without "
        "the folder or the extension.",
        role=role,
        files=counted(len(samples_by_file), "file"),
    )
    examples = [
        tr("{file} matches {samples}", file=file, samples=", ".join(samples[:3]))
        for file, samples in sorted(samples_by_file.items())
    ]
    fixes = [
        tr("If you can rename the images, give each one a different name."),
        tr(
            "Otherwise, run Ultralytics' predict once for each folder of images. Each time, set "
            "its argument name= to the name of that folder. Then set {role}.path to the folder "
            "that holds all those runs.",
            role=role,
        ),
    ]
    return KillgateError(fault(summary, examples, fixes))


class _SamplesByPath:
    """Samples by their paths, which are their ids without an image's extension."""

    def __init__(self, ids: Iterable[str]) -> None:
        self._by_path: dict[str, list[str]] = defaultdict(list)
        self._by_ending: dict[str, list[tuple[str, str]]] = defaultdict(list)
        for sample in sorted(ids):
            path = without_image_extension(sample)
            self._by_path[path].append(sample)
            for ending in _endings(path):
                self._by_ending[ending].append((sample, path))

    def fitting(self, path: str, all_paths: set[str]) -> list[str]:
        """Gives the samples that a file may belong to. Either path may have more folders in front.

        A sample doesn't fit if another of the files, which have `all_paths`, has exactly its path.
        """
        longer = self._by_ending.get(path, [])
        if found := [sample for sample, own in longer if own == path or own not in all_paths]:
            return found
        return next(filter(None, map(self._by_path.get, _endings(path))), [])


def _endings(path: str) -> Iterator[str]:
    """Gives `a/b/c`, `b/c` and `c`."""
    parts = path.split("/")
    return ("/".join(parts[start:]) for start in range(len(parts)))


def _without_labels_folder(name: str) -> str:
    """Ultralytics puts the files of the run `good` in `good/labels`."""
    *folders, own = name.split("/")
    return "/".join([*(folders[:-1] if folders[-1:] == ["labels"] else folders), own])
