"""The program that tries an entrant's model. It answers each batch size with what that cost."""

import contextlib
import time
from typing import Any

import numpy as np
import psutil

from matchproof.engine.workers.serving import Line
from matchproof.players.model.graph import read_graph
from matchproof.players.model.runtime import lacked_memory, open_session, signature


def _limit_memory(megabytes: int) -> None:
    """On top of what the libraries took, where the system allows and no lower limit stands."""
    with contextlib.suppress(AttributeError, psutil.Error, OSError, ValueError):
        process = psutil.Process()
        most = process.memory_info().data + (megabytes << 20)
        process.rlimit(psutil.RLIMIT_DATA, (most, most))


def _feeds(session: Any, rows: int) -> dict[str, Any]:
    """Zeros and ones, which suit a board, a picture and a mask alike."""
    chance, feeds = np.random.default_rng(0), {}
    for tensor in signature(session)[0]:
        shape = [rows if at == 0 > size else abs(size) for at, size in enumerate(tensor["shape"])]
        feeds[tensor["name"]] = chance.integers(2, size=shape, dtype="u1").astype(tensor["dtype"])
    return feeds


if __name__ == "__main__":
    line = Line()
    file, megabytes = line.receive()
    data, session = file.read_bytes(), None
    _limit_memory(megabytes)
    while True:
        rows, began, fits = line.receive(), time.process_time(), True
        try:
            if session is None:
                read_graph(file.name, data)
                session = open_session(file.name, data)
            if rows:
                session.run(None, _feeds(session, rows))
        except Exception as error:
            # Whoever enters the model in earnest meets any other error, and explains it.
            fits = not lacked_memory(error)
        line.send_data([fits, time.process_time() - began])
