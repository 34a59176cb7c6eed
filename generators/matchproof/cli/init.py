from typing import Annotated

import typer

from matchproof.cli.output import Arguments, Format, Wrappers, parse_pairs, show
from matchproof.players.entries import OutputKind


def command(
    directory: Annotated[str, typer.Argument(metavar="DIR", help="The project's folder.")],
    game: Annotated[
        str | None,
        typer.Option(
            "--game",
            metavar="GAME",
            help="A built-in name, gymnasium:ID, pettingzoo:ID, openspiel:NAME, pgx:NAME, "
            "gymnax:ID, "
            "FILE.py:make or FILE.py. [default: a demonstration]",
        ),
    ] = None,
    arguments: Arguments = None,
    wrappers: Wrappers = None,
    outcome: Annotated[
        str | None,
        typer.Option(
            metavar="RULE", help="What decides a match: return, info:KEY or FILE.py:name."
        ),
    ] = None,
    logs: Annotated[
        str | None,
        typer.Option(
            "--from", metavar="LOGS", help="A folder of runs, to export and compare as a suite."
        ),
    ] = None,
    pattern: Annotated[
        str | None,
        typer.Option(help="What its paths mean, as in '{game}/{method}/seed{run}/model.zip'."),
    ] = None,
    output: Annotated[
        OutputKind | None, typer.Option(help="What its .onnx and .npz models give, as for export.")
    ] = None,
    normaliser: Annotated[
        str | None,
        typer.Option(metavar="FILE", help="Its models' observation statistics, as for export."),
    ] = None,
    leaderboard: Annotated[
        bool,
        typer.Option("--leaderboard", help="Take entries by pull request, and run on GitHub."),
    ] = False,
    form: Format = "table",
) -> None:
    """Start a project: a study, its site and a publishing workflow."""
    from matchproof.api.init import init_project

    made = init_project(
        directory,
        game=game,
        arguments=parse_pairs(arguments),
        wrappers=wrappers,
        outcome=outcome,
        logs=logs,
        pattern=pattern,
        output=output,
        normaliser=normaliser,
        leaderboard=leaderboard,
    )
    show(made, form)
