"""Long work says how far it has come, to whoever is listening."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

listener: ContextVar[Callable[[str, int, int], None] | None] = ContextVar("listener", default=None)


def progress(label: str, done: int, total: int) -> None:
    if listen := listener.get():
        listen(label, done, total)


@contextmanager
def unheard() -> Iterator[None]:
    token = listener.set(None)
    try:
        yield
    finally:
        listener.reset(token)
