"""The command line: arguments and printing only.

Each module here but `output` is a command, and has a function named `command`. It imports the API
inside that function, so that `--help` loads none of it.
"""

import atexit
import gc
import importlib
import io
import os
import pkgutil
import sys
from typing import Annotated

import typer

from matchproof import __version__
from matchproof.cli.output import guarded, messages_on_stderr, say
from matchproof.errors import InputError

_ORDER = ("init", "export", "compare", "run", "watch", "report", "verify", "build", "serve")


def _show_version(wanted: bool) -> None:
    if wanted:
        print(f"matchproof {__version__}")
        raise typer.Exit


def _root(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version.")
    ] = False,
) -> None:
    """Rank game-playing policies, on evidence that a sceptic can check.

    Exit status: 0 fine, 1 a negative verdict, 2 bad input.
    """


def make_app() -> typer.Typer:
    app = typer.Typer(
        callback=_root,
        add_completion=False,
        no_args_is_help=True,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    found = {module.name for module in pkgutil.iter_modules(__path__)} - {"output"}
    for name in [*(name for name in _ORDER if name in found), *sorted(found - {*_ORDER})]:
        app.command(name.rstrip("_"))(
            guarded(importlib.import_module(f"{__name__}.{name}").command)
        )
    return app


def main(arguments: list[str] | None = None) -> None:
    # Records and traces are many small objects without cycles, which collections only slow down.
    gc.set_threshold(50_000)
    # Python's last collections would walk all of Numba and SciPy, only to free what is ending.
    atexit.register(gc.freeze)
    if arguments is None and sys.stdout is sys.__stdout__:
        # Compiled code prints to descriptor 1 whatever Python does, so results take another.
        sys.stdout = os.fdopen(os.dup(1), "w")
        os.dup2(2, 1)
    if isinstance(sys.stdout, io.TextIOWrapper):
        # Tables and names need more than a legacy code page holds.
        sys.stdout.reconfigure(encoding="utf-8")
    try:
        with messages_on_stderr():
            make_app()(arguments, prog_name="matchproof")
    except InputError as error:
        say(f"error: {error}")
        sys.exit(2)
    except OSError as error:
        place = f" {error.filename}:" if error.filename else ""
        say(f"error:{place} {error.strerror or error}. Put that right, and run the command again.")
        sys.exit(2)
