from typing import Annotated

import typer

from matchproof.cli.output import Cluster, Format, Study, Workers, say, show


def command(
    study: Study,
    overwrite: Annotated[
        bool, typer.Option("--overwrite", help="Close it again, and replace its final standings.")
    ] = False,
    workers: Workers = None,
    cluster: Cluster = None,
    form: Format = "table",
) -> None:
    """Give a class or a leaderboard its final standings, from new seeds and new luck."""
    try:
        from matchproof.api.close import close_study

        result = close_study(study, overwrite=overwrite, workers=workers, cluster=cluster)
    except KeyboardInterrupt:
        say("Stopped. Finished matches are kept: run the same command again to resume.")
        raise typer.Exit(130) from None
    show(result, form)
