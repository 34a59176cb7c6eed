"""How Python and a Worker's JavaScript call one another.

Python does no I/O. It yields a request, and the Worker resumes it with the reply. Both are strings
with one character per byte. That costs far less per inference than an event loop and proxies do.
"""

import importlib
import json
import traceback
import types
from collections.abc import Callable, Coroutine, Generator
from typing import Any

from matchproof.errors import InputError

_UNFORESEEN = "The study's Python failed in this browser, whose console has the details."


@types.coroutine
def ask(service: str, *arguments: object, data: bytes = b"") -> Generator[str, Any, Any]:
    """The reply is bytes, or None. A service that fails raises InputError here."""
    reply = yield _request(service, arguments, data)
    return None if reply is None else reply.encode("latin-1")


class Call:
    """A call of MODULE.FUNCTION in this package. Its arguments and its value are JSON.

    Each method gives the next request. The last is for the service "return" or "raise".
    """

    def __init__(self, visit: object, name: str, arguments: str) -> None:
        self._work: Coroutine[str, Any, str] = _answer(visit, name, json.loads(arguments))

    def resume(self, reply: str | None = None) -> str:
        return _next(self._work.send, reply)

    def fail(self, message: str) -> str:
        return _next(self._work.throw, InputError(message))


def _request(service: str, arguments: tuple[object, ...], data: bytes = b"") -> str:
    return f"{json.dumps([service, *arguments])}\n{data.decode('latin-1')}"


def _next(proceed: Callable[[Any], str], given: object) -> str:
    try:
        return proceed(given)
    except StopIteration as finished:
        return str(finished.value)


async def _answer(visit: object, name: str, arguments: list[Any]) -> str:
    module, function = name.split(".")
    try:
        work = getattr(importlib.import_module(f"{__package__}.{module}"), function)
        return json.dumps(["return", await work(visit, *arguments)], allow_nan=False) + "\n"
    except InputError as error:
        return _request("raise", (str(error),))
    except Exception:
        traceback.print_exc()
        return _request("raise", (_UNFORESEEN,))
