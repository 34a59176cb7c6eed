"""From a design's entry to a ranker: a function of the public position, and of nothing else."""

import inspect
import math
from array import array
from collections.abc import Awaitable, Callable, Sequence
from functools import partial
from typing import Any, TypeAlias

import numpy as np

from matchproof.engine.play import Engine
from matchproof.errors import InputError
from matchproof.games.draws import draw
from matchproof.games.panel_hooks import PanelHooks, panel_hooks
from matchproof.kinds.panel.actor import ConservativeActor
from matchproof.kinds.panel.contents import Panel
from matchproof.kinds.panel.design import ActionValues, PanelDesign, RankerEntry, Ties
from matchproof.kinds.panel.public import Public, hash_position, public, ranking_of
from matchproof.players import choice
from matchproof.players.entries import PlayerEntry
from matchproof.players.player import Player, Question
from matchproof.players.script import find_script, open_script

Ranker: TypeAlias = Callable[[Public], Awaitable[ActionValues]]


async def rank(
    engine: Engine, design: PanelDesign, entry: RankerEntry, panel: Panel, indices: Sequence[int]
) -> dict[int, ActionValues]:
    """A ranker that learns is fitted anew for each game, on the others."""
    shown = {at: public(panel.positions[at]) for at in panel.shuffled(indices)}
    if not await learns(engine, entry):
        ranker = await _fixed(engine, entry, design["ties"])
        return {at: await ranker(position) for at, position in shown.items()}
    fit = await _learner(engine, design, entry, panel)
    rankings: dict[int, ActionValues] = {}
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


async def learns(engine: Engine, entry: RankerEntry) -> bool:
    if entry["kind"] != "player":
        return entry["kind"] == "actor"
    player = await engine.player(entry["name"])
    return _can_fit(player.own_code())


async def _fixed(engine: Engine, entry: RankerEntry, ties: Ties) -> Ranker:
    hooks = panel_hooks(engine.game.entry["id"])
    if entry["kind"] == "diagnostic":
        player = _diagnostic(engine, entry, hooks)
    else:
        player = await engine.player(entry["name"])

    code = player.own_code()

    async def ranker(position: Public) -> ActionValues:
        if code:
            return _ask(entry["name"], _instance(player, code), position, ties)
        given, *halves = await _valuation(player, position)
        ranking = ranking_of(position, given, ties)
        if halves:
            ranking["halves"] = [ranking_of(position, half, ties)["played"] for half in halves]
        return ranking

    return ranker


def _diagnostic(engine: Engine, entry: RankerEntry, hooks: PanelHooks) -> Player:
    seat: PlayerEntry = {
        "name": entry["name"],
        "kind": "script",
        "mode": "greedy",
        "script": entry["script"],
    }
    script = find_script(hooks.diagnostics, entry["script"])
    return open_script(seat, engine.game, script, engine.resources)


async def _valuation(player: Player, position: Public) -> Sequence[Sequence[float]]:
    count, key = len(position.legal), hash_position(position.observation)
    if player.style.kind == choice.UNIFORM:
        return [[draw(key, 0, action) for action in range(count)]]
    state = player.new_state()
    question = Question(state, array("f", position.observation), bytes(position.legal), key, 0)
    (outputs,) = await player.think([question])
    valuation = player.valuation(state)
    player.close(state)
    if valuation:
        return valuation
    if player.style.kind in (choice.COMPONENTS, choice.PACKED):
        return [_only(player.answer(outputs, question), count)]
    by_action = dict(zip(player.action_map or range(count), outputs, strict=True))
    return [[by_action.get(action, math.nan) for action in range(count)]]


def _only(picked: object, count: int) -> list[float]:
    """Values for a ranker that names one action: all the others tie."""
    return [
        float(action == picked) if picked in range(count) else math.nan for action in range(count)
    ]


async def _learner(
    engine: Engine, design: PanelDesign, entry: RankerEntry, panel: Panel
) -> Callable[[Any], Callable[[Public], ActionValues]]:
    name, ties = entry["name"], design["ties"]
    if entry["kind"] == "actor":
        features = panel_hooks(engine.game.entry["id"]).features
        assert features is not None
        usual = await _fixed(
            engine, {"name": design["recipe"]["continuation"], "kind": "player"}, ties
        )
        baseline = {shown: await usual(shown) for shown in map(public, panel.positions)}
        return ConservativeActor(entry["futures"], features, baseline.__getitem__, ties).fit
    player = await engine.player(name)

    def fit(examples: Any) -> Callable[[Public], ActionValues]:
        model = _instance(player, player.own_code())
        _call(name, model.fit, examples)
        return lambda position: _ask(name, model, position, ties)

    return fit


def _can_fit(code: Any) -> bool:
    return inspect.isclass(code) and hasattr(code, "fit")


def _instance(player: Player, code: Any) -> Any:
    given = partial(code, **player.entry.get("parameters", {}))
    return _call(player.entry["name"], given) if inspect.isclass(code) else given


def _ask(name: str, code: Any, position: Public, ties: Ties) -> ActionValues:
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
    except (Exception, SystemExit) as error:
        raise InputError(
            f"The ranker {name} raised {type(error).__name__}: {error}. Mend it and run again."
        ) from error
