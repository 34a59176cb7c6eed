from typing import Annotated, Literal

import typer

from matchproof.cli.output import Arguments, Format, Workers, parse_pairs, show

Players = Annotated[
    list[str],
    typer.Argument(help="ONNX paths, built-in names or FILE.py:name; add :key=value for options."),
]
Game = Annotated[str, typer.Option(help="A built-in name, FILE.py, gymnasium:ID, …")]
Seeds = Annotated[str, typer.Option(help='A count, a list, or a range such as "101-200".')]
Mode = Annotated[
    Literal["sampled", "greedy"] | None, typer.Option(help="How models choose. [default: sampled]")
]
Outcome = Annotated[str | None, typer.Option(help="Where an outside game's points come from.")]
Cap = Annotated[int | None, typer.Option(help="The most steps in a match.")]
Opening = Annotated[int | None, typer.Option(help="First steps drawn from the seed.")]
Setups = Annotated[
    str | None, typer.Option(metavar="FILE.json", help="A corpus of setups to deal from.")
]
GreedyGap = Annotated[
    bool, typer.Option("--greedy-gap", help="Also play greedily, and show the difference.")
]


def command(
    players: Players,
    game: Game,
    seeds: Annotated[
        str | None,
        typer.Option(
            help='A count, a list, or a range like "101-200". [default: 10; --sequential: 2000]'
        ),
    ] = None,
    mode: Mode = None,
    sequential: Annotated[
        bool,
        typer.Option(
            "--sequential", help="Stop at a verdict. Exit 1 unless the first player is better."
        ),
    ] = False,
    edge: Annotated[
        float | None,
        typer.Option(
            help=(
                "The edge worth detecting: above a score of 0.5 [default: 0.05], or with one "
                "seat in points."
            )
        ),
    ] = None,
    greedy_gap: GreedyGap = False,
    setups: Setups = None,
    arguments: Arguments = None,
    outcome: Outcome = None,
    cap: Cap = None,
    opening: Opening = None,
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
        sequential=sequential,
        edge=edge,
        greedy_gap=greedy_gap,
        setups=setups,
        arguments=parse_pairs(arguments),
        outcome=outcome,
        cap=cap,
        opening=opening,
        workers=workers,
    )
    show(result, form)
