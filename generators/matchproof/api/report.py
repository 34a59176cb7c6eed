"""`matchproof report`."""

from pathlib import Path

from matchproof.api.result import Result
from matchproof.errors import InputError, suggest
from matchproof.publish.reports import study_tables
from matchproof.publish.tables import as_csv, as_latex
from matchproof.studies.stored import StoredStudy, study_folder


class StudyReport(Result):
    def csv(self) -> str:
        """The first table."""
        return as_csv(self._tables[0], self.data["protocol"])

    def latex(self) -> str:
        return "\n".join(as_latex(table, self.data["protocol"]) for table in self._tables)


def report_study(study: str | Path, *, table: str | None = None) -> StudyReport:
    """A study's analysis, shown as its headline table, the one named, or "all"."""
    stored = StoredStudy(study_folder(study))
    tables = {found.key: found for found in study_tables(stored.protocol, stored.analysis)}
    if table not in (None, "all", *tables):
        raise InputError(f'This study has no table "{table}". {suggest(str(table), tables)}')
    keys = list(tables) if table == "all" else [table or next(iter(tables))]
    return StudyReport(stored.analysis, [tables[key] for key in keys])
