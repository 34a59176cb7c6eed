"""The list of a study's players, and what each one is."""

from collections.abc import Callable, Iterator

from matchproof.pages import links
from matchproof.pages.blocks import Blocks, Buttons, Fact, Facts, Heading, Page, opening
from matchproof.pages.cautions import handicaps
from matchproof.pages.markup import Link, Text, code, listed
from matchproof.pages.study import Study
from matchproof.pages.table_view import TableView
from matchproof.pages.tables import Column, Table, whole
from matchproof.players.entries import PlayerEntry
from matchproof.players.kind import kind_of
from matchproof.store.formats import MATCHES


def file_size(size: int) -> str:
    return f"{size / 1e6:,.1f} MB" if size >= 1e6 else f"{size / 1e3:.1f} kB"


def player_pages(study: Study, results: Callable[[Study, str], Blocks]) -> list[Page]:
    entries = study.protocol["players"]
    if not entries:
        return []
    pages = [Page("players/", "Players", [_roster(entries)], "Players")]
    for entry in entries:
        name, actions = entry["name"], []
        if MATCHES in study.files:
            actions.append(Link("Its matches", links.matches(name)))
        if study.watchable:
            actions.append(Link("Play it live", links.live(name)))
        if "path" in entry:
            actions.append(Link("Download the model", links.file(entry["path"])))
        own = results(study, name)
        top, about = opening(own), Facts(list(_facts(entry)))
        blocks: Blocks = [Buttons(actions), *top, Heading("What it is"), about, *own[len(top) :]]
        pages.append(Page(links.player(name), name, blocks))
    return pages


def _roster(entries: list[PlayerEntry]) -> TableView:
    columns = [*map(Column, ("Player", "Is", "Settings", "Method", "Run")), Column("Step", whole)]
    rows = [
        [
            *(entry["name"], kind_of(entry).title),
            ", ".join(([entry["mode"]] if kind_of(entry).trained else []) + handicaps(entry))
            or None,
            *(entry.get("method"), entry.get("run"), entry.get("step")),
        ]
        for entry in entries
    ]
    empty = [one.heading for at, one in enumerate(columns) if all(row[at] is None for row in rows)]
    notes = ["Method, run and step are the author's word."] * ("Method" not in empty)
    return TableView(
        Table("entrants", "Everyone in the protocol", columns, rows, notes),
        lambda row, heading: links.player(entries[row]["name"]) if heading == "Player" else None,
        hide=empty,
    )


def _facts(entry: PlayerEntry) -> Iterator[Fact]:
    kind = kind_of(entry)
    yield Fact("Kind", kind.title, "checked" if kind.plays else "declared")
    for label, literals, words, file, checked in kind.traits(entry):
        values = [*map(code, literals)]
        link = [Link(code(file), links.file(file)), " " if values else None] if file else None
        text = [link, listed(values, 100) if values else None, words]
        yield Fact(label, text, "checked" if checked else "declared")
    if terms := handicaps(entry):
        yield Fact("Plays with", listed(terms), "checked")
    said: dict[str, Text] = {
        "About": entry.get("about"),
        "Method": entry.get("method"),
        "Training run": entry.get("run"),
        "Training step": whole(entry["step"]) if "step" in entry else None,
        "Budget": entry.get("budget"),
    }
    yield from (Fact(label, text, "declared") for label, text in said.items() if text)
