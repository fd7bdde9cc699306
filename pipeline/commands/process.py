"""Prepares the process for a command: its streams, threads and signals."""

import errno
import io
import os
import signal
import sys
from typing import Any, TextIO


class _ClosablePipe(io.FileIO):
    """Drops the output after a reader such as `head` has quit. The exit status then stays the verdict."""

    def write(self, data: Any) -> int:
        try:
            return super().write(data)
        except OSError as error:
            # Windows calls a closed pipe EINVAL.
            if error.errno not in {errno.EPIPE, errno.EINVAL}:
                raise
            return len(data)


def _tolerant_stream(stream: TextIO) -> TextIO:
    """Gives a stream that survives a closed pipe, and a character that it can't encode."""
    if not isinstance(stream, io.TextIOWrapper):
        return stream
    if not stream.isatty():
        pipe = io.BufferedWriter(_ClosablePipe(stream.fileno(), "w", closefd=False))
        stream = io.TextIOWrapper(pipe, stream.encoding, line_buffering=True)
    # A cp936 or ASCII console can't show every class name.
    stream.reconfigure(errors="backslashreplace")
    return stream


def prepare_process() -> None:
    sys.stdout, sys.stderr = _tolerant_stream(sys.stdout), _tolerant_stream(sys.stderr)
    # The matrices are too small to gain from NumPy's threads, which would take cores from the engine.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # While one thread imports, the other must not wait long to give the engine its next query.
    sys.setswitchinterval(0.0002)
    # A cancelled CI job cleans up like Ctrl-C.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
