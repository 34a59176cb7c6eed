"""An agent's replies as JSON. Its process is its own, so it may send anything at all."""

import math
from pathlib import Path
from typing import Any

from matchproof.engine.workers.opened import Opened
from matchproof.players.choice import ERROR, EXITED
from matchproof.players.hosting import Reply

_MOST_LETTERS = 2_000


def pack_reply(reply: Reply, opened: Opened | None) -> list[Any]:
    files = [[*map(str, paths)] for paths in (opened.read, opened.changed)] if opened else None
    return [reply.value, reply.fault, reply.trouble[:_MOST_LETTERS], reply.seconds, files]


def unpack_reply(request: str, message: object) -> tuple[Reply, Opened | None]:
    """Raises ValueError unless the message is a reply to such a request."""
    match message:
        case [value, float(fault), str(trouble), float(seconds), files] if 0 <= seconds < math.inf:
            if fault in (ERROR, EXITED):
                return Reply(fault=int(fault), trouble=plain_text(trouble)), _opened(files)
            if fault == 0:
                return Reply(_value(request, value), seconds=seconds), _opened(files)
    raise ValueError("it is not a reply")


def plain_text(text: str, most: int = _MOST_LETTERS) -> str:
    """A stranger's words, with nothing that a terminal would act on."""
    return "".join(c if c.isprintable() or c in "\n\t" else "\ufffd" for c in text[:most])


def _value(request: str, value: object) -> object:
    match request, value:
        case "decide", list(numbers) if all(type(number) is float for number in numbers):
            return numbers
        case "load", [bool(is_flat), str(refusal)]:
            return is_flat, plain_text(refusal)
        case "begin" | "end", None:
            return None
    raise ValueError("it does not answer what was asked")


def _opened(files: object) -> Opened | None:
    match files:
        case None:
            return None
        case [list(read), list(changed)] if all(type(name) is str for name in read + changed):
            return Opened({*map(Path, read)}, {*map(Path, changed)})
    raise ValueError("it is not a reply")
