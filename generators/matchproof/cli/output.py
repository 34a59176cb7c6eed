"""What commands share: options, results on stdout, and progress and messages on stderr."""

import contextlib
import json
import logging
import sys
from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from matchproof.errors import InputError
from matchproof.progress import listener

if TYPE_CHECKING:
    from matchproof.api.result import Result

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
    typer.Option("--argument", metavar="KEY=VALUE", help="For an outside game's constructor."),
]


def show(result: "Result", form: str) -> None:
    """Print a result, and end with status 1 if it is a negative verdict."""
    if form == "json":
        print(json.dumps(result.data, indent=2, allow_nan=False))
    else:
        print(result, end="")
    if not result.ok:
        raise typer.Exit(1)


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


@contextlib.contextmanager
def messages_on_stderr() -> Iterator[None]:
    log, handler, bar = logging.getLogger("matchproof"), _Messages(), _Bar()
    log.setLevel(logging.INFO)
    log.addHandler(handler)
    token = listener.set(bar.update if sys.stderr.isatty() else None)
    try:
        yield
    finally:
        bar.close()
        listener.reset(token)
        log.removeHandler(handler)
