"""An approval of an empty file, or of a pointer to the model, says nothing about the model."""

from collections.abc import Iterator
from pathlib import Path

from ...common.errors import fault
from ...common.language import tr
from ...config import Config
from ...inputs import files

_LFS_MARK = b"version https://git-lfs.github.com/spec/"
# Git LFS keeps a pointer under this size.
_LARGEST_POINTER = 1024
# Other files in a model's folder, such as __init__.py, may well be empty.
_WEIGHTS = {".bin", ".ckpt", ".engine", ".h5", ".onnx", ".pb", ".pt", ".pth", ".safetensors"}


def hollow_artifacts(config: Config) -> Iterator[str]:
    for artifact in map(Path, config.artifacts):
        names = files.walk(artifact, hidden=()) if artifact.is_dir() else [""]
        sizes = {path: path.stat().st_size for name in names if (path := artifact / name).is_file()}
        empty = [path for path, size in sizes.items() if not size and path.suffix in _WEIGHTS]
        for path in [artifact] if sizes and not any(sizes.values()) else empty:
            yield fault(
                tr(
                    "artifacts: {path} is empty, so the approval could not show which model was tested.",
                    path=path.as_posix(),
                ),
                [],
                tr("Check that the step which exports the model has finished."),
            )
        small = [path for path, size in sizes.items() if size < _LARGEST_POINTER]
        if pointers := [path for path in small if path.read_bytes().startswith(_LFS_MARK)]:
            yield fault(
                tr(
                    "artifacts: These files are only Git LFS pointers, and not the real files. So "
                    "the approval could not show which model was tested."
                ),
                [path.as_posix() for path in pointers],
                tr("Run `git lfs pull` before killgate."),
            )
