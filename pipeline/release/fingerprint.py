"""Records what a verdict was made from: killgate's version, the config, the inputs and the model."""

import hashlib
import json
import os
from collections import defaultdict
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from ..common.errors import KillgateError
from ..common.formats import Format
from ..common.language import tr
from ..common.names import frame_name
from ..common.version import VERSION
from ..config import Config
from ..inputs import files
from ..inputs.backend import File, Frames, Listing, find_files, find_tuning_files
from ..inputs.local import LocalFile, file_digest
from ..results.run_results import Fingerprint

# A folder may be read in several ways: for its annotations, and for its images.
FormatsByFile = dict[File, list[Format]]


def files_to_read(config: Config, frames: Frames) -> FormatsByFile:
    """Finds the files and folders that a run of this config would read now."""
    return formats_by_file(find_files(config, frames), find_tuning_files(config, frames).listings)


def formats_by_file(*listings: Mapping[str, Listing]) -> FormatsByFile:
    """Gives each file or folder once, with the formats in which it is read."""
    found: FormatsByFile = defaultdict(list)
    for listing in (listing for by_role in listings for listing in by_role.values()):
        for file in listing.files:
            found[file].append(listing.format)
    return found


def fingerprint(
    config: Config, digests: dict[str, str], images: Iterable[Path] = ()
) -> Fingerprint:
    """Makes the `fingerprint` of results.json.

    `digests` are those of the inputs. `images` are the images that were opened to learn their size.
    """
    # Where the reports go doesn't change what they say.
    effective = {key: value for key, value in config.document.content.items() if key != "output"}
    return Fingerprint(
        killgate=VERSION,
        config=hashlib.sha256(json.dumps(effective, sort_keys=True).encode()).hexdigest(),
        files=digests,
        images={path.as_posix(): file_digest(path) for path in images},
        artifacts={name: artifact_digest(Path(name)) for name in config.artifacts},
    )


def digests(found: FormatsByFile) -> dict[str, str]:
    """Gives the SHA-256 of each file or folder, by its name."""
    return {file.name: file.digest(formats) for file, formats in found.items()}


def digests_by_role(
    config: Config, listings: Mapping[str, Listing], digests: Mapping[str, str]
) -> dict[str, list[str]]:
    """Gives the sorted digests of each input's files. Two inputs with the same list are copies."""
    return {
        role: sorted(digests[file.name] for file in listings[role].files)
        if role in listings
        else [digests[frame_name(role)]]
        for role in config.inputs
    }


def artifact_digest(path: Path) -> str:
    """Gives the SHA-256 of a file. For a folder, it covers the name and the bytes of every file."""
    names = _artifact_files(path)
    if not path.is_dir():
        return file_digest(path)
    listing = "".join(f"{name}\0{file_digest(path / name)}\0" for name in names)
    return hashlib.sha256(os.fsencode(listing)).hexdigest()


def _artifact_files(path: Path) -> list[str]:
    """Gives the paths inside an artifact's folder. For a single file, it gives one empty path."""
    names = files.walk(path, hidden=()) if path.is_dir() else [""]
    if not names or not all((path / name).is_file() for name in names):
        raise KillgateError(
            tr(
                "artifacts: there is no file, or folder of files, at {path}. Correct the path.",
                path=path.as_posix(),
            )
        )
    return names


def frame_digests(frames: Mapping[str, Any]) -> dict[str, str]:
    """Gives the SHA-256 of each DataFrame's column names and values, by the DataFrame's name."""
    found = {}
    for role, frame in frames.items():
        # A named index can be read as a column.
        named = any(name is not None for name in frame.index.names)
        whole = frame.reset_index(allow_duplicates=True) if named else frame
        digest = hashlib.sha256(repr(list(whole.columns)).encode())
        for _, column in whole.items():
            values = column.to_numpy()
            if values.dtype.kind in "iufb":
                digest.update(values.tobytes())
            else:
                digest.update("\0".join(map(str, values.tolist())).encode(errors="replace"))
        found[frame_name(role)] = digest.hexdigest()
    return found


def stamps(found: FormatsByFile, artifacts: Iterable[str]) -> dict[str, object]:
    """Gives the size and the time of change of each file, by name, for `refuse_changes`."""
    inside = [path / name for path in map(Path, artifacts) for name in _artifact_files(path)]
    all_files: FormatsByFile = {LocalFile(path): [] for path in inside}
    return {file.name: file.stamp(formats) for file, formats in (all_files | found).items()}


def refuse_changes(before: dict[str, object], after: dict[str, object]) -> None:
    """Stops the run if a file changed while it was read.

    The verdict would otherwise be about one state of the file, and the fingerprint about another.
    """
    for name in before | after:
        if before.get(name) != after.get(name):
            raise KillgateError(
                tr(
                    "{name} changed during the run, so the results can't be trusted. Run again "
                    "when the file is complete.",
                    name=name,
                )
            )


def differences(stored: Fingerprint, now: Fingerprint) -> list[str]:
    """Gives a phrase for each thing that has changed since the results were stored."""
    changed = []
    if stored.killgate != now.killgate:
        changed.append(
            tr(
                "they were made by killgate {old}, and this is {new}",
                old=stored.killgate,
                new=VERSION,
            )
        )
    if stored.config != now.config:
        changed.append(tr("the config, or a --set, differs"))
    before, after = (
        {**made.files, **made.images, **(made.artifacts or {})} for made in (stored, now)
    )
    for name in before | after:
        if name not in before:
            changed.append(tr("{name} is new", name=name))
        elif name not in after:
            changed.append(tr("{name} is gone", name=name))
        elif before[name] != after[name]:
            changed.append(tr("{name} changed", name=name))
    return changed
