"""From study.toml to a panel's design. Gates are frozen here, before any label is read."""

from collections import Counter
from typing import Any, cast

from matchproof.errors import InputError, suggest
from matchproof.games.panel_hooks import panel_hooks
from matchproof.games.rules_file import RulesGame
from matchproof.kinds.panel import actor
from matchproof.kinds.panel.design import (
    MAX_ACTIONS,
    MAX_RETURNS,
    PANEL_FILES,
    POSITIONS,
    TIE_TOLERANCE,
    PanelDesign,
    PanelSettings,
    RankerEntry,
    Recipe,
    fingerprint,
    panel_id,
    tie_order,
)
from matchproof.players.entries import PlayerEntry, PlayerRequest, PlayerSettings, confinement_of
from matchproof.players.kind import is_repeatable, kind_of
from matchproof.players.script import script_entry
from matchproof.store.files import path_from_root
from matchproof.store.formats import Protocol
from matchproof.store.ledger import Ledger
from matchproof.studies.identity import is_same_entry
from matchproof.studies.kind import Planner
from matchproof.studies.patterns import parse_player
from matchproof.studies.stored import StoredStudy, study_folder

_RECIPE_KEYS = ("seeds", *Recipe.__annotations__)


def plan(settings: PanelSettings, planner: Planner) -> PanelDesign:
    actions, lender = _count_actions(planner), None
    if "panel" in settings:
        lender = path_from_root(planner.root, study_folder(planner.root / settings["panel"]))
    recipe = _borrow(settings, planner, lender) if lender else _recipe(settings, planner)
    if recipe["positions"] * actions * recipe["futures"] > MAX_RETURNS:
        raise InputError(
            f"The panel would hold over {MAX_RETURNS:,} returns. Use fewer positions or futures."
        )
    named = [one for request in settings.get("rankers", []) for one in _rankers(request, planner)]
    reference: RankerEntry = _as_ranker(planner.players[recipe["continuation"]])
    everyone = [*named, reference]
    if "reference" in settings:
        reference = _one(_rankers(settings["reference"], planner), "reference")
    design: PanelDesign = {
        "recipe": recipe,
        "ties": {
            "order": tie_order(planner.game.entry["id"], actions),
            "tolerance": TIE_TOLERANCE,
            "tied_labels": settings.get("tied_labels", "half"),
        },
        "rankers": _distinct([*named, reference, *everyone]) if named else [],
        "reference": reference["name"],
        "candidates": _candidates(settings, named, reference),
        "gates": settings.get("gates", {}),
        "read_before": [],
    }
    if lender:
        design["lent_by"] = lender
    _require_sense(design, planner)
    design["read_before"] = _earlier_readers(design, planner) if named else []
    if (earlier := planner.earlier) and {
        **earlier["design"],
        "read_before": design["read_before"],
    } == design:
        players = [*planner.players.values()]
        # The same study reads nothing new, though a later format describes its players otherwise.
        if earlier["seeds"] == planner.seeds and all(
            map(is_same_entry, earlier["players"], players)
        ):
            design["read_before"] = earlier["design"]["read_before"]
    return design


def trial_id(design: PanelDesign, players: list[PlayerEntry]) -> str:
    """Running the same rankers through the same gates again reads nothing new."""
    return fingerprint([{**design, "read_before": [], "lent_by": ""}, players])


def _count_actions(planner: Planner) -> int:
    game = planner.game
    space = game.entry["actions"]
    if not isinstance(game, RulesGame) or not hasattr(game.rules, "restore"):
        raise InputError(
            f"A panel imagines futures from a position alone, which {game.entry['id']} cannot do. "
            "It needs a rules file with restore(observation, state)."
        )
    if space["kind"] != "discrete" or not 2 <= space["sizes"][0] <= MAX_ACTIONS:
        raise InputError(
            f"A panel ranks from 2 to {MAX_ACTIONS} ACTIONS, which {game.entry['id']} does not "
            "have. Use a solo study."
        )
    return space["sizes"][0]


def _recipe(settings: PanelSettings, planner: Planner) -> Recipe:
    if "origin" not in settings:
        raise InputError(
            'A panel needs origin = "PLAYER", whose games give the positions, or '
            'panel = "evidence/STUDY" to use one that exists.'
        )
    continuation = settings.get("continuation", settings["origin"])
    return {
        "origin": _one(_enter(settings["origin"], planner), "origin")["name"],
        "continuation": _one(_enter(continuation, planner), "continuation")["name"],
        "positions": settings.get("positions", 500),
        "futures": settings.get("futures", 255),
        "horizon": settings.get("horizon", 200),
    }


def _borrow(settings: PanelSettings, planner: Planner, folder: str) -> Recipe:
    for key in _RECIPE_KEYS:
        if key in settings:
            raise InputError(f"The panel in {folder} is locked, and fixes {key}. Remove that key.")
    lender = StoredStudy(planner.root / folder)
    protocol = lender.protocol
    if POSITIONS not in lender.hashes:
        holder = protocol["design"].get("lent_by", "the study that made one")
        raise InputError(f"{folder} holds no panel of its own. Name {holder}.")
    if (protocol["game"], protocol["setups"]) != (planner.game.entry, planner.setups):
        raise InputError(
            f"The panel in {folder} is of another game, or another version, cap or setups of it. "
            "Give this study the same ones."
        )
    recipe: Recipe = protocol["design"]["recipe"]
    makers = (recipe["origin"], recipe["continuation"])
    planner.players |= {
        each["name"]: each for each in protocol["players"] if each["name"] in makers
    }
    planner.seeds = protocol["seeds"]
    planner.uses[folder] = lender.digest
    planner.sources |= {f"{folder}/{name}": lender.hashes[name] for name in PANEL_FILES}
    return recipe


def require_repeatable(entry: PlayerEntry) -> None:
    if "entrant" in entry or confinement_of(entry):
        raise InputError(
            f"{entry['name']} is an entrant or is confined, and a panel runs its rankers in its "
            "own process. If you trust it, give it entrant = false and no `confined`."
        )
    if not is_repeatable(entry):
        way_out = "Make it repeat, or remove it." if "code" in entry else "Give it a work budget."
        raise InputError(
            f"{entry['name']} {kind_of(entry).why_unrepeatable(entry)}, so nobody could check its "
            f"part in a panel. {way_out}"
        )


def _enter(request: PlayerRequest, planner: Planner) -> list[PlayerEntry]:
    """Enter a player that may be in the protocol already, since one can have several roles in a
    panel."""
    earlier, planner.players = planner.players, {}
    entered = planner.enter([request])
    for entry in entered:
        if earlier.setdefault(entry["name"], entry) != entry:
            raise _namesake(entry["name"])
        require_repeatable(entry)
    planner.players = earlier
    return entered


def _rankers(request: PlayerRequest, planner: Planner) -> list[RankerEntry]:
    wanted, hooks = parse_player(request), panel_hooks(planner.game.entry["id"])
    kind = wanted["player"].lower()
    if kind == "actor" and hooks.features:
        return [_actor(wanted)]
    for script in hooks.diagnostics:
        if script.name == kind:
            return [
                {
                    "name": wanted.get("name", kind),
                    "kind": "diagnostic",
                    "about": script.about,
                    "script": script_entry(script, wanted.get("parameters", {})),
                }
            ]
    return [*map(_as_ranker, _enter(request, planner))]


def _actor(wanted: PlayerSettings) -> RankerEntry:
    parameters = {"futures": 63, **wanted.get("parameters", {})}
    if len(parameters) > 1 or parameters["futures"] not in actor.KEPT:
        raise InputError("The actor takes one parameter, futures, which is 7, 21, 35 or 63.")
    size = int(parameters["futures"])
    return {
        "name": wanted.get("name", f"actor-{size}"),
        "kind": "actor",
        "about": f"Two linear models, each taught by {size} futures of the other games' positions. "
        "It leaves the continuation's choice only where both agree.",
        "futures": cast(Any, size),
    }


def _as_ranker(player: PlayerEntry) -> RankerEntry:
    return {"name": player["name"], "kind": "player", "about": player.get("about", "")}


def _one(entries: list[Any], key: str) -> Any:
    if len(entries) != 1:
        raise InputError(f"{key} matches {len(entries)} models. Name one.")
    return entries[0]


def _distinct(rankers: list[RankerEntry]) -> list[RankerEntry]:
    kept = [entry for at, entry in enumerate(rankers) if entry not in rankers[:at]]
    name, count = Counter(entry["name"] for entry in kept).most_common(1)[0]
    if count > 1:
        raise _namesake(name)
    return kept


def _namesake(name: str) -> InputError:
    return InputError(f'Two players or rankers differ but are both "{name}". Give one a name.')


def _candidates(
    settings: PanelSettings, named: list[RankerEntry], reference: RankerEntry
) -> list[str]:
    names = [entry["name"] for entry in named if entry != reference]
    for name in settings.get("candidates", []):
        if name not in names:
            raise InputError(f'The candidate "{name}" is not a ranker. {suggest(name, names)}')
    candidates = settings.get("candidates", names) if settings.get("gates") else []
    if not candidates and (settings.get("gates") or settings.get("candidates")):
        raise InputError("Gates judge rankers other than the reference. Give both, or neither.")
    return candidates


def _require_sense(design: PanelDesign, planner: Planner) -> None:
    gates, games = design["gates"], len(planner.seeds)
    if "folds" in gates and "no_worse" not in gates:
        raise InputError("The gate folds counts where the metrics of no_worse hold. Add no_worse.")
    halved = "no_worse" in gates or gates.get("played")
    if games < max(gates.get("folds", 0), 2 if halved else 1):
        raise InputError(f"The gates need more than the panel's {games} games. Use more seeds.")
    acts = any(entry["kind"] == "actor" for entry in design["rankers"])
    if acts and design["recipe"]["futures"] < actor.FEWEST_FUTURES:
        raise InputError(f"The actor needs a panel of {actor.FEWEST_FUTURES} futures or more.")


def _earlier_readers(design: PanelDesign, planner: Planner) -> list[str]:
    players = list(planner.players.values())
    draft = {"game": planner.game.entry, "players": players, "seeds": planner.seeds}
    panel, trial = panel_id(cast(Protocol, {**draft, "design": design})), trial_id(design, players)
    readers = []
    for entry in Ledger(planner.root).entries():
        if entry.get("panel") == panel:
            if entry.get("trial") == trial:
                break
            readers.append(entry["by"])
    return readers
