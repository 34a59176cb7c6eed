"""The tables that every kind of study has: who played, and the matches that play at once."""

import re

from matchproof.pages import links
from matchproof.pages.cautions import handicaps
from matchproof.pages.study import Study
from matchproof.pages.table_view import TableView
from matchproof.pages.tables import Column, Table, amount, rounded
from matchproof.players.kind import kind_of
from matchproof.store.formats import Thinking
from matchproof.store.records import cast_of

# A catalog's reasons are evidence, so they are reworded only where shown. As in match/captions.ts.
_PLAINER = {
    r"^From even steps of the schedule$": "A sample, taken at regular intervals",
    r"^(The \w+ \w+) without (random play|baselines)$": r"\1, not counting \2",
    r"^Number (\d+ of \d+) by mean score, on the first seed$": (
        r"The first match of the player ranked \1"
    ),
    r"^Joint number (\d+ of \d+) by mean score, on the first seed$": (
        r"The first match of a player ranked joint \1"
    ),
}


def roster_view(study: Study) -> TableView:
    columns = [*map(Column, ("Player", "Is", "Settings", "Method", "Run")), Column("Step", rounded)]
    columns += [Column("Forfeits"), Column("Mean ms", amount), Column("Longest ms", amount)]
    rows = []
    for name, entry in study.players.items():
        settings = (
            [entry["mode"], *handicaps(entry)] if kind_of(entry).trained else handicaps(entry)
        )
        declared = (entry.get("method"), entry.get("run"), entry.get("step"))
        conduct = (study.forfeits.get(name), *_milliseconds(study.thinking.get(name)))
        rows.append((name, kind_of(entry).title, ", ".join(settings) or None, *declared, *conduct))
    table = Table("entrants", "Everyone in the protocol", columns, rows)
    empty = [columns[at].heading for at in table.empty()]
    notes = [] if "Method" in empty else ["Method, run and step are the author's word."]
    if "Mean ms" not in empty:
        notes.append("Thinking times are for one decision, and are the author's word.")
    pages = list(map(links.player, study.players))
    return TableView(table.with_note(*notes), targets={"Player": pages})


def _milliseconds(thinking: Thinking | None) -> tuple[float | None, float | None]:
    if not thinking or not thinking["decisions"]:
        return None, None
    return 1000 * thinking["seconds"] / thinking["decisions"], 1000 * thinking["longest"]


def _caption(reason: str) -> str:
    for stored, plain in _PLAINER.items():
        reason = re.sub(stored, plain, reason)
    return reason


def catalog_view(study: Study) -> TableView | None:
    if not study.catalog or not study.watchable:
        return None
    entries, rows = study.catalog["matches"], []
    for entry in entries:
        record = entry["record"]
        seats, points = cast_of(record["seats"]), " : ".join(map(amount, record["points"]))
        rows.append(
            (seats, points, _caption(entry["reason"]), str(record["seed"]), record["steps"])
        )
    columns = [
        *map(Column, ("Match", "Points", "Why it is here", "Seed")),
        Column("Steps", rounded),
    ]
    table = Table("catalog", "The catalog: matches chosen by a fixed rule", columns, rows)
    return TableView(table, targets={"Match": [links.watch(entry["match"]) for entry in entries]})
