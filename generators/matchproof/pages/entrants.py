"""What the pages say to and about entrants: their forfeits, their losses, and one table of all."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import chain, zip_longest
from typing import NamedTuple

from matchproof.engine.match import FAULT_WORDS, Fault
from matchproof.pages import links
from matchproof.pages.study import Study
from matchproof.pages.table_view import TableView
from matchproof.pages.tables import Caveat, Cell, Column, Table, amount, rounded
from matchproof.players.entries import main_file
from matchproof.store.formats import Protocol, Refusal
from matchproof.store.records import cast_of
from matchproof.studies.patterns import natural_order
from matchproof.studies.results import seat_results

PROVISIONAL = Caveat(
    "These standings are provisional: the seeds and the luck are published, so a later entry could "
    "learn them by heart."
)
_MOST_LOSSES = 10
_NOT_GRADED = ("Band", "Matches", "Forfeits")


class ForfeitGroup(NamedTuple):
    """The matches that a player forfeited for one kind of fault."""

    words: str
    lines: list[int]
    messages: list[tuple[str, int | None]]
    """What its errors said, each with a match in which it did, if the study still has that."""


def has_entrants(protocol: Protocol) -> bool:
    return "refused" in protocol or any("entrant" in entry for entry in protocol["players"])


def is_provisional(protocol: Protocol) -> bool:
    return has_entrants(protocol) and "closed" not in protocol and protocol["origin"] == "run"


def refusals_by_name(protocol: Protocol) -> dict[str, list[Refusal]]:
    """An entrant may have handed in a file for each side."""
    found: dict[str, list[Refusal]] = {}
    for refusal in protocol.get("refused", ()):
        found.setdefault(refusal["name"], []).append(refusal)
    return found


def entrants_note(protocol: Protocol) -> Caveat | None:
    """What must stand under a ranking wherever it is printed."""
    notes: list[str] = [PROVISIONAL] if is_provisional(protocol) else []
    if names := [*refusals_by_name(protocol)]:
        more = f" and {len(names) - 12:,} more" if names[12:] else ""
        notes.append(f"Left out as unable to play: {', '.join(names[:12])}{more}.")
    return Caveat(" ".join(notes)) if notes else None


def forfeit_groups(study: Study, name: str) -> list[ForfeitGroup]:
    by_fault: dict[Fault, list[int]] = {}
    for line in study.lines[name]:
        record = study.records[line]
        faults = zip(record["seats"], record.get("forfeits", ()), strict=False)
        if fault := next((fault for seated, fault in faults if seated == name and fault), None):
            by_fault.setdefault(fault, []).append(line)
    groups = []
    for fault, lines in sorted(by_fault.items(), key=lambda item: -len(item[1])):
        slots = {(study.records[at]["seed"], *study.records[at]["seats"]): at for at in lines}
        messages = [
            (one["message"], slots.get((one["seed"], *one["seats"])))
            for one in study.errors
            if (one["player"], one["fault"]) == (name, fault)
        ]
        groups.append(ForfeitGroup(FAULT_WORDS[fault], lines, messages))
    return groups


def losses_view(study: Study, name: str) -> TableView | None:
    """Its heaviest losses, against as many different rivals as there are. Forfeits are listed
    apart. Where it has no rival to lose to, these are its lowest scores."""
    alone = len(study.protocol["game"]["seats"]) == 1 or _shares_every_score(study)
    by_rivals: dict[frozenset[str], list[tuple[float, int]]] = {}
    for line in study.lines[name]:
        record = study.records[line]
        seat, results = record["seats"].index(name), seat_results(record)
        if "forfeits" not in record and (alone or results[seat] < max(results)):
            margin = record["points"][seat] - (0 if alone else max(record["points"]))
            by_rivals.setdefault(frozenset(record["seats"]), []).append((margin, line))
    in_turn = chain.from_iterable(zip_longest(*sorted(map(sorted, by_rivals.values()))))
    lines = [line for _, line in filter(None, in_turn)][:_MOST_LOSSES]
    rows = []
    for line in lines:
        record = study.records[line]
        seat = record["seats"].index(name)
        side = study.protocol["game"]["seats"][seat]
        rows.append((cast_of(record["seats"]), side, record["points"][seat], record["steps"]))
    columns = [
        Column("Match"),
        Column("Its seat"),
        Column("Its points", amount),
        Column("Steps", rounded),
    ]
    title = "Its lowest scores" if alone else "Its heaviest losses"
    table = Table(f"losses-of-{links.slug(name)}", title, columns, rows)
    targets = {"Match": [*map(links.watch, lines)]} if study.watchable else {}
    return TableView(table, targets=targets) if rows else None


def _shares_every_score(study: Study) -> bool:
    return all(len({*one["points"]}) == 1 and "result" not in one for one in study.records)


def grades_table(study: Study, tables: Sequence[Table]) -> Table:
    """A row for each entrant, in the order of their names, with its figures from the first of the
    kind's `tables` that has it. Those who were left out have a row too."""
    entrants = {name: entry for name, entry in study.players.items() if "entrant" in entry}
    figures = {name: _figures_of(name, tables) for name in entrants}
    shown = {column.heading: column for own in figures.values() for column in own}
    rows: list[list[Cell]] = []
    for name, entry in entrants.items():
        own = {column.heading: cell for column, cell in figures[name].items()}
        groups = forfeit_groups(study, name)
        counts = len(study.lines[name]), sum(len(group.lines) for group in groups)
        problem = "; ".join(map(_problem, groups)) or None
        rows.append([name, main_file(entry), "played", *map(own.get, shown), *counts, problem])
    for refusal in study.protocol.get("refused", ()):
        blank = [None] * len(shown)
        rows.append([refusal["name"], refusal["path"], "left out", *blank, 0, 0, refusal["reason"]])
    columns = [*map(Column, ("Entrant", "File", "Status")), *shown.values()]
    columns += [Column("Matches", rounded), Column("Forfeits", rounded), Column("Problem")]
    rows.sort(key=lambda row: natural_order(str(row[0]).casefold()))
    notes = [PROVISIONAL] if is_provisional(study.protocol) else []
    return Table("grades", "Every entrant", columns, rows, notes)


def grades_view(study: Study, tables: Sequence[Table]) -> TableView:
    table = grades_table(study, tables)
    pages = [
        links.player(str(name)) if status == "played" else links.left_out(str(name))
        for name, _, status, *_ in table.rows
    ]
    hidden = {"File", "Low", "High", "Wins", "Draws", "Losses"}
    return TableView(table, targets={"Entrant": pages}, hide=hidden)


def _figures_of(name: str, tables: Sequence[Table]) -> dict[Column, Cell]:
    """A range of ranks becomes two numbers, since a spreadsheet may read 1–3 as a date."""
    for table in tables:
        at = next((at for at, one in enumerate(table.columns) if one.heading == "Player"), 0)
        for row in (row for row in table.rows if row[at] == name):
            figures: dict[Column, Cell] = {}
            seen = Counter[str]()
            for column, cell in zip(table.columns, row, strict=True):
                seen[column.heading] += 1
                if column.heading == "Rank" and isinstance(cell, str):
                    ranks = [*map(int, cell.split("–"))]
                    figures[Column("Best rank", rounded)] = ranks[0]
                    figures[Column("Worst rank", rounded)] = ranks[-1]
                elif (
                    column.show and seen[column.heading] == 1 and column.heading not in _NOT_GRADED
                ):
                    figures[replace(column, bounded=False)] = cell
            return figures
    return {}


def _problem(group: ForfeitGroup) -> str:
    said = f": {group.messages[0][0]}" if group.messages else ""
    return f"{group.words} in {len(group.lines):,}{said}"
