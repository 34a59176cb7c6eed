from typing import Annotated

import typer

from matchproof.cli.output import Format, Study, show


def command(
    study: Study,
    match: Annotated[
        int | None,
        typer.Argument(help="Its place in matches.jsonl, from 0. [default: the catalog's first]"),
    ] = None,
    every_step: Annotated[
        bool, typer.Option("--every-step", help="Also list every choice.")
    ] = False,
    trust_game_code: Annotated[
        bool, typer.Option("--trust-game-code", help="Run Python that the study names.")
    ] = False,
    form: Format = "table",
) -> None:
    """Tell a recorded match in plain words."""
    from matchproof.api.recap import recap_match

    show(recap_match(study, match, every_step=every_step, trust_game_code=trust_game_code), form)
