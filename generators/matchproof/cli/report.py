import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from matchproof.cli.output import Study, emit, emit_bytes, say, show
from matchproof.errors import InputError

if TYPE_CHECKING:
    from matchproof.api.report import StudyReport

Form = Literal["table", "json", "csv", "latex", "markdown", "svg", "png", "pdf"]
_CHARTS = ("svg", "png", "pdf")
_BY_ENDING = {
    **{f".{form}": form for form in ("json", "csv", *_CHARTS)},
    ".txt": "table",
    ".tex": "latex",
    ".md": "markdown",
}


def command(
    study: Study,
    table: Annotated[
        str | None,
        typer.Option(
            metavar="NAME", help='A table or chart other than the headline one, or "all".'
        ),
    ] = None,
    form: Annotated[
        Form | None,
        typer.Option(
            "--format",
            help="svg, png and pdf draw a chart. [default: as --out ends, or table]",
        ),
    ] = None,
    columns: Annotated[
        list[str] | None,
        typer.Option(metavar="A,B", help="Only the columns with these headings, in this order."),
    ] = None,
    card: Annotated[
        str | None,
        typer.Option(metavar="PLAYER", help="Write this player's Hugging Face model card."),
    ] = None,
    out: Annotated[
        str | None,
        typer.Option(metavar="PATH", help="Write to this file; or for a card, to this folder."),
    ] = None,
    overwrite: Annotated[
        bool, typer.Option("--overwrite", help="Replace files that exist.")
    ] = False,
    trust_game_code: Annotated[
        bool,
        typer.Option(
            "--trust-game-code", help="For a card's video, run Python that the study names."
        ),
    ] = False,
) -> None:
    """Give a study's results as a table, a chart or a model card, or list a folder's studies."""
    from matchproof.api.report import report_study
    from matchproof.store.files import write_file

    if card is not None:
        if form not in (None, "table", "json"):
            raise InputError("A card is Markdown, with a video. Leave --format out.")
        written = report_study(
            study,
            table=table,
            columns=columns or (),
            card=card,
            out=out,
            overwrite=overwrite,
            trust_game_code=trust_game_code,
        )
        show(written, form or "table")
        return
    file = None if out is None else Path(out).expanduser()
    chosen = _format_of(file, form, overwrite) if file else form or "table"
    if chosen not in _CHARTS:
        from matchproof.pages.downloads import for_spreadsheets

        text = _as_text(report_study(study, table=table, columns=columns or ()), chosen)
        data = (for_spreadsheets(text) if file and chosen == "csv" else text).encode()
    elif columns:
        raise InputError(f"--format {chosen} draws a chart, which has no columns to pick.")
    else:
        data = report_study(study, table="all" if table else None).chart(chosen, table)
    if file:
        write_file(file, data)
        say(f"Wrote {file}.")
    elif chosen in ("png", "pdf"):
        emit_bytes(data)
    else:
        emit(data.decode())


def _format_of(file: Path, form: str | None, overwrite: bool) -> str:
    """The format in which to write this file, if it may be written."""
    if file.exists() and not file.is_file():
        raise InputError(f"{file} is a folder or a device. Give --out a file's name.")
    if file.exists() and not overwrite:
        raise InputError(f"{file} exists. Choose another --out, or replace it with --overwrite.")
    implied = _BY_ENDING.get(file.suffix.lower())
    if form and implied not in (None, "table", form):
        raise InputError(f"{file} is named as {implied}, but --format is {form}. Change either.")
    if not (chosen := form or implied):
        raise InputError(f"The name {file} does not say what to write. Give --format.")
    return chosen


def _as_text(report: "StudyReport", form: str) -> str:
    if form == "json":
        return json.dumps(report.data, indent=2, allow_nan=False) + "\n"
    writers = {"csv": report.csv, "latex": report.latex, "markdown": report.markdown}
    return writers[form]() if form in writers else str(report)
