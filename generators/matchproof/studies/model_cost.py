"""Tries an entrant's model in a process of its own, before the referee's process opens it."""

from pathlib import Path
from typing import cast

from matchproof.engine.workers.child import Child
from matchproof.engine.workers.limits import CALL_SECONDS
from matchproof.errors import InputError

_LOADING_SECONDS = 120.0
_BATCH = 256
# A decision is judged by processor time, and a busy machine may take this much longer to give that.
_BUSY, _DELAY_SECONDS = 4, 5.0


def require_affordable_model(root: Path, path: str, move_seconds: float, memory_mb: int) -> None:
    """In play nothing can interrupt a model, so one that is huge or slow would stop everyone."""
    move_seconds = min(move_seconds, CALL_SECONDS)
    steps = (
        (0, "to load", _LOADING_SECONDS, _LOADING_SECONDS),
        (1, "for one decision", move_seconds, _BUSY * move_seconds + _DELAY_SECONDS),
        (_BATCH, f"for a batch of {_BATCH} decisions", CALL_SECONDS, CALL_SECONDS),
    )
    child = Child(path, "matchproof.engine.workers.model_trial", root)
    try:
        child.send(((root / path).absolute(), memory_mb))
        for rows, task, limit, patience in steps:
            child.send(rows, patience)
            answer = child.receive_data()
            if answer is None and not child.overdue:
                raise InputError(f"{path} cannot run: {child.death().trouble}. Export it again.")
            fits, seconds = cast(tuple[bool, float], answer or (True, patience))
            if not fits:
                raise InputError(
                    f"{path} needs over {memory_mb:,} MB of memory {task}. Make it smaller."
                )
            if child.overdue or seconds > limit:
                raise InputError(f"{path} takes over {limit:g} s {task}. Make it faster.")
    finally:
        child.stop()
