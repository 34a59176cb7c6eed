"""The tables of a study."""

from pathlib import Path
from typing import Any

from matchproof.kinds import find_kind
from matchproof.pages.cautions import caveat
from matchproof.pages.study import Study, StudyOf
from matchproof.pages.tables import Table
from matchproof.store.formats import ANALYSIS, CATALOG, MATCHES, PROTOCOL, Protocol
from matchproof.studies.stored import StoredStudy

_TOP = 5


def study_tables(protocol: Protocol, analysis: Any) -> list[Table]:
    return find_kind(protocol["kind"]).pages.load().tables(protocol, analysis)


def stated_result(root: Path, folder: str) -> Table:
    """The headline, over the top of its table, for a reader to hold against a page."""
    stored = StoredStudy(root / folder)
    names = stored.hashes.keys() & {PROTOCOL, ANALYSIS, MATCHES, CATALOG}
    study: Study = StudyOf(stored.folder.name, {}, {name: stored.read(name) for name in names}, {})
    pages = find_kind(study.protocol["kind"]).pages.load()
    table = pages.tables(study.protocol, study.analysis)[0]
    notes = [f"The first {_TOP} of {len(table.rows):,} rows."] if table.rows[_TOP:] else []
    notes += filter(None, [caveat(study)])
    return Table("stated", pages.headline(study).sentence, table.columns, table.rows[:_TOP], notes)
