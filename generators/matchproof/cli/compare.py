from typing import Annotated, Literal

import typer

from matchproof.cli.output import Arguments, Format, Workers, parse_pairs, show


def command(
    players: Annotated[
        list[str],
        typer.Argument(
            help="ONNX paths, built-in names or FILE.py:name; add :key=value for options."
        ),
    ],
    game: Annotated[str, typer.Option(help="A built-in name, FILE.py, gymnasium:ID, …")],
    seeds: Annotated[
        str, typer.Option(help='A count, a list, or a range such as "101-200".')
    ] = "10",
    mode: Annotated[
        Literal["sampled", "greedy"] | None,
        typer.Option(help="How models choose. [default: sampled]"),
    ] = None,
    arguments: Arguments = None,
    outcome: Annotated[
        str | None, typer.Option(help="Where an outside game's points come from.")
    ] = None,
    cap: Annotated[int | None, typer.Option(help="The most steps in a match.")] = None,
    opening: Annotated[int | None, typer.Option(help="First steps drawn from the seed.")] = None,
    workers: Workers = None,
    form: Format = "table",
) -> None:
    """Compare players on shared seeds, storing nothing."""
    from matchproof.api.compare import compare_players

    result = compare_players(
        *players,
        game=game,
        seeds=seeds,
        mode=mode,
        arguments=parse_pairs(arguments),
        outcome=outcome,
        cap=cap,
        opening=opening,
        workers=workers,
    )
    show(result, form)
