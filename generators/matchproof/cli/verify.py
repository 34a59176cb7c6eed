from typing import Annotated, Literal

import typer

from matchproof.cli.output import Cluster, Format, Workers, show


def command(
    target: Annotated[
        str,
        typer.Argument(
            help="A study, a project, a built site, a URL, an archive or an experiment."
        ),
    ],
    depth: Annotated[
        Literal["bytes", "records", "replay", "full"] | None,
        typer.Option(help="Fail unless this depth is reached. [default: as deep as it allows]"),
    ] = None,
    fresh: Annotated[
        int | None, typer.Option(metavar="N", help="Also play N seeds of your own, and compare.")
    ] = None,
    signer: Annotated[
        str | None, typer.Option(metavar="FILE", help="Public keys, one of which must have signed.")
    ] = None,
    expect: Annotated[
        str | None, typer.Option(metavar="HASH", help="The hash that the study must have.")
    ] = None,
    trust_game_code: Annotated[
        bool, typer.Option("--trust-game-code", help="Run Python that the study names.")
    ] = False,
    sample: Annotated[
        int | None,
        typer.Option(metavar="N", help="Replay and audit only N matches, drawn at random."),
    ] = None,
    sample_seed: Annotated[
        int | None, typer.Option(metavar="SEED", help="Repeat an earlier sample or fresh run.")
    ] = None,
    allow_chance: Annotated[
        bool,
        typer.Option(
            "--allow-chance",
            help="Exit 0 where slow players were sampled, or drift turns a close conclusion.",
        ),
    ] = False,
    workers: Workers = None,
    cluster: Cluster = None,
    form: Format = "table",
) -> None:
    """Check evidence, down to every recorded decision."""
    from matchproof.api.verify import verify_study

    result = verify_study(
        target,
        depth=depth,
        fresh=fresh,
        signer=signer,
        expect=expect,
        trust_game_code=trust_game_code,
        sample=sample,
        sample_seed=sample_seed,
        allow_chance=allow_chance,
        workers=workers,
        cluster=cluster,
    )
    show(result, form)
