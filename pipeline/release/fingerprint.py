"""What a verdict was made from: the version, the config and every file read."""

import hashlib
import json
from collections import defaultdict
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from ..common.errors import KillgateError
from ..common.names import frame_name
from ..common.version import VERSION
from ..config import Config
from ..config.inputs import Format
from ..inputs import files
from ..inputs.files import Remote

Fingerprint = dict[str, Any]
# A folder may be read in several ways: for its annotations, and for its images.
Sources = dict[Path | Remote, list[Format]]
Stamps = dict[Path | Remote, tuple[int, int]]


def sources(config: Config, given: Iterable[str] = ()) -> Sources:
    """The files and folders that a run reads, but for the roles `given` as DataFrames."""
    found: Sources = defaultdict(list)
    for role, source in config.inputs.items():
        if role not in given:
            listing = files.listing(config, role)
            for file in listing.files:
                found[file].append(listing.format)
        if isinstance(source.names, str):
            found[_existing(f"{role}.names", Path(source.names))].append("csv")
    if config.inspected:
        found[_existing("inspected", files.inspected(config))].append("folder")
    return found


def _existing(key: str, path: Path | Remote) -> Path | Remote:
    if isinstance(path, Path) and not path.exists():
        raise KillgateError(f"{key}: there is no file at {path.as_posix()}.")
    return path


def fingerprint(
    config: Config, digests: dict[str, str], images: Iterable[Path] = ()
) -> Fingerprint:
    """`images` are those that were opened for their size."""
    # Where the reports go doesn't change what they say.
    effective = {key: value for key, value in config.document.content.items() if key != "output"}
    return {
        "killgate": VERSION,
        "config": hashlib.sha256(json.dumps(effective, sort_keys=True).encode()).hexdigest(),
        "files": digests,
        "images": {path.as_posix(): file_digest(path) for path in images},
    }


def digests(found: Sources) -> dict[str, str]:
    return {path.as_posix(): _digest(path, kinds) for path, kinds in found.items()}


def _digest(path: Path | Remote, kinds: list[Format]) -> str:
    if isinstance(path, Remote):
        # Hashing its content would pull the whole data lake through this machine.
        return hashlib.sha256(f"{path.size} {path.modified}".encode()).hexdigest()
    return _folder_digest(path, kinds) if path.is_dir() else file_digest(path)


def frame_digests(frames: Mapping[str, Any]) -> dict[str, str]:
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


def stamps(paths: Iterable[Path | Remote]) -> Stamps:
    read = [path for path in paths if not path.is_dir()]
    stats = {path: path.stat() for path in read if isinstance(path, Path)}
    found: Stamps = {path: (stat.st_size, stat.st_mtime_ns) for path, stat in stats.items()}
    if remote := [path for path in read if isinstance(path, Remote)]:
        status = files.open_hadoop().status
        found |= {file: ((now := status(file.uri)).size, now.modified) for file in remote}
    return found


def refuse_changes(before: Stamps) -> None:
    """A file that is still being written would be judged in one state and signed in another."""
    for path, stamp in stamps(before).items():
        if stamp != before[path]:
            raise KillgateError(
                f"{path.as_posix()} changed during the run. Run again when it is complete."
            )


def file_digest(path: Path) -> str:
    digest = hashlib.sha256()
    with path.open("rb", buffering=0) as file:
        # Large pieces, so that a thread that hashes seldom waits for the interpreter.
        while piece := file.read(2**23):
            digest.update(piece)
    return digest.hexdigest()


def _folder_digest(folder: Path, kinds: list[Format]) -> str:
    """Of a folder of images only the names are read; of annotations, the content too."""
    digest = hashlib.sha256()
    for kind in sorted(set(kinds)):
        for name in files.members(folder, kind):
            content = b"" if kind == "folder" else (folder / name).read_bytes()
            digest.update(f"{name}\0{len(content)}\0".encode(errors="replace") + content)
    return digest.hexdigest()


def differences(stored: Fingerprint, now: Fingerprint) -> list[str]:
    changed = []
    if stored["killgate"] != now["killgate"]:
        changed.append(f"they were made by killgate {stored['killgate']}, and this is {VERSION}")
    if stored["config"] != now["config"]:
        changed.append("the config, or a --set, differs")
    before, after = stored["files"] | stored["images"], now["files"] | now["images"]
    for name in before | after:
        if before.get(name) != after.get(name):
            how = "is new" if name not in before else "changed" if name in after else "is gone"
            changed.append(f"{name} {how}")
    return changed
