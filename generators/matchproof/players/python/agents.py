"""Runs a user's function or class, in whichever process this is."""

import inspect
import math
import sys
import time
import traceback
from array import array
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from matchproof.errors import InputError
from matchproof.games.user_code import load_attribute, load_module
from matchproof.players.choice import ERROR, EXITED
from matchproof.players.entries import PlayerEntry
from matchproof.players.hosting import Prompt, Reply
from matchproof.players.python.calling import FLAT, find_calling
from matchproof.players.python.seeding import seeding


class Agents:
    """The instances of one player. It is an `AgentHost`, though nothing can interrupt it."""

    def __init__(self, root: Path, entry: PlayerEntry, loading_seed: int = 0) -> None:
        self._loading_seed, self._confinement = loading_seed, entry["code"].get("confined")
        self._root, self._reference = root, entry["code"]["reference"]
        self._sources = entry["code"]["sources"]
        self._parameters = entry.get("parameters", {})
        self._alive: dict[int, Any] = {}
        self._memories: dict[int, Any] = {}
        self._code: Any = None
        self._globals: list[object] = []
        self._calling = FLAT

    def call(self, request: str, *details: Any) -> Reply:
        began = time.perf_counter()
        try:
            value = getattr(self, f"_{request}")(*details)
        except KeyboardInterrupt:
            raise
        except SystemExit as ended:
            return Reply(fault=EXITED, trouble=f"it called sys.exit({ended.code!r})")
        except BaseException as error:
            if request == "load" and isinstance(error, InputError):
                trouble = str(error)
                if limit := self._limit_met(error.__cause__):
                    trouble = trouble.partition("\n")[0].removesuffix(".") + limit
                return Reply(fault=ERROR, trouble=trouble)
            return Reply(fault=ERROR, trouble=self._explain(error))
        return Reply(value, seconds=time.perf_counter() - began)

    def _explain(self, error: BaseException) -> str:
        """With the last line of the user's own that it passed through."""
        words = f"{type(error).__name__}: {error}"
        own = {(self._root / file).absolute(): file for file in self._sources}
        for frame, line in reversed([*traceback.walk_tb(error.__traceback__)]):
            if file := own.get(Path(frame.f_code.co_filename)):
                words += f" ({file}, line {line})"
                break
        if isinstance(error, FileNotFoundError):
            words += ". Open files by a path from the project's root, or from __file__."
        return words.removesuffix(".") + limit if (limit := self._limit_met(error)) else words

    def _limit_met(self, error: BaseException | None) -> str:
        """A sentence to add, if confinement may be why it failed."""
        if self._confinement and isinstance(error, MemoryError):
            return f". It is confined to {self._confinement['memory_mb']:,} MB by memory_mb."
        if self._confinement and isinstance(error, ModuleNotFoundError):
            return ". It is confined, so it can import only its own files and installed packages."
        if self._confinement and isinstance(error, OSError | ImportError):
            return (
                ". It is confined: it has only its own published files, what its `files` grants "
                "and what is installed. It writes only to $TMPDIR, and has no network."
            )
        return ""

    def _load(self) -> tuple[bool, str]:
        """Whether it takes the flat form, and why it cannot be asked, if it cannot."""
        seeding().follow(self._loading_seed, loading=True)
        members = vars(load_module(self._root, self._reference.rpartition(":")[0]))
        self._globals = [*members.values()]
        self._code = members.get(self._reference.rpartition(":")[2])
        if not hasattr(self._code, "act") and not hasattr(self._code, "predict"):
            self._code = load_attribute(self._root, self._reference)
        try:
            self._calling = find_calling(self._reference, self._code, self._parameters)
        except InputError as error:
            return True, str(error)
        if self._calling.extras is not None:
            # Otherwise the first decision would pay for this import out of its time limit.
            import numpy as np  # noqa: F401
        return self._calling is FLAT, ""

    def _begin(self, agent: int, seed: int) -> None:
        self._seed(seed)
        seeding().renew(self._globals)
        is_class = inspect.isclass(self._code)
        self._alive[agent] = self._code(**self._parameters) if is_class else self._code

    def _seed(self, number: int) -> None:
        seeding().follow(number)

    def _decide(self, agent: int, prompt: Prompt) -> list[float]:
        luck, method = prompt.luck, self._calling.method
        named = {} if inspect.isclass(self._code) else self._parameters
        legal = [*map(bool, prompt.legal)]
        self._seed(prompt.generator_seed)
        ask = getattr(self._alive[agent], method) if method else self._alive[agent]
        if self._calling.extras is None:
            answer = ask(array("f", prompt.row).tolist(), legal, luck, **named)
            return [*_numbers(answer)]
        import numpy as np

        observation = prompt.given
        if observation is None:
            observation = _shaped(np.frombuffer(prompt.row, np.float32).copy(), prompt)
        mask = np.array(legal, np.int8) if legal else None
        offered = {"legal": legal, "luck": luck, "state": self._memories.get(agent)}
        extras = {name: offered.get(name, mask) for name in self._calling.extras}
        answer = ask(observation, **extras, **named)
        if method == "predict" and _has_state(answer):
            answer, self._memories[agent] = answer
        return [*_numbers(answer)]

    def _end(self, agent: int) -> None:
        self._memories.pop(agent, None)
        instance = self._alive.pop(agent, None)
        if inspect.isclass(self._code) and callable(getattr(instance, "close", None)):
            instance.close()
        sys.stdout.flush()


def _shaped(row: Any, prompt: Prompt) -> Any:
    parts, at = {}, 0
    for key, shape in prompt.shapes:
        size = math.prod(shape)
        parts[key], at = row[at : at + size].reshape(shape), at + size
    return parts.get("", parts)


def _has_state(answer: Any) -> bool:
    """Stable-Baselines3's `predict` gives the action and a state, which is never one number."""
    if not isinstance(answer, tuple) or len(answer) != 2:
        return False
    return answer[1] is None or isinstance(answer[1], tuple | list | dict) or _is_array(answer[1])


def _is_array(value: Any) -> bool:
    return bool(getattr(value, "ndim", 0))


def _numbers(answer: Any) -> Iterator[float]:
    answer = answer.tolist() if hasattr(answer, "tolist") else answer
    if isinstance(answer, list | tuple):
        for part in answer:
            yield from _numbers(part)
    elif answer is None:
        raise TypeError("it returned None, and no action")
    else:
        yield float(answer)
