import functools
from collections.abc import Callable
from typing import Annotated, Any, Literal, get_args

import typer

from matchproof.api.options import GAME_OPTIONS, spell_out
from matchproof.cli.output import Arguments, Format, Workers, Wrappers, parse_pairs, show

Players = Annotated[
    list[str],
    typer.Argument(help="ONNX paths, built-in names or FILE.py:name; add :key=value for options."),
]
Game = Annotated[str, typer.Option(help="A built-in name, FILE.py, gymnasium:ID, …")]
Seeds = Annotated[str, typer.Option(help='A count, a list, or a range such as "101-200".')]
GreedyGap = Annotated[
    bool, typer.Option("--greedy-gap", help="Also play greedily, and show the difference.")
]


RankBy = Annotated[
    Literal["wins", "points"] | None,
    typer.Option(help="What counts where there are two seats. [default: wins]"),
]


def with_game_options(command: Callable[..., None]) -> Callable[..., None]:
    @functools.wraps(command)
    def parsed(arguments: list[str] | None, **others: Any) -> None:
        command(arguments=parse_pairs(arguments), **others)

    flags: dict[str, Any] = {}
    for name, declared in GAME_OPTIONS.items():
        kind, words = get_args(declared)
        flags[name] = Annotated[kind, typer.Option(f"--{name.replace('_', '-')}", help=words)]
    file = typer.Option(metavar="FILE.json", help=get_args(GAME_OPTIONS["setups"])[1])
    return spell_out(
        parsed,
        flags
        | {"arguments": Arguments, "wrappers": Wrappers, "setups": Annotated[str | None, file]},
    )


@with_game_options
def command(
    players: Annotated[list[str] | None, get_args(Players)[1]] = None,
    game: Annotated[str | None, get_args(Game)[1]] = None,
    seeds: Annotated[
        str | None,
        typer.Option(
            help='A count, a list, or a range like "101-200". '
            "[default: 10; one seat: 100; --sequential: 2000]"
        ),
    ] = None,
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
                "The edge worth detecting: above a score of 0.5 [default: 0.05], or in points "
                "where those count."
            )
        ),
    ] = None,
    greedy_gap: GreedyGap = False,
    league: Annotated[
        str | None,
        typer.Option(
            metavar="FOLDER", help="Race this league's best checkpoints, or play those named."
        ),
    ] = None,
    find: Annotated[
        int | None, typer.Option(metavar="N", help="Race all the players, to find the best N.")
    ] = None,
    within: Annotated[
        float | None,
        typer.Option(
            help="In a race, the lead that is too small to matter. [default: 0.02 of the wins, or "
            "2% of the range of points]"
        ),
    ] = None,
    budget: Annotated[
        int | None,
        typer.Option(
            help="The most matches that a race may play. [default: 10000 a player; one seat: 1000]"
        ),
    ] = None,
    rank_by: RankBy = None,
    workers: Workers = None,
    form: Format = "table",
    **options: Any,
) -> None:
    """Compare players on shared seeds, storing nothing."""
    from matchproof.api.compare import compare_players

    result = compare_players(
        *players or (),
        game=game,
        seeds=seeds,
        sequential=sequential,
        edge=edge,
        greedy_gap=greedy_gap,
        league=league,
        find=find,
        within=within,
        budget=budget,
        rank_by=rank_by,
        workers=workers,
        **options,
    )
    show(result, form)
