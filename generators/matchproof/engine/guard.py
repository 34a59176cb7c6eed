"""Limits for a worker process that runs a stranger's models."""

import os
import threading
import time

import psutil

from matchproof.players import runtime

CALL_SECONDS = 30.0
MEMORY_BYTES = 4 * 2**30


def guard_process() -> None:
    """End this process when one call to onnxruntime hangs, or memory grows past the limit.

    It ends, rather than raises, because a model that only fails is one that may forfeit.
    """
    seconds = float(os.environ.get("MATCHPROOF_MODEL_SECONDS", CALL_SECONDS))
    threading.Thread(target=_watch, args=(seconds,), daemon=True).start()


def _watch(seconds: float) -> None:
    while True:
        began = runtime.Call.began
        if (began and time.monotonic() - began > seconds) or _resident_bytes() > MEMORY_BYTES:
            os._exit(1)
        time.sleep(0.05)


def _resident_bytes() -> int:
    return int(psutil.Process().memory_info().rss)
