"""`matchproof report`."""

import logging
from pathlib import Path

from matchproof.api.result import Result
from matchproof.errors import InputError, suggest
from matchproof.pages.tables import as_csv, as_json, as_latex
from matchproof.publish.reports import study_tables
from matchproof.studies.stored import StoredStudy, study_folder

log = logging.getLogger(__name__)


class StudyReport(Result):
    def csv(self) -> str:
        if self._tables[1:]:
            keys = ", ".join(table.key for table in self._tables)
            raise InputError(f"A CSV file holds one table. Name one of: {keys}.")
        return as_csv(self._tables[0], self.data["protocol"])

    def latex(self) -> str:
        return "\n".join(as_latex(table, self.data["protocol"]) for table in self._tables)


def report_study(study: str | Path, *, table: str | None = None) -> StudyReport:
    """A study's headline table, the one named, or "all".

    The result's data is the whole analysis; or, if `table` is given, `tables` by name.
    """
    stored = StoredStudy(study_folder(study))
    tables = {found.key: found for found in study_tables(stored.protocol, stored.analysis)}
    headline, *others = tables
    if table is None:
        if others:
            log.info("Other tables, for --table: %s.", ", ".join(others))
        return StudyReport(stored.analysis, [tables[headline]])
    if table not in ("all", *tables):
        raise InputError(f'This study has no table "{table}". {suggest(table, tables)}')
    chosen = list(tables.values()) if table == "all" else [tables[table]]
    data = {"protocol": stored.digest, "tables": {one.key: as_json(one) for one in chosen}}
    return StudyReport(data, chosen)
