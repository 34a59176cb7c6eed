"""What a sceptic should know of a protocol before trusting its numbers."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from matchproof.pages import links
from matchproof.pages.blocks import Notice
from matchproof.pages.markup import Link, Text, code, counted, listed, name
from matchproof.pages.study import Study
from matchproof.players.entries import PlayerEntry, Preprocessing
from matchproof.players.kind import is_repeatable, kind_of
from matchproof.players.preprocessing import steps_in_effect
from matchproof.store.records import UNPLAYED


def player_link(player: str) -> Link:
    return Link(name(player), links.player(player))


def seed_list(seeds: Sequence[int]) -> Text:
    """In the order played, with runs shortened."""
    grouped = groupby(enumerate(seeds), lambda item: item[1] - item[0])
    runs = ([seed for _, seed in run] for _, run in grouped)
    return listed((f"{run[0]} to {run[-1]}" if run[1:] else str(run[0]) for run in runs), 12)


def partial_banner(study: Study) -> Notice | None:
    analysis = study.analysis
    if not analysis.get("left_out"):
        return None
    unplayed = [
        Link(f"{count:,} {ending}", links.matches(ending=ending))
        for ending, count in analysis["endings"].items()
        if ending in UNPLAYED
    ]
    return Notice(
        "Partial study: it does not verify.",
        [
            *(f"Of {counted(analysis['matches'], 'match', 'matches')}, ", listed(unplayed)),
            f". Results rest on {counted(analysis['blocks'], 'whole seed')} and leave out ",
            *(f"{len(analysis['left_out']):,} (", seed_list(analysis["left_out"]), "). "),
            "If failures depend on how a match was going, the results are biased.",
        ],
        "bad",
    )


def handicaps(entry: PlayerEntry) -> list[str]:
    """What the protocol changes between the game and this player, its mode aside."""
    found = []
    if entry.get("temperature", 1) != 1:
        found.append(f"temperature {entry['temperature']:g}")
    if entry.get("epsilon"):
        found.append(f"a random action {entry['epsilon'] * 100:g}% of the time")
    if entry.get("commit"):
        found.append("its key move played for it")
    own: Preprocessing = entry.get("preprocessing", {})
    if own.get("frames", 1) > 1:
        found.append(f"{own['frames']} stacked frames")
    if "divide_by" in steps_in_effect(own):
        found.append(f"observations divided by {own['divide_by']:g}")
    if "axes" in steps_in_effect(own):
        found.append(f"observations transposed to the axes {', '.join(map(str, own['axes']))}")
    if "key_order" in own:
        found.append("reordered observations")
    if "normalise" in own:
        found.append("normalised observations")
    if "action_map" in own:
        found.append("remapped actions")
    return found


def cautions(study: Study) -> Iterator[Notice]:
    protocol = study.protocol
    seeds = protocol["seeds"]
    if protocol["origin"] == "imported":
        yield Notice(
            "Imported and unaudited.",
            "These results were played elsewhere. The statistics follow from them, but nothing "
            "here shows that the games took place.",
            "warning",
        )
    elif seeds != list(range(1, len(seeds) + 1)):
        yield Notice(
            "The author chose the seeds.",
            [
                *("They are ", seed_list(seeds), f", not 1 to {len(seeds)}. A list can be picked "),
                *("to flatter a player, which ", Link("fresh seeds", links.VERIFY), " would show."),
            ],
            "warning",
        )
    if earlier := protocol.get("extends"):
        sizes = (
            [
                code(one["protocol"][:12]),
                f" ({counted(one['players'], 'player')}, {counted(one['seeds'], 'seed')})",
            ]
            for one in earlier
        )
        yield Notice(
            "This study was extended.",
            [
                *("It grew from ", listed(sizes), ". The intervals do not allow for an author "),
                "who adds seeds or players until the result pleases.",
            ],
            "warning",
        )
    yield from _player_cautions(study)


def _player_cautions(study: Study) -> Iterator[Notice]:
    entries = study.protocol["players"]
    modes = {entry["mode"] for entry in entries if kind_of(entry).trained}
    groups: dict[str, list[Link]] = {}
    for entry in entries:
        greedy = len(modes) > 1 and kind_of(entry).trained and entry["mode"] == "greedy"
        if terms := ["greedy, while other models are sampled"] * greedy + handicaps(entry):
            groups.setdefault(", ".join(terms), []).append(player_link(entry["name"]))
    if groups:
        told = [[listed(players), f": {terms}. "] for terms, players in groups.items()]
        more: Text = (
            ["The ", Link("list of players", "players/"), " has the rest."] if told[6:] else None
        )
        yield Notice("Settings that can help or handicap a player.", [told[:6], more], "warning")
    if timed := [player_link(entry["name"]) for entry in entries if not is_repeatable(entry)]:
        yield Notice(
            "Some decisions cannot be repeated.",
            [
                *("A time budget decides how far ", listed(timed), " can search. "),
                "The recorded actions replay, but no audit can confirm that they were chosen so.",
            ],
            "warning",
        )
    if forfeits := study.analysis.get("endings", {}).get("forfeit"):
        ended = Link(counted(forfeits, "match", "matches"), links.matches(ending="forfeit"))
        yield Notice(
            "Forfeits.", [ended, " ended when a player failed or moved illegally, and so lost."]
        )
