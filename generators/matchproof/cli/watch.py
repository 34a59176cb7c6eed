import os
import signal
import sys
from collections.abc import Callable
from typing import Annotated, Any, get_type_hints

import typer

from matchproof.api.options import spell_out
from matchproof.cli import export
from matchproof.cli.output import Format, Study, emit, say, show

_NOT_SHARED = ("sources", "skip_refused", "replace", "study", "form", "return")
_NICENESS = 10


def _with_export_options(command: Callable[..., None]) -> Callable[..., None]:
    hints = get_type_hints(export.command, include_extras=True)
    return spell_out(command, {key: hints[key] for key in hints if key not in _NOT_SHARED})


@_with_export_options
def command(
    study: Study,
    checkpoints: Annotated[
        list[str],
        typer.Option(
            metavar="PATTERN",
            help="Where they appear, in quotes: 'runs/*.zip'. For torch, give it again with "
            "FILE.py:load.",
        ),
    ],
    once: Annotated[
        bool, typer.Option("--once", help="Rate the checkpoints that exist now, and end.")
    ] = False,
    tensorboard: Annotated[
        str | None,
        typer.Option(metavar="FOLDER", help="Write TensorBoard's curves to this folder."),
    ] = None,
    serve: Annotated[
        bool, typer.Option("--serve", help="Show the league's page, which follows the run.")
    ] = False,
    port: Annotated[int, typer.Option(help="The port for --serve.")] = 8000,
    workers: Annotated[int, typer.Option(min=1, metavar="N", help="Processes to use.")] = 1,
    form: Format = "table",
    **options: Any,
) -> None:
    """Rate a trainer's checkpoints in a league, as they appear."""
    if "numpy" not in sys.modules:
        # A process that has done other work is not ours to change.
        _give_way()
        signal.signal(signal.SIGTERM, signal.default_int_handler)
    from matchproof.api.watch import watch_checkpoints

    result = watch_checkpoints(
        study,
        checkpoints=checkpoints,
        once=once,
        tensorboard=tensorboard,
        serve=serve,
        port=port,
        workers=workers,
        say=say if form == "json" else lambda line: emit(f"{line}\n"),
        **export.parse_options(options),
    )
    show(result, form)


def _give_way() -> None:
    """Lower this process's priority and use one thread, so that training keeps its speed."""
    import psutil

    for library in ("OMP", "OPENBLAS", "MKL"):
        os.environ.setdefault(f"{library}_NUM_THREADS", "1")
    process = psutil.Process()
    if sys.platform == "win32":
        process.nice(psutil.BELOW_NORMAL_PRIORITY_CLASS)
    else:
        process.nice(max(process.nice(), _NICENESS))
