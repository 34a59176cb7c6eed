"""What commands share: options, results on stdout, and progress and messages on stderr."""

import contextlib
import functools
import json
import logging
import sys
import threading
import time
import traceback
from collections.abc import Callable, Iterator
from contextvars import ContextVar
from datetime import timedelta
from typing import TYPE_CHECKING, Annotated, Any, Literal, TextIO

import typer

from matchproof.errors import InputError
from matchproof.progress import listener

if TYPE_CHECKING:
    from matchproof.api.result import Result

FIRST_LINE_SECONDS, _LONGEST_PAUSE = 10.0, 60.0
_results: ContextVar[TextIO] = ContextVar("results")

Format = Annotated[Literal["table", "json"], typer.Option("--format", help="How to print results.")]
Study = Annotated[str, typer.Argument(help="A study's folder, such as evidence/main.")]
Workers = Annotated[
    int | None, typer.Option(min=1, metavar="N", help="Processes to use. [default: one per core]")
]
Cluster = Annotated[
    str | None, typer.Option(metavar="ADDRESS", help="Send the work to this Dask scheduler.")
]
Arguments = Annotated[
    list[str] | None,
    typer.Option("--argument", metavar="KEY=VALUE", help="An argument for the game's constructor."),
]
Wrappers = Annotated[
    list[str] | None,
    typer.Option(
        "--wrapper", metavar="NAME", help="A wrapper to put around the game, innermost first."
    ),
]


def show(result: "Result", form: str) -> None:
    """Print a result, and end with its exit status if it is a negative verdict."""
    emit(json.dumps(result.data, indent=2, allow_nan=False) + "\n" if form == "json" else result)
    if not result.ok:
        raise typer.Exit(result._exit_status)


def emit(text: object) -> None:
    print(text, end="", file=_results.get(), flush=True)


def emit_bytes(data: bytes) -> None:
    if (out := _results.get()).isatty():
        raise InputError("A terminal cannot show this format. Name a file with --out.")
    out.buffer.write(data)
    out.buffer.flush()


def guarded(command: Callable[..., None]) -> Callable[..., None]:
    """Users' games and checks run in this process. They must not print results, or end it."""

    @functools.wraps(command)
    def run(*arguments: Any, **options: Any) -> None:
        token = _results.set(sys.stdout)
        try:
            with contextlib.redirect_stdout(sys.stderr):
                command(*arguments, **options)
        except SystemExit as ended:
            last = traceback.extract_tb(ended.__traceback__)[-1]
            raise InputError(
                f"{last.filename} called sys.exit({ended.code!r}) at line {last.lineno}, before "
                "the work was done. Take that call out."
            ) from None
        finally:
            _results.reset(token)

    return run


def say(message: str) -> None:
    from matchproof.pages.tables import printable

    print(printable(message), file=sys.stderr)


def parse_pairs(pairs: list[str] | None) -> dict[str, Any] | None:
    """KEY=VALUE, where the value is JSON or else text."""
    parsed: dict[str, Any] = {}
    for pair in pairs or ():
        key, equals, text = pair.partition("=")
        if not equals:
            raise InputError(f'Cannot read "{pair}". Write it as KEY=VALUE.')
        try:
            parsed[key] = json.loads(text.lower() if text in ("True", "False") else text)
        except ValueError:
            parsed[key] = text
    return parsed or None


class _Messages(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        say(("warning: " if record.levelno >= logging.WARNING else "") + record.getMessage())


class _Bar:
    def __init__(self) -> None:
        self._bar: Any = None
        self._label = ""

    def update(self, label: str, done: int, total: int) -> None:
        if label != self._label:
            from rich import console, progress

            self.close()
            self._bar = progress.Progress(
                *progress.Progress.get_default_columns(),
                progress.MofNCompleteColumn(),
                console=console.Console(stderr=True),
                transient=True,
                redirect_stdout=False,
            )
            self._bar.add_task(label)
            self._bar.start()
            self._label = label
        self._bar.update(self._bar.task_ids[0], completed=done, total=total)
        if done >= total:
            self.close()

    def close(self) -> None:
        if self._bar:
            self._bar.stop()
        self._bar, self._label = None, ""


class _Lines:
    """For a log. A timer writes them, since a single step of the work may take minutes."""

    def __init__(self) -> None:
        self._label, self._words = "", ""
        self._ended = threading.Event()

    def update(self, label: str, done: int, total: int) -> None:
        if label != self._label or done >= total:
            self.close()
        self._words = f"{label}: {done:,} of {total:,} ({100 * done // max(total, 1)}%)"
        if not self._label and done < total:
            self._label, self._ended = label, threading.Event()
            threading.Thread(target=self._write, args=[self._ended], daemon=True).start()

    def close(self) -> None:
        self._ended.set()
        self._label = ""

    def _write(self, ended: threading.Event) -> None:
        started, pause = time.monotonic(), FIRST_LINE_SECONDS
        while not ended.wait(pause):
            say(f"{self._words} after {timedelta(seconds=round(time.monotonic() - started))}")
            pause = min(2 * pause, _LONGEST_PAUSE)


@contextlib.contextmanager
def messages_on_stderr() -> Iterator[None]:
    log, handler = logging.getLogger("matchproof"), _Messages()
    bar = _Bar() if sys.stderr.isatty() else _Lines()
    log.setLevel(logging.INFO)
    log.addHandler(handler)
    token = listener.set(bar.update)
    try:
        yield
    finally:
        bar.close()
        listener.reset(token)
        log.removeHandler(handler)
