from typing import Annotated, Literal

import typer

from matchproof.cli.output import Study, emit, show


def command(
    study: Study,
    table: Annotated[
        str | None,
        typer.Option(metavar="NAME", help='A table other than the headline one, or "all".'),
    ] = None,
    form: Annotated[
        Literal["table", "json", "csv", "latex"], typer.Option("--format", help="How to print it.")
    ] = "table",
    columns: Annotated[
        list[str] | None,
        typer.Option(metavar="A,B", help="Only the columns with these headings, in this order."),
    ] = None,
) -> None:
    """Print a study's results, or list the studies in a folder."""
    from matchproof.api.report import report_study

    report = report_study(study, table=table, columns=columns or ())
    if form in ("csv", "latex"):
        emit(report.csv() if form == "csv" else report.latex())
    else:
        show(report, form)
