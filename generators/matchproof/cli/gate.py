from typing import Annotated

import typer

from matchproof.cli.compare import Cap, Game, Mode, Opening, Outcome, Players, Seeds, Setups
from matchproof.cli.output import Arguments, Format, Workers, parse_pairs, show

Checks = Annotated[
    str | None, typer.Option(metavar="FILE.py", help="Your own checks, run after the game's.")
]


def command(
    players: Players,
    game: Game,
    checks: Checks = None,
    field: Annotated[
        str | None,
        typer.Option(metavar="PLAYER", help="The opponent. [default: the player itself]"),
    ] = None,
    seeds: Seeds = "100",
    mode: Mode = None,
    setups: Setups = None,
    arguments: Arguments = None,
    outcome: Outcome = None,
    cap: Cap = None,
    opening: Opening = None,
    workers: Workers = None,
    form: Format = "table",
) -> None:
    """Check how players behave, over a fixed battery of matches."""
    from matchproof.api.gate import run_gate

    result = run_gate(
        *players,
        game=game,
        checks=checks,
        field=field,
        seeds=seeds,
        mode=mode,
        setups=setups,
        arguments=parse_pairs(arguments),
        outcome=outcome,
        cap=cap,
        opening=opening,
        workers=workers,
    )
    show(result, form)
