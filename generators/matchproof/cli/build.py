from typing import Annotated

import typer

from matchproof.cli.output import Format, show

Partial = Annotated[
    bool, typer.Option("--partial", help="Admit unfinished studies, under a banner.")
]
Studies = Annotated[
    list[str] | None,
    typer.Option("--study", metavar="NAME", help="Show only this study. Repeat it for more."),
]


def command(
    out: Annotated[
        str | None, typer.Option(metavar="DIR", help="Where to write it. [default: build/site]")
    ] = None,
    partial: Partial = False,
    studies: Studies = None,
    form: Format = "table",
) -> None:
    """Verify the project's evidence, and write its site."""
    from matchproof.api.build import build_site

    show(build_site(out=out, partial=partial, studies=studies or ()), form)
