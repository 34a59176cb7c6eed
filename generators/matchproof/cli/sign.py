from typing import Annotated

import typer

from matchproof.cli.output import Format, Study, show


def command(
    study: Study,
    key: Annotated[
        str,
        typer.Option(metavar="FILE", help="An SSH Ed25519 key, or the .pub of one in your agent."),
    ],
    form: Format = "table",
) -> None:
    """Sign a study's evidence."""
    from matchproof.api.sign import sign_study

    show(sign_study(study, key=key), form)
