from typing import Annotated

import typer

from matchproof.cli.output import Format, show


def command(
    action: Annotated[
        str, typer.Argument(help="list, reserve, release, open (used elsewhere) or fresh.")
    ] = "list",
    seeds: Annotated[
        str | None, typer.Argument(help='A range such as "101-200"; for fresh, a count.')
    ] = None,
    game: Annotated[str | None, typer.Option(help="Each game has its own seeds.")] = None,
    role: Annotated[
        str | None,
        typer.Option(help="training, development, fresh, protected, final or diagnostic."),
    ] = None,
    note: Annotated[str | None, typer.Option(help="What the seeds are for.")] = None,
    form: Format = "table",
) -> None:
    """Show which seeds have been used, and set some aside."""
    from matchproof.api.seeds import seed_ledger

    show(seed_ledger(action, seeds, game=game, role=role, note=note), form)
