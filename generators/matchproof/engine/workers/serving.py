"""A `Child`'s own end of the line to its parent."""

import io
import json
import os
import pickle
import sys
import time
from pathlib import Path
from typing import Any


class Line:
    """A child process's channel to its parent.

    It takes over stdin and stdout, so that users' code reads nothing, and prints to stderr.
    """

    def __init__(self) -> None:
        self._in, self._out = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        print_to_stderr()
        sys.path.append(str(Path.cwd()))

    def receive(self) -> Any:
        try:
            return pickle.load(self._in)
        except EOFError:
            # The parent has gone. Its keeper finds this process's children only while it lives.
            time.sleep(5)
            os._exit(1)

    def send(self, reply: object) -> None:
        self._out.write(pickle.dumps(reply))
        self._out.flush()

    def send_data(self, reply: object) -> None:
        """For a parent that does not trust this process, and so will not unpickle."""
        self._out.write(json.dumps(reply).encode() + b"\n")
        self._out.flush()


def print_to_stderr() -> None:
    """Send all that this process prints to stderr from here on, even from compiled code."""
    os.dup2(2, 1)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(line_buffering=True, errors="backslashreplace")
