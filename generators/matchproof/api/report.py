"""`matchproof report`: gives a stored study's results as tables, charts or a model card."""

import logging
from collections.abc import Sequence
from pathlib import Path

from matchproof.api.result import Result, require_library
from matchproof.errors import InputError, suggest
from matchproof.pages.entrants import has_entrants
from matchproof.pages.latex import as_latex
from matchproof.pages.markdown import as_markdown
from matchproof.pages.tables import Cell, Column, Table, as_csv, as_json, rounded
from matchproof.publish.reports import stored_grades, study_data, study_exhibit, study_tables
from matchproof.store.formats import SETTINGS, SUMS
from matchproof.studies.labels import label_study
from matchproof.studies.stored import StoredStudy, study_folder

log = logging.getLogger(__name__)


class StudyReport(Result):
    def csv(self) -> str:
        if self._tables[1:]:
            keys = ", ".join(table.key for table in self._tables)
            raise InputError(f"A CSV file holds one table. Name one of: {keys}.")
        return as_csv(self._tables[0], self.data.get("protocol"))

    def latex(self) -> str:
        return "\n".join(as_latex(table, self.data.get("protocol")) for table in self._tables)

    def markdown(self) -> str:
        tables = (table.with_note(self._exhibit.caveat) for table in self._tables)
        return "\n".join(as_markdown(table, self.data.get("protocol")) for table in tables)

    def chart(self, form: str, table: str | None = None) -> bytes:
        """The file of a chart that `plot` draws: "svg", "png", or "pdf" with its fonts embedded."""
        if form not in ("svg", "png", "pdf"):
            raise InputError(f'A chart comes as "svg", "png" or "pdf", and not as "{form}".')
        require_library("matplotlib", "plot", "A chart")
        from matchproof.pages import figures

        view = self._exhibit.chart(table)
        return figures.as_file(view, self._exhibit.notes(view), form)


def report_study(
    study: str | Path,
    *,
    table: str | None = None,
    columns: Sequence[str] = (),
    card: str | None = None,
    out: str | Path | None = None,
    overwrite: bool = False,
    trust_game_code: bool = False,
) -> StudyReport:
    """Read the results of a study that has been run, as tables, charts or a model card.

    Args:
        study: The study's folder. Given a folder of studies, the result lists them as `studies`.
        table: The name of a table, or "all". The default is the study's headline table.
        columns: Keep only the columns with these headings, in this order.
        card: A player's name. Writes its Hugging Face model card and a video, and uploads nothing.
        out: The folder for the card. The default is build/cards/PLAYER.
        overwrite: Replace a card's files if they exist.
        trust_game_code: For a card's video, run Python that the study names.

    Returns:
        A result whose data is the whole analysis or, if `table` or `columns` is given, `tables` by
            name. Its `csv()`, `latex()` and `markdown()` give the tables as text.

    Raises:
        InputError: The study has not been run, or has no such table, column or player.

    Example:
        ```python
        report = matchproof.report_study("evidence/main", table="matchups")
        print(report.markdown())
        ```
    """
    folder = study_folder(study)
    wanted = [columns] if isinstance(columns, str) else columns
    if card is None and out is not None:
        raise InputError("`out` is the folder of a model card. Name its player with `card`.")
    if card is not None and (table is not None or wanted):
        raise InputError("A card picks its own tables. Leave --table and --columns out.")
    if studies := _studies_in(folder):
        if table is not None or card is not None:
            raise InputError(f"{study} holds studies. Name one, such as {studies[0].name}, in it.")
        return _listing(studies, wanted)
    stored = StoredStudy(folder)
    if card is not None:
        from matchproof.api.card import write_card

        place = None if out is None else Path(out).expanduser().absolute()
        written, listed = write_card(stored, card, place, overwrite, trust_game_code)
        return StudyReport(written, [listed])
    tables = {found.key: found for found in study_tables(stored.protocol, stored.analysis)}
    if has_entrants(stored.protocol):
        tables["grades"] = stored_grades(stored, [*tables.values()])
    headline, *others = tables
    if table is None and not wanted:
        if others:
            log.info("Other tables, for --table: %s.", ", ".join(others))
        data, first = study_data(stored.protocol, stored.analysis), [tables[headline]]
        return StudyReport(data, first, exhibit=study_exhibit(stored, first))
    table = headline if table is None else table
    if table not in ("all", *tables):
        raise InputError(f'This study has no table "{table}". {suggest(table, tables)}')
    chosen = list(tables.values()) if table == "all" else [tables[table]]
    if wanted and chosen[1:]:
        raise InputError("--columns picks from one table. Name it with --table.")
    chosen = [_pick(one, wanted) for one in chosen]
    data = {"protocol": stored.digest, "tables": {one.key: as_json(one) for one in chosen}}
    return StudyReport(data, chosen, exhibit=study_exhibit(stored, chosen))


def _pick(table: Table, wanted: Sequence[str]) -> Table:
    """Keep only the wanted columns. Each item is a heading, or several with commas between them."""
    known = {column.heading.casefold() for column in table.columns}
    pieces = ([one] if one.casefold() in known else one.split(",") for one in wanted)
    headings = [heading for piece in pieces for heading in piece if heading.strip()]
    return table.pick(headings) if headings else table


def _studies_in(folder: Path) -> list[Path]:
    marks = (SETTINGS, SUMS)
    if any((folder / mark).exists() for mark in marks):
        return []
    home = folder / "evidence" if (folder / "evidence").is_dir() else folder
    return sorted({path.parent for mark in marks for path in home.glob(f"[!.]*/{mark}")})


def _listing(folders: Sequence[Path], wanted: Sequence[str]) -> StudyReport:
    keys = ("study", "kind", "title", "status", "matches", "protocol")
    studies = [dict(zip(keys, (one.name, *_describe(one)), strict=True)) for one in folders]
    columns = [Column(key.capitalize(), rounded if key == "matches" else None) for key in keys[:-1]]
    rows = [[study[key] for key in keys[:-1]] for study in studies]
    notes = [f"For a study's results: matchproof report {folders[0].parent.name}/{folders[0].name}"]
    table = Table("studies", "Studies", columns, rows, notes)
    return StudyReport({"studies": studies}, [_pick(table, wanted)])


def _describe(folder: Path) -> Sequence[Cell]:
    if not (folder / SUMS).exists():
        return None, None, "not run", None, None
    stored = StoredStudy(folder)
    try:
        protocol, analysis = stored.protocol, stored.analysis
    except InputError as error:
        log.warning(str(error))
        return None, None, "unreadable", None, None
    status = label_study(protocol, analysis).status
    return protocol["kind"], protocol["title"], status, analysis.get("matches"), stored.digest
