from typing import Annotated, Any

import typer

from matchproof.cli.compare import Game, Players, Seeds, with_game_options
from matchproof.cli.output import Format, Workers, show

Checks = Annotated[
    str | None, typer.Option(metavar="FILE.py", help="Your own checks, run after the game's.")
]


@with_game_options
def command(
    players: Players,
    game: Game,
    checks: Checks = None,
    field: Annotated[
        str | None,
        typer.Option(metavar="PLAYER", help="The opponent. [default: the player itself]"),
    ] = None,
    seeds: Seeds = "100",
    workers: Workers = None,
    form: Format = "table",
    **options: Any,
) -> None:
    """Put players through pass-or-fail checks on how they behave."""
    from matchproof.api.gate import run_gate

    result = run_gate(
        *players, game=game, checks=checks, field=field, seeds=seeds, workers=workers, **options
    )
    show(result, form)
