"""How Python and a Worker's JavaScript call one another.

Python does no I/O. It yields a request, and the Worker resumes it with the reply. That costs far
less per inference than an event loop would, and lets a test stand in for the Worker.
"""

import importlib
import json
import traceback
import types
from collections.abc import Coroutine, Generator
from typing import Any

from matchproof.errors import InputError


@types.coroutine
def ask(service: str, *arguments: object) -> Generator[list[object], Any, Any]:
    """The reply is bytes, text or None. A service that fails raises InputError here."""
    return (yield [service, *arguments])


class Call:
    """A call of MODULE.FUNCTION in this package. Its arguments and its value are JSON.

    Each method gives the next request, or at last the text of {"value": …} or {"error": …}.
    """

    def __init__(self, visit: object, name: str, arguments: str) -> None:
        self._work: Coroutine[list[object], Any, str] = _answer(visit, name, json.loads(arguments))

    def resume(self, reply: Any = None) -> list[object] | str:
        try:
            return self._work.send(reply.to_bytes() if hasattr(reply, "to_bytes") else reply)
        except StopIteration as finished:
            return str(finished.value)

    def fail(self, message: str) -> list[object] | str:
        try:
            return self._work.throw(InputError(message))
        except StopIteration as finished:
            return str(finished.value)


async def _answer(visit: object, name: str, arguments: list[Any]) -> str:
    module, function = name.split(".")
    try:
        work = getattr(importlib.import_module(f"{__package__}.{module}"), function)
        return json.dumps({"value": await work(visit, *arguments)}, allow_nan=False)
    except InputError as error:
        return json.dumps({"error": str(error)})
    except Exception as error:
        traceback.print_exc()
        return json.dumps({"error": f"{type(error).__name__}: {error}"})
