"""Prepares the process for a command: its streams, threads and signals."""

import errno
import io
import os
import signal
import sys
from typing import Any, TextIO


class _Pipe(io.FileIO):
    """Drops output once a reader like `head` has quit, so the exit status stays the verdict."""

    def write(self, data: Any) -> int:
        try:
            return super().write(data)
        except OSError as error:
            # Windows calls a closed pipe EINVAL.
            if error.errno not in {errno.EPIPE, errno.EINVAL}:
                raise
            return len(data)


def _forgiving(stream: TextIO) -> TextIO:
    """The stream, made to survive a closed pipe and a character that it can't encode."""
    if not isinstance(stream, io.TextIOWrapper):
        return stream
    if not stream.isatty():
        pipe = io.BufferedWriter(_Pipe(stream.fileno(), "w", closefd=False))
        stream = io.TextIOWrapper(pipe, stream.encoding, line_buffering=True)
    # A cp936 or ASCII console can't show every class name.
    stream.reconfigure(errors="backslashreplace")
    return stream


def prepare_process() -> None:
    sys.stdout, sys.stderr = _forgiving(sys.stdout), _forgiving(sys.stderr)
    # No matrix here is worth BLAS's threads, and they spin while the engine needs the cores.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # While one thread imports, the other must not wait long to give the engine its next query.
    sys.setswitchinterval(0.0002)
    # A cancelled CI job cleans up like Ctrl-C.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
