"""An outside game: what it is, whether it can be played fairly, and how a match starts."""

import math
import random
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path
from typing import Any

from matchproof.bounds import MAX_STEPS
from matchproof.errors import InputError
from matchproof.games.adapters.board import AdaptedBoard
from matchproof.games.adapters.bodies import has_bodies
from matchproof.games.adapters.codecs import SeatCodec
from matchproof.games.adapters.drivers import find_driver
from matchproof.games.adapters.generators import GlobalGenerators
from matchproof.games.adapters.guides import read_docs
from matchproof.games.adapters.makers import Maker, cannot_make, find_maker, with_wrappers
from matchproof.games.adapters.outcomes import CHOICES, OutcomeRule, find_rule
from matchproof.games.adapters.physics import mujoco_release, seconds_a_step
from matchproof.games.adapters.wrappers import (
    atari_frames_a_step,
    atari_step_limit,
    find_method,
    has_hook,
    is_from,
    review_wrappers,
    step_limit,
)
from matchproof.games.contract import GameEntry, Setup, Spaces, Wrapper
from matchproof.games.guide import HowToPlay
from matchproof.games.scripts import Script
from matchproof.games.seats import describe_spaces, is_duel, own_seats, require_seats
from matchproof.games.spaces import Action, ActionSpace, pack
from matchproof.games.user_code import is_unknown_python

DEFAULT_CAP = 10_000
# Each agent has its own reward in these, but they are benchmarks of cooperation.
_COOPERATIVE = ("lbforaging", "rware")
_HOOKS = ("key_move", "metrics")
# A slower frame rate is a pace for watching turns, not a clock to play against.
_LEAST_RATE = 10
_ATARI_RATE = 60
_TRIAL_MATCHES, _TRIAL_STEPS = 8, 250


class AdaptedGame:
    scripts: Sequence[Script] = ()

    def __init__(
        self,
        game_id: str,
        make: Maker,
        env: Any,
        rule: OutcomeRule,
        wrappers: Sequence[Wrapper] = (),
    ) -> None:
        self.make, self.rule = make, rule
        self._is_unknown = is_unknown_python(game_id, rule.name, wrappers)
        self.driver = find_driver(game_id, env)
        self.altered_score = review_wrappers(game_id, env)
        """How a wrapper changes the game's own score, if one does."""
        self.stakes = "shared" if is_from(env, *_COOPERATIVE) else None
        """Where it is known whether the seats play together, whatever random play suggests."""
        driver = self.driver(env)
        require_seats(game_id, len(driver.agents))
        self.asks_mask = find_method(env, "action_masks") is not None
        given = [driver.spaces(seat) for seat in range(len(driver.agents))]
        self.codecs = [SeatCodec(game_id, *pair, self.asks_mask) for pair in given]
        for codec in self.codecs:
            if names := _action_names(env, codec.actions):
                codec.actions["names"] = names
        seats: list[Spaces] = [
            {"observation": codec.observations.parts, "actions": codec.actions}
            for codec in self.codecs
        ]
        metadata = getattr(env, "metadata", None) or {}
        self.render_modes: list[str] = list(metadata.get("render_modes") or ())
        self.perfect_information: bool | None = metadata.get("perfect_information")
        self.draws_itself = has_hook(env, "scene", ())
        self.has_bodies = not self.draws_itself and has_bodies(env)
        """Whether it is a robot, which pages draw in 3D from its poses."""
        self.mujoco = mujoco_release(env)
        self.hooks = {name for name in _HOOKS if has_hook(env, name, driver.naming(0))}
        self.entry: GameEntry = {
            "id": game_id,
            "title": _title(env, metadata),
            "outcome": rule.name,
            "seats": [str(agent) for agent in driver.agents],
            **describe_spaces(seats, unlike=any(pair != given[0] for pair in given)),
            "cap": min(_cap(env, len(driver.agents)), MAX_STEPS),
            "opening": 0,
        }
        if sources := {**make.sources, **rule.sources}:
            self.entry["sources"] = sources
        if make.arguments:
            self.entry["arguments"] = dict(make.arguments)
        if wrappers:
            self.entry["wrappers"] = list(wrappers)
        if skip := atari_frames_a_step(env):
            self.entry["rate"] = _ATARI_RATE / skip
        elif not driver.takes_turns and (metadata.get("render_fps") or 0) >= _LEAST_RATE:
            self.entry["rate"] = float(metadata["render_fps"])
        elif self.has_bodies and not driver.takes_turns:
            self.entry["rate"] = round(1 / seconds_a_step(env), 3)

    @property
    def codec(self) -> SeatCodec:
        """Of the seat that the game is seen from."""
        return self.codecs[own_seats(self.entry)[0]]

    def guide(self) -> HowToPlay:
        with closing(self.make()) as env:
            return read_docs(self.entry, env)

    def corpus(self) -> Sequence[Setup]:
        return ()

    def setups_objection(self, corpus: Sequence[Setup]) -> str | None:
        for setup in corpus:
            if "options" not in setup or "values" in setup:
                return (
                    f'The setup "{setup["name"]}" needs options and no values: {self.entry["id"]} '
                    "receives a setup as the options of its reset."
                )
        return None

    def start(self, seed: int, setups: Sequence[Setup]) -> AdaptedBoard:
        return AdaptedBoard(self, seed, setups)

    def generators(self, seed: int) -> GlobalGenerators | None:
        """None for a game that is known to draw from no global generator."""
        return GlobalGenerators(seed) if self._is_unknown else None


def load_adapted(
    game_id: str,
    root: Path,
    arguments: dict[str, Any],
    outcome: str | None,
    wrappers: Sequence[Wrapper] = (),
) -> AdaptedGame:
    """Without an `outcome`, the return counts, provided that it looks like a result."""
    # A file may draw a table or a map as it is imported.
    with GlobalGenerators(0):
        make, rule = find_maker(game_id, root, arguments), find_rule(outcome or "return", root)
        make = with_wrappers(game_id, root, make, wrappers)
    try:
        with GlobalGenerators(1):
            env = make()
        game = AdaptedGame(game_id, make, env, rule, wrappers)
        env.close()
    except InputError:
        raise
    except (Exception, SystemExit) as error:
        raise cannot_make(game_id, error) from error
    if outcome is None and (returns := unbalanced_returns(game)):
        raise InputError(
            f"In {game_id}, the seats' rewards do not cancel out (random play gave {returns[0]:g} "
            f"and {returns[1]:g}), so more reward may not mean a win. Say what decides a match: "
            f"set outcome in study.toml (or give init --outcome) to {CHOICES}."
        )
    return game


def unbalanced_returns(game: AdaptedGame) -> list[float] | None:
    """Two like seats' returns from random play, if they neither cancel nor are always shared."""
    if not is_duel(game.entry) or game.stakes:
        return None
    unbalanced, shared = None, True
    for seed in range(_TRIAL_MATCHES):
        try:
            returns = _random_returns(game, seed)
        except (Exception, SystemExit):
            # A game that needs its setups cannot start here. Other faults show in the next check.
            return None
        if not math.isclose(returns[0], -returns[1], rel_tol=1e-6, abs_tol=1e-6):
            unbalanced = returns
        shared &= returns[0] == returns[1]
        if unbalanced and not shared:
            return unbalanced
    return None


def _random_returns(game: AdaptedGame, seed: int) -> list[float]:
    space = game.entry["actions"]
    with closing(game.start(seed, ())) as board:
        while (deciding := board.deciding()) and len(board.history) < _TRIAL_STEPS:
            luck = 2 * (seed * _TRIAL_STEPS + len(board.history))
            moves = {seat: any_action(space, board.legal(seat), luck + seat) for seat in deciding}
            board.step([moves.get(seat, -1) for seat in range(2)])
        return board.points()


def any_action(space: ActionSpace, legal: bytes, luck: int) -> Action:
    """For trying a game out. No recorded match draws from here."""
    chance = random.Random(luck)
    if space["kind"] == "box":
        bounds = zip(space["low"], space["high"], strict=True)
        return tuple(min(max(chance.gauss(), low), high) for low, high in bounds)
    flags = iter(legal or b"\1" * sum(space["sizes"]))
    allowed = ([choice for choice in range(size) if next(flags)] for size in space["sizes"])
    return pack(space, [chance.choice(choices) for choices in allowed])


def _action_names(env: Any, actions: ActionSpace) -> list[str] | None:
    meanings = find_method(env, "get_action_meanings")
    names = [str(name) for name in meanings()] if meanings else []
    named = [2] * len(names) if actions["kind"] == "buttons" else [len(names)]
    return names if actions["kind"] != "box" and actions["sizes"] == named else None


def _title(env: Any, metadata: Any) -> str:
    spec = getattr(env.unwrapped, "spec", None)
    return str(getattr(spec, "id", None) or metadata.get("name") or type(env.unwrapped).__name__)


def _cap(env: Any, seats: int) -> int:
    cycles = getattr(env.unwrapped, "max_cycles", None) or 0
    return step_limit(env) or atari_step_limit(env) or max(DEFAULT_CAP, seats * int(cycles))
