"""What a sceptic should know of a protocol before trusting its numbers."""

import re
from collections.abc import Mapping, Sequence
from itertools import groupby
from typing import Any

from markupsafe import Markup

from matchproof.games.contract import GameEntry
from matchproof.games.time_limits import is_own_limit
from matchproof.games.wrapper_list import read_wrappers, wrappers_in_words
from matchproof.pages import links
from matchproof.pages.entrants import entrants_note, has_entrants, is_provisional, refusals_by_name
from matchproof.pages.markup import STUDY_ROOT, Text, address, counted, join, listed
from matchproof.pages.study import Study
from matchproof.pages.tables import Caveat
from matchproof.pages.templates import render
from matchproof.players.entries import PlayerEntry, Preprocessing
from matchproof.players.kind import is_repeatable, kind_of, modes_of
from matchproof.players.preprocessing import steps_in_effect
from matchproof.store.formats import Earlier, Protocol, private_players
from matchproof.store.records import UNPLAYED
from matchproof.studies.results import measure_of
from matchproof.studies.secret import drawn_seeds, secret_of

UNAUDITED = "Imported and unaudited: nothing here shows that these matches took place."
_UNAUDITED_SCORES = "Imported and unaudited: nothing here shows how these scores were reached."
_PARTIAL = "Partial study: some matches failed or were not played, and it does not verify."
_FEW_NAMES, _SHORT_LIST = 3, 60
_TITLE = re.compile(r'<p class="notice[^"]*"><strong>(.*?)</strong>', re.DOTALL)


def seed_list(seeds: Sequence[int]) -> Text:
    """In the order played, with runs shortened."""
    grouped = groupby(enumerate(seeds), lambda item: item[1] - item[0])
    runs = ([seed for _, seed in run] for _, run in grouped)
    return listed((f"{run[0]} to {run[-1]}" if run[1:] else str(run[0]) for run in runs), 12)


def handicaps(entry: PlayerEntry) -> list[str]:
    """What the protocol changes between the game and this player, its mode aside."""
    found = []
    effort = kind_of(entry).effort(entry)
    if effort and not re.search(rf"@{effort}\b", entry["name"]):
        found.append(f"{counted(effort, 'simulation')} a move")
    if entry.get("temperature", 1) != 1:
        found.append(f"temperature {entry['temperature']:g}")
    if entry.get("epsilon"):
        found.append(f"a random action {entry['epsilon'] * 100:g}% of the time")
    if entry.get("commit"):
        found.append("its key move played for it")
    own: Preprocessing = entry.get("preprocessing", {})
    if own.get("wrappers"):
        found.append(f"observations through {wrappers_in_words(read_wrappers(own['wrappers']))}")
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


def caveat(study: Study) -> str | None:
    """What must go with any one table of it."""
    if study.played_elsewhere:
        return UNAUDITED if study.has_game else _UNAUDITED_SCORES
    partial = _PARTIAL if study.summary.get("left_out") else None
    return (
        " ".join(filter(None, [partial, entrants_note(study.protocol), unaudited_players(study)]))
        or None
    )


def unaudited_players(study: Study) -> str:
    """Names every player that cannot be repeated, here or in a study that this one rests on.

    Calling a rival unrepeatable would be a way to throw its games, so none is left out.
    """
    used = map(study.others.get, study.protocol.get("uses", {}).values())
    entries = (entry for one in (study, *used) if one for entry in one.protocol["players"])
    names = dict.fromkeys(entry["name"] for entry in entries if not is_repeatable(entry))
    words = (
        [f"The decisions of {', '.join(names)} cannot be repeated, so no audit confirms them."]
        if names
        else []
    )
    if private_players(study.protocol):
        words.append("Entrants' files are not published, so their decisions cannot be audited.")
    return " ".join(words)


def cap_note(protocol: Protocol, analysis: Mapping[str, Any]) -> Caveat | None:
    """Where points are the score, says that the cap cut some short. A suite says so by task.

    A game's own time limit cuts nothing short.
    """
    game, capped = protocol["game"], analysis.get("endings", {}).get("cap")
    in_points = len(game["seats"]) == 1 or measure_of(protocol["design"]) == "points"
    if not (capped and in_points and game["cap"]) or is_own_limit(game["title"], game["cap"]):
        return None
    return Caveat(
        f"These are scores within the cap of {game['cap']:,} steps, which ended {capped:,} of the "
        "games."
    )


def extensions(protocol: Protocol) -> list[tuple[Earlier, list[Text]]]:
    """Each protocol that this one extends, with all that the author changed after it."""
    earlier = protocol.get("extends", [])
    sizes = [(one["players"], one["seeds"]) for one in earlier[1:]]
    sizes.append((len(protocol["players"]), len(protocol["seeds"])))
    return [(one, _changes(one, *size)) for one, size in zip(earlier, sizes, strict=False)]


def _changes(earlier: Earlier, players: int, seeds: int) -> list[Text]:
    """`players` and `seeds` are how many the next protocol has."""
    changes: list[Text] = []
    for verb, names in (
        ("withdrew", earlier.get("withdrawn")),
        ("replaced", earlier.get("replaced")),
        ("added", earlier.get("added")),
    ):
        if names:
            changes.append((f"{verb} ", listed(names, len(names))))
    if "added" not in earlier and players > earlier["players"]:
        changes.append(f"added {counted(players - earlier['players'], 'player')}")
    changes += [f"renamed {old} to {new}" for old, new in earlier.get("renamed", {}).items()]
    if dropped := earlier.get("dropped_seeds", 0):
        changes.append(f"dropped {counted(dropped, 'seed')}")
    if (added := seeds - earlier["seeds"] + dropped) > 0:
        changes.append(f"added {counted(added, 'seed')}")
    if matches := earlier.get("dropped_matches"):
        changes.append(f"discarded {counted(matches, 'match', 'matches')}")
    return changes or ["changed other settings"]


def _extended(protocol: Protocol) -> list[str]:
    """What the extensions did, all told. Taking things away comes first, as it can hide a loss."""
    earlier = protocol.get("extends", [])
    counts = {
        "withdrew": sum(len(one.get("withdrawn", ())) for one in earlier),
        "replaced": sum(len(one.get("replaced", ())) for one in earlier),
    }
    words = [f"{verb} {counted(count, 'player')}" for verb, count in counts.items() if count]
    if matches := sum(one.get("dropped_matches", 0) for one in earlier):
        words.append(f"discarded {counted(matches, 'match', 'matches')}")
    times = "once" if len(earlier) == 1 else f"{len(earlier):,} times"
    return [f"changed it {times} after seeing results", *words]


def version_note(game: GameEntry) -> Caveat | None:
    if "replaces" not in game:
        return None
    return Caveat(f"Played on {game['title']}, in place of the retired {game['replaces']}.")


def play_notes(protocol: Protocol, analysis: Mapping[str, Any]) -> list[str]:
    """What stands under every table of numbers: how models chose, on which version of the game,
    and whether the cap cut scores short."""
    notes = [cap_note(protocol, analysis), version_note(protocol["game"])]
    models = modes_of(protocol["players"])
    modes = {
        mode: summed_up(names, protocol["players"]) or ", ".join(names)
        for mode, names in models.items()
    }
    few = 2 * sum(map(len, models.values())) <= len(protocol["players"])
    return [*filter(None, [*notes, mode_note(modes, few)])]


def mode_note(modes: Mapping[str, str], few: bool = False) -> str | None:
    """`modes` says who plays in each. Where `few` of the players are models they are always named,
    or their mode would be taken for that of the others."""
    if not modes or (len(modes) == 1 and not few):
        return next((f"Mode: {mode}." for mode in modes), None)
    return f"Mode: {'; '.join(f'{mode} for {who}' for mode, who in modes.items())}."


def summed_up(names: Sequence[str], entries: Sequence[PlayerEntry]) -> str | None:
    """A few words for players whose names would make a long list: their number, and their methods
    if they are all the players of those. None where the names are short enough to give."""
    if _is_short(names):
        return None
    named, players = {*names}, counted(len(names), "player")
    methods = dict.fromkeys(one.get("method", "") for one in entries if one["name"] in named)
    of_methods = {one["name"] for one in entries if one.get("method") in methods}
    if of_methods == named and _is_short([*methods]):
        return f"the {players} of {', '.join(methods)}"
    return players


def _is_short(names: Sequence[str]) -> bool:
    return len(names) <= _FEW_NAMES or len(", ".join(names)) <= _SHORT_LIST


def cautions(study: Study) -> Markup:
    """Empty if there are none."""
    if not study.stages:
        return _own_cautions(study, "")
    found = []
    for role, stage in study.stages.items():
        if stage is None:
            found.append(render("pages/unshown.html", role=role))
        else:
            home = address(links.study(stage.name))
            found.append(Markup(str(_own_cautions(stage, role)).replace(STUDY_ROOT, home)))
    return join(found)


def caution_titles(notices: Markup) -> list[Markup]:
    """The bold words that open each of these `cautions`."""
    return [*map(Markup, _TITLE.findall(str(notices)))]


def _own_cautions(study: Study, role: str) -> Markup:
    entries = study.protocol["players"]
    modes = {entry["mode"] for entry in entries if kind_of(entry).trained}
    settings: dict[str, list[str]] = {}
    for entry in entries:
        terms = handicaps(entry)
        if len(modes) > 1 and kind_of(entry).trained and entry["mode"] == "greedy":
            terms.insert(0, "greedy choices (always the top one, while other models sample)")
        if terms:
            settings.setdefault(", ".join(terms), []).append(entry["name"])
    unrepeatable: dict[str, list[str]] = {}
    for entry in entries:
        if not is_repeatable(entry):
            unrepeatable.setdefault(kind_of(entry).why_unrepeatable(entry), []).append(
                entry["name"]
            )
    seeds, secret = study.protocol["seeds"], secret_of(study.protocol)
    drawn = secret and has_entrants(study.protocol) and seeds == drawn_seeds(secret, len(seeds))
    return render(
        "pages/cautions.html",
        study=study,
        provisional=is_provisional(study.protocol),
        refused=refusals_by_name(study.protocol),
        private=private_players(study.protocol),
        where=f"{role.capitalize()} stage. " if role else "",
        truncated=sum("truncated" in record for record in study.records),
        picked=seed_list(seeds) if not drawn and seeds != list(range(1, len(seeds) + 1)) else None,
        drawn=drawn,
        extended=_extended(study.protocol),
        settings=[(terms, names, summed_up(names, entries)) for terms, names in settings.items()],
        unrepeatable=list(unrepeatable.items()),
    ).strip()


def partial_banner(study: Study) -> Markup:
    return render("pages/partial.html", analysis=study.analysis, seeds=seed_list, unplayed=UNPLAYED)
