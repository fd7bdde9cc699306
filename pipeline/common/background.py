"""Work on another thread, in a way that Ctrl-C and an early error don't have to wait for."""

from collections.abc import Callable
from concurrent.futures import Future, wait
from threading import Thread
from typing import TypeVar

T = TypeVar("T")


def start(work: Callable[[], T]) -> Future[T]:
    """Begins the work on a daemon thread. `finish` gives its result."""
    future: Future[T] = Future()

    def run() -> None:
        try:
            future.set_result(work())
        except BaseException as error:
            future.set_exception(error)

    Thread(target=run, daemon=True).start()
    return future


def finish(future: Future[T]) -> T:
    """The work's result. It waits in short steps, since on Windows Ctrl-C can't end a long one."""
    while not future.done():
        wait([future], 0.1)
    return future.result()
