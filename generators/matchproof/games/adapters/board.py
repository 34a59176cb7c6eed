"""One match of an outside game, in an environment made for it alone."""

from array import array
from collections.abc import Hashable, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from copy import copy, deepcopy
from typing import TYPE_CHECKING, Any

import numpy as np

from matchproof.errors import InputError
from matchproof.games import spaces
from matchproof.games.adapters.adaptation import Adaptation
from matchproof.games.adapters.bodies import robot_scene
from matchproof.games.adapters.codecs import MASK, mask_flags
from matchproof.games.adapters.copies import reseeded_copy
from matchproof.games.adapters.drivers import Driver, number
from matchproof.games.adapters.marks import mark
from matchproof.games.adapters.outcomes import look_up
from matchproof.games.adapters.physics import Push, plan_push, pushed
from matchproof.games.adapters.wrappers import find_method
from matchproof.games.contract import MARK_EVERY, Setup
from matchproof.games.scene import Scene
from matchproof.games.spaces import Action

if TYPE_CHECKING:
    from matchproof.games.adapters.scenes import Painter


class AdaptedBoard:
    def __init__(self, game: Adaptation, seed: int, setups: Sequence[Setup]) -> None:
        self.game = game
        self.history: list[Sequence[Action]] = []
        self._seed, self.setups = int(seed), setups
        self._driver = self.begin()
        self._codecs = game.codecs
        self._ask_mask = find_method(self._driver.env, "action_masks") if game.asks_mask else None
        self._key, self._cap = game.rule.key, game.entry["cap"]
        self._marked = any(codec.observations.fractional for codec in self._codecs)
        self._noted: dict[int, float] = {}
        self._painter: Painter | None = None
        self._pushes: Sequence[Push] = ()
        self._note()
        self._marks = bytearray(self._mark())

    def begin(self, render_mode: str | None = None) -> Driver:
        """A new environment at the start of this match. None is ever reused, since state can
        survive a reset."""
        generators = self.game.generators(self._seed)
        with generators or nullcontext():
            driver = self.game.driver(self.game.make(render_mode))
        driver.generators = generators
        driver.start(self._seed, [deepcopy(setup.get("options", {})) for setup in self.setups])
        return driver

    def _side_generators(self) -> AbstractContextManager[None]:
        """For code that only looks at the match, and so must not use up any of its chance."""
        return self.game.generators(self._seed + (len(self.history) + 1 << 44)) or nullcontext()

    def copy(self, chance: int) -> "AdaptedBoard":
        twin = copy(self)
        generators = self.game.generators(chance)
        with generators or nullcontext():
            twin._driver, twin._painter = reseeded_copy(self._driver, chance), None
        twin._driver.generators = generators
        twin.history, twin._noted = list(self.history), dict(self._noted)
        twin._marks, twin._pushes = bytearray(self._marks), ()
        twin._ask_mask = self._ask_mask and find_method(twin._driver.env, "action_masks")
        return twin

    def position(self) -> Hashable:
        return tuple(
            (seat, array("f", self.observe(seat)).tobytes(), self.legal(seat))
            for seat in self.deciding()
        )

    def deciding(self) -> Sequence[int]:
        driver = self._driver
        if driver.truncated and len(driver.agents) == 1 and len(self.history) == self._cap:
            # The game's own limit is the cap, and the record should say so.
            return (0,)
        return driver.deciding

    def observe(self, seat: int) -> Sequence[float]:
        return self._codecs[seat].observations.flatten(self._driver.observation(seat))

    def as_given(self, seat: int) -> Any:
        return self._driver.observation(seat)

    def count_from_zero(self, seat: int, components: list[float]) -> list[float]:
        start = np.ravel(getattr(self._codecs[seat].action_space, "start", 0))
        counted: list[float] = np.subtract(components, start).tolist()
        return counted

    def legal(self, seat: int) -> bytes:
        codec = self._codecs[seat]
        if not codec.all_legal:
            return b""
        if self._ask_mask:
            mask = self._ask_mask()
        elif codec.observations.holds_mask:
            mask = self._driver.observation(seat)[MASK]
        elif (mask := self._driver.infos[seat].get(MASK)) is None:
            return codec.all_legal
        return mask_flags(mask, self._driver.agents[seat], len(codec.all_legal))

    def step(self, actions: Sequence[Action]) -> None:
        self.history.append(tuple(actions))
        if self._pushes:
            with pushed(self._driver.env, self._pushes, len(self.history) - 1):
                self._driver.step(actions, self._codecs)
        else:
            self._driver.step(actions, self._codecs)
        if self._key:
            self._note()
        if self._marked and not len(self.history) % MARK_EVERY:
            self._marks += self._mark()

    def push(self, body: int, force: Sequence[float], step: int) -> Push:
        """Push a robot after `step` steps, or next if they have been played. For live play only:
        no log holds a push."""
        push = plan_push(self._driver.env, body, force, max(step, len(self.history)))
        self._pushes = [*self._pushes, push]
        return push

    def marks(self) -> bytes:
        return bytes(self._marks + self._mark() if len(self.history) % MARK_EVERY else self._marks)

    def _mark(self) -> bytes:
        if not self._marked:
            return b""
        driver = self._driver
        # A game need not say what a finished seat observes, but Gymnasium's do.
        seats = driver.deciding if len(driver.agents) > 1 else (0,)
        return mark([self.observe(seat) for seat in seats], driver.returns)

    def _note(self) -> None:
        for seat, info in enumerate(self._driver.infos):
            if self._key and (value := look_up(info, self._key)) is not None:
                self._noted[seat] = number(value)

    def points(self) -> list[float]:
        driver, function = self._driver, self.game.rule.function
        seats = range(len(driver.agents))
        if function:
            env = driver.env.unwrapped
            with self._side_generators():
                given = [function(env, at, driver.returns[at], driver.infos[at]) for at in seats]
            return [*map(number, given)]
        if not self._key:
            return list(driver.returns)
        if not self._noted and not self.deciding():
            keys = (
                ", ".join(sorted({str(key) for info in driver.infos for key in info})) or "nothing"
            )
            raise InputError(
                f'{self.game.entry["id"]} ended a match with no "{self._key}" in its info, which '
                f"held {keys}. Name another key in the outcome rule."
            )
        return [self._noted.get(seat, 0.0) for seat in seats]

    def truncated(self) -> bool:
        return self._driver.truncated

    def metrics(self, seat: int) -> Mapping[str, float]:
        own = self._ask("metrics", seat) or {}
        found = {str(name): number(value) for name, value in own.items()}
        if self.game.rule.name != "return":
            found.setdefault("return", self._driver.returns[seat])
        return found

    def key_move(self, seat: int) -> int:
        move, space = self._ask("key_move", seat), self._codecs[seat].actions
        if move is None or space["kind"] == "box":
            return -1
        start = getattr(self._codecs[seat].action_space, "start", 0)
        action = spaces.pack(space, np.ravel(np.subtract(move, start)).tolist())
        return action if isinstance(action, int) and self._allows(seat, action) else -1

    def _allows(self, seat: int, action: int) -> bool:
        return spaces.allows(self._codecs[seat].actions, self.legal(seat), action)

    def _ask(self, hook: str, seat: int) -> Any:
        if hook not in self.game.hooks:
            return None
        with self._side_generators():
            return find_method(self._driver.env, hook)(*self._driver.naming(seat))

    def scene(self) -> Scene:
        if self.game.has_bodies:
            return robot_scene(self._driver.env, len(self.history))
        # Only now, since a browser would compile it before every robot's first frame.
        from matchproof.games.adapters.scenes import Painter

        self._painter = self._painter or Painter(self)
        with self._side_generators():
            return self._painter.scene()

    def frame(self) -> Any:
        """What this match's own environment renders. Only the process that draws may ask."""
        with self._side_generators():
            return self._driver.env.render()

    def name_action(self, seat: int, action: Action) -> str:
        space = self._codecs[seat].actions
        name = spaces.name_action(space, action)
        return f"action {name}" if space["kind"] == "discrete" and "names" not in space else name

    def narrate(self, actions: Sequence[Action]) -> list[str]:
        """Only moves made in turn are few enough to tell."""
        names, driver = self.game.entry["seats"], self._driver
        movers = driver.deciding if driver.takes_turns else ()
        told = [f"{names[seat]} plays {self.name_action(seat, actions[seat])}." for seat in movers]
        self.step(actions)
        return told

    def close(self) -> None:
        self._driver.env.close()
        if self._painter:
            self._painter.close()
