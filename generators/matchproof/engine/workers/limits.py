"""Limits for a worker process that runs a stranger's models."""

import contextlib
import faulthandler
import math
import os
import threading
import time
from pathlib import Path

import psutil

from matchproof.players.model import runtime

CALL_SECONDS = 30.0
MEMORY_BYTES = 4 * 2**30
patience = math.inf
"""Seconds that this process waits for a Python player's decision, whatever a protocol allows."""


def limit_process() -> None:
    """End this process when one call to onnxruntime hangs, or memory grows past the limit.

    It ends, rather than raises, because a model that only fails is one that may forfeit.
    """
    global patience
    seconds = patience = float(os.environ.get("MATCHPROOF_MODEL_SECONDS", CALL_SECONDS))
    # The watchdog cannot run while a model that is loading holds the interpreter's lock. This
    # bounds its memory meanwhile, where the system allows and no lower limit stands.
    with contextlib.suppress(AttributeError, psutil.Error, OSError, ValueError):
        psutil.Process().rlimit(psutil.RLIMIT_DATA, (2 * MEMORY_BYTES, 2 * MEMORY_BYTES))
    threading.Thread(target=_watch, args=(seconds,), daemon=True).start()


def _watch(seconds: float) -> None:
    process = psutil.Process()
    with Path(os.devnull).open("w") as nowhere:
        while True:
            # This timer needs no lock, and ends the process if the loop stops coming round.
            faulthandler.dump_traceback_later(max(seconds, CALL_SECONDS), exit=True, file=nowhere)
            began = runtime.RunningCall.began
            hung = began and time.monotonic() - began > seconds
            if hung or process.memory_info().rss > MEMORY_BYTES:
                os._exit(1)
            time.sleep(0.2)
