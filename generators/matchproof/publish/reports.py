"""The tables, the finding and the charts of a study, away from its site."""

import contextlib
from collections import ChainMap
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

from matchproof.errors import InputError
from matchproof.kinds import find_kind
from matchproof.pages.cautions import caveat, play_notes
from matchproof.pages.entrants import entrants_note, grades_table
from matchproof.pages.kind import pages_of
from matchproof.pages.study import EVIDENCE, Study, StudyOf
from matchproof.pages.tables import Caveat, Table
from matchproof.publish.exhibits import Exhibit
from matchproof.stats.native import NativeQuantiles
from matchproof.store.files import read_json
from matchproof.store.formats import ANALYSIS, MATCHES, PROTOCOL, RUN, Protocol, Record
from matchproof.store.parsing import dump_json
from matchproof.studies.kind import analyse_study
from matchproof.studies.stored import StoredStudy

_TOP = 5


@dataclass(frozen=True, eq=False)
class _UnreadFiles(Mapping[str, bytes]):
    """Each is read when it is asked for, since few headlines need the records."""

    stored: StoredStudy
    names: Collection[str]

    def __getitem__(self, name: str) -> bytes:
        if name not in self.names:
            raise KeyError(name)
        return self.stored.read(name)

    def __iter__(self) -> Iterator[str]:
        return iter(self.names)

    def __len__(self) -> int:
        return len(self.names)


def study_tables(protocol: Protocol, analysis: Any) -> list[Table]:
    tables = pages_of(find_kind(protocol["kind"])).tables(protocol, analysis)
    return [
        table.with_note(*play_notes(protocol, analysis), entrants_note(protocol))
        for table in tables
    ]


def stored_grades(stored: StoredStudy, tables: Sequence[Table]) -> Table:
    """A row for each entrant. `tables` are those of the study's kind."""
    study = _read(stored, {})
    with contextlib.suppress(InputError):
        study = replace(study, errors=read_json(stored.folder / RUN, "run").get("errors", ()))
    return grades_table(study, tables)


def study_data(protocol: Protocol, analysis: Any) -> Mapping[str, Any]:
    """The analysis, for a result in JSON or Python."""
    return find_kind(protocol["kind"]).analysis.reported(analysis)


def study_exhibit(stored: StoredStudy, tables: Sequence[Table]) -> Exhibit:
    """The finding and the charts of a stored study, for a result that prints these tables."""
    # Its hashes are read at once, so that a later run's files are never drawn as this one's.
    _ = stored.hashes
    return Exhibit(tables, partial(stored_study, stored))


def comparison_exhibit(
    protocol: Protocol, records: Sequence[Record], tables: Sequence[Table]
) -> Exhibit:
    """The same for matches that were played, but not stored."""
    if len(protocol["game"]["seats"]) == 1:
        return Exhibit(tables, partial(_unstored, protocol, records))
    return Exhibit(tables, sentence=" ".join(_matchups_in_words(tables[0])))


def _matchups_in_words(table: Table) -> Iterator[str]:
    """From the table, since only that has the interval which allows for a sequential test."""
    unit = " points" if table.columns[2].heading == "Points" else ""
    for row, (player, opponent, score, low, high, *_) in zip(
        table.rows, table.shown(), strict=True
    ):
        reach = "no interval" if row[3] is None else f"interval {low} to {high}"
        yield f"{player} scores {score}{unit} against {opponent} ({reach})."


def _unstored(protocol: Protocol, records: Sequence[Record]) -> Study:
    kind = find_kind(protocol["kind"])
    files = {
        PROTOCOL: dump_json(protocol),
        ANALYSIS: dump_json(analyse_study(kind, protocol, "", records, NativeQuantiles())),
        MATCHES: b"".join(map(dump_json, records)),
    }
    return StudyOf("unstored", {f"{EVIDENCE}/unstored/{PROTOCOL}": ""}, files, {})


def stored_study(stored: StoredStudy) -> Study:
    """A study as its pages see it, with those that it rests on, whose caveats are its own too."""
    study = _read(stored, {})
    for folder, digest in study.protocol.get("uses", {}).items():
        with contextlib.suppress(InputError):
            if (used := StoredStudy(stored.root / folder)).digest == digest:
                study.others[digest] = _read(used, {})
    return study


def stated_result(root: Path, folder: str) -> Table:
    """The headline, over the top of its table, for a reader to hold against a page."""
    study = _read(StoredStudy(root / folder), {})
    pages = pages_of(find_kind(study.protocol["kind"]))
    table = pages.tables(study.protocol, study.analysis)[0]
    notes = [f"The first {_TOP} of {len(table.rows):,} rows."] if table.rows[_TOP:] else []
    notes += [note for note in table.notes if isinstance(note, Caveat)]
    notes += filter(None, [*play_notes(study.protocol, study.analysis), caveat(study)])
    return Table("stated", pages.headline(study).sentence, table.columns, table.rows[:_TOP], notes)


def headline_of(root: Path, folder: str, analysis: Any, records: Sequence[Record] | None) -> str:
    """What a study's headline would be, if it had these results in place of its own."""
    replaced = {ANALYSIS: dump_json(StoredStudy(root / folder).analysis | analysis)}
    if records:
        replaced[MATCHES] = b"".join(map(dump_json, records))
    study = _read(StoredStudy(root / folder), replaced)
    return pages_of(find_kind(study.protocol["kind"])).headline(study).sentence


def _read(stored: StoredStudy, replaced: dict[str, bytes]) -> Study:
    files = ChainMap(replaced, _UnreadFiles(stored, stored.hashes))  # type: ignore[arg-type]
    name = stored.folder.name
    return StudyOf(name, {f"{EVIDENCE}/{name}/{PROTOCOL}": stored.digest}, files, {})
