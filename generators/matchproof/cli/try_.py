from typing import Annotated, Literal

import typer

from matchproof.cli.output import emit, show


def command(
    entry: Annotated[
        str | None,
        typer.Argument(help="The entrant's folder or file, such as submissions/NAME."),
    ] = None,
    commit: Annotated[
        str | None,
        typer.Option(metavar="REF", help="Instead, check what merging this commit would change."),
    ] = None,
    author: Annotated[
        str | None,
        typer.Option(metavar="LOGIN", help="With --commit, the name that the folder must have."),
    ] = None,
    unconfined: Annotated[
        bool,
        typer.Option("--unconfined", help="Run the entry with your rights. Only for your own."),
    ] = False,
    form: Annotated[
        Literal["table", "json", "markdown"], typer.Option("--format", help="How to print results.")
    ] = "table",
) -> None:
    """Check an entry to a class or a leaderboard, and play it against random."""
    from matchproof.api.try_ import try_entry

    result = try_entry(entry, commit=commit, author=author, unconfined=unconfined)
    if form != "markdown":
        return show(result, form)
    emit(result.markdown())
    raise typer.Exit(0 if result.ok else 1)
