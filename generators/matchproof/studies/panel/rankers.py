"""From a design's entry to a ranker: a function of the public position, and of nothing else."""

import inspect
import math
from array import array
from collections.abc import Awaitable, Callable, Sequence
from typing import Any, TypeAlias

import numpy as np

from matchproof.engine.lineup import Lineup
from matchproof.errors import InputError
from matchproof.games.draws import draw
from matchproof.games.panel_hooks import PanelHooks, panel_hooks
from matchproof.games.scripts import Script
from matchproof.players import choice
from matchproof.players.entries import PlayerEntry
from matchproof.players.player import Player, Question
from matchproof.players.scripted import PythonPlayer, ScriptPlayer
from matchproof.studies.panel.actor import Actor
from matchproof.studies.panel.contents import Panel
from matchproof.studies.panel.entries import PanelDesign, RankerEntry, Ranking, Ties
from matchproof.studies.panel.public import Public, hash_position, public, ranking_of

Ranker: TypeAlias = Callable[[Public], Awaitable[Ranking]]


async def rank(
    lineup: Lineup, design: PanelDesign, entry: RankerEntry, panel: Panel, indices: Sequence[int]
) -> dict[int, Ranking]:
    """A ranker that learns is fitted anew for each game, on the others."""
    shown = {at: public(panel.positions[at]) for at in panel.shuffled(indices)}
    if not await learns(lineup, entry):
        ranker = await _fixed(lineup, entry, design["ties"])
        return {at: await ranker(position) for at, position in shown.items()}
    fit = await _learner(lineup, design, entry, panel)
    rankings: dict[int, Ranking] = {}
    for game in sorted({panel.positions[at]["game"] for at in indices}):
        examples = panel.examples(game)
        if not examples:
            raise InputError(
                f"{entry['name']} learns from the other games' positions, and this panel has "
                "none. Make it from more seeds."
            )
        fitted = fit(examples)
        rankings |= {at: fitted(shown[at]) for at in shown if panel.positions[at]["game"] == game}
    return rankings


async def learns(lineup: Lineup, entry: RankerEntry) -> bool:
    if entry["kind"] != "player":
        return entry["kind"] == "actor"
    player = await lineup.player(entry["name"])
    return isinstance(player, PythonPlayer) and _can_fit(player.choose)


def find_diagnostic(hooks: PanelHooks, entry: RankerEntry) -> Script:
    wanted = entry["script"]
    for script in hooks.diagnostics:
        if (script.name, script.version) == (wanted["name"], wanted["version"]):
            return script
    raise InputError(
        f"This matchproof has no version {wanted['version']} of the ranker {wanted['name']}. "
        "Upgrade matchproof."
    )


async def _fixed(lineup: Lineup, entry: RankerEntry, ties: Ties) -> Ranker:
    hooks = panel_hooks(lineup.game.entry["id"])
    if entry["kind"] == "diagnostic":
        player = _diagnostic(lineup, entry, hooks)
    else:
        player = await lineup.player(entry["name"])

    async def ranker(position: Public) -> Ranking:
        if isinstance(player, PythonPlayer):
            return _ask(entry["name"], _instance(entry["name"], player.choose), position, ties)
        given, *halves = await _valuation(player, position, hooks)
        ranking = ranking_of(position, given, ties)
        if halves:
            ranking["halves"] = [ranking_of(position, half, ties)["played"] for half in halves]
        return ranking

    return ranker


def _diagnostic(lineup: Lineup, entry: RankerEntry, hooks: PanelHooks) -> Player:
    seat: PlayerEntry = {
        "name": entry["name"],
        "kind": "script",
        "mode": "greedy",
        "script": entry["script"],
    }
    plain = ScriptPlayer(seat, lineup.game.entry, find_diagnostic(hooks, entry))
    if not lineup.compiled:
        return plain
    from matchproof.engine.compiled_script import CompiledScript

    return CompiledScript(plain)


async def _valuation(
    player: Player, position: Public, hooks: PanelHooks
) -> Sequence[Sequence[float]]:
    count, key = len(position.legal), hash_position(position.observation)
    if player.style.kind == choice.UNIFORM:
        return [[draw(key, 0, action) for action in range(count)]]
    mind = player.mind()
    question = Question(mind, array("f", position.observation), bytes(position.legal), key, 0)
    (outputs,) = await player.think([question])
    if isinstance(player, ScriptPlayer) and hooks.valuation:
        return hooks.valuation(player.script, mind.memory)
    if player.style.kind in (choice.COMPONENTS, choice.PACKED):
        return [_only(player.act(outputs, *question[2:]), count)]
    by_action = dict(zip(player.action_map or range(count), outputs, strict=True))
    return [[by_action.get(action, math.nan) for action in range(count)]]


def _only(picked: object, count: int) -> list[float]:
    """Values for a ranker that names one action: all the others tie."""
    return [
        float(action == picked) if picked in range(count) else math.nan for action in range(count)
    ]


async def _learner(
    lineup: Lineup, design: PanelDesign, entry: RankerEntry, panel: Panel
) -> Callable[[Any], Callable[[Public], Ranking]]:
    name, ties = entry["name"], design["ties"]
    if entry["kind"] == "actor":
        features = panel_hooks(lineup.game.entry["id"]).features
        assert features is not None
        usual = await _fixed(
            lineup, {"name": design["recipe"]["continuation"], "kind": "player"}, ties
        )
        baseline = {shown: await usual(shown) for shown in map(public, panel.positions)}
        return Actor(entry["futures"], features, baseline.__getitem__, ties).fit
    player = await lineup.player(name)
    assert isinstance(player, PythonPlayer)

    def fit(examples: Any) -> Callable[[Public], Ranking]:
        model = _instance(name, player.choose)
        _call(name, model.fit, examples)
        return lambda position: _ask(name, model, position, ties)

    return fit


def _can_fit(code: Any) -> bool:
    return inspect.isclass(code) and hasattr(code, "fit")


def _instance(name: str, code: Any) -> Any:
    return _call(name, code) if inspect.isclass(code) else code


def _ask(name: str, code: Any, position: Public, ties: Ties) -> Ranking:
    count, luck = len(position.legal), draw(hash_position(position.observation), 0, 0)
    answer = _call(name, code, list(position.observation), list(position.legal), luck)
    try:
        given = np.asarray(answer, np.float64).ravel().tolist()
    except (TypeError, ValueError):
        given = []
    if len(given) not in (1, count):
        raise InputError(
            f"The ranker {name} gave {answer!r:.60}. Return one action, or {count} values."
        )
    return ranking_of(position, given if len(given) == count else _only(given[0], count), ties)


def _call(name: str, code: Any, *arguments: Any) -> Any:
    try:
        return code(*arguments)
    except Exception as error:
        raise InputError(
            f"The ranker {name} raised {type(error).__name__}: {error}. Mend it and run again."
        ) from error
