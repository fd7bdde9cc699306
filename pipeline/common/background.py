"""Runs work on another thread. Neither Ctrl-C nor an early error has to wait for that work."""

from collections.abc import Callable
from concurrent.futures import Future, wait
from threading import Thread
from typing import TypeVar

T = TypeVar("T")


def start(work: Callable[[], T]) -> Future[T]:
    """Starts the work on a thread that doesn't keep the process alive. `finish` gives its result."""
    future: Future[T] = Future()

    def run() -> None:
        try:
            future.set_result(work())
        except BaseException as error:
            future.set_exception(error)

    Thread(target=run, daemon=True).start()
    return future


def finish(future: Future[T]) -> T:
    """Waits for the work and gives its result, or raises its error.

    It waits in short steps, because on Windows Ctrl-C can't interrupt a long wait.
    """
    while not future.done():
        wait([future], 0.1)
    return future.result()
