"""Reports progress. A run names each step that it begins, and the command line shows the name."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_listener: ContextVar[Callable[[str], object] | None] = ContextVar("listener", default=None)


def begin(step: str) -> None:
    """Tells the listener, if there is one, that this step has begun."""
    if listener := _listener.get():
        listener(step)


@contextmanager
def reported_to(listener: Callable[[str], object]) -> Iterator[None]:
    """Calls `listener` with the name of each step that begins inside the block."""
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)
