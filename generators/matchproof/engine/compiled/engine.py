"""The engine for games from a rules file: the referee's results, by compiled code."""

import contextlib
import re
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from random import Random
from typing import Any

import numpy as np
from numba.core.errors import NumbaError

from matchproof.engine.compiled import kernels
from matchproof.engine.compiled.batch import (
    ENDINGS,
    Batch,
    read_state,
    room_for_shares,
    seat_layout,
)
from matchproof.engine.compiled.compiler import load_kernels
from matchproof.engine.compiled.futures import FuturesBatch
from matchproof.engine.compiled.staggered import StaggeredBatch
from matchproof.engine.match import Outcome, Slot, log_code
from matchproof.engine.play import Engine
from matchproof.errors import InputError
from matchproof.games.rules_file import RulesGame, setup_values
from matchproof.games.seats import action_spaces
from matchproof.players.player import Player, Seen

_COMPILED_HOOKS = ("reset", "decides", "observe", "step", "legal", "key_move")
# Past this many numbers in one match's observations, the referee follows it in stretches.
_FOLLOW_NUMBERS = 1 << 24
# What compiled rules can raise. The referee then finds the matches that it concerns.
_RULES_ERRORS = (ArithmeticError, ValueError, LookupError, AssertionError)


class CompiledEngine(Engine):
    game: RulesGame
    compiled = True

    @cached_property
    def kernels(self) -> Any:
        rules = vars(self.game.rules)
        return load_kernels(
            kernels, {hook: rules[hook] for hook in _COMPILED_HOOKS if hook in rules}
        )

    @cached_property
    def _layout(self) -> Any:
        return seat_layout(self.game)

    @cached_property
    def _shares(self) -> Any:
        return room_for_shares(self._layout)

    def play_futures(
        self, player: Player, root: list[Any], futures: Sequence[tuple[int, int]], horizon: int
    ) -> list[tuple[Outcome, list[Any]]] | None:
        if not player.batchable:
            return None
        return FuturesBatch(self.game, self.kernels, player, root, futures, horizon).endings()

    async def play(self, slots: Sequence[Slot]) -> list[Outcome]:
        names = dict.fromkeys(name for slot in slots for name in slot.seats)
        players = {name: await self.player(name) for name in names}
        fast = {name: player for name, player in players.items() if player.batchable}
        batched = [slot for slot in slots if all(name in fast for name in slot.seats)]
        played: dict[Slot, Outcome] = {}
        if batched:
            setups = [setup_values(self.setups(slot)) for slot in batched]
            try:
                outcomes = Batch(self.game, self.kernels, [*fast.values()], batched, setups).play()
                played.update(zip(batched, outcomes, strict=True))
            except NumbaError as error:
                raise self._uncompilable(error) from None
            except _RULES_ERRORS:
                pass
        rest = [slot for slot in slots if slot not in played]
        try:
            played.update(zip(rest, await super().play(rest), strict=True))
        except NumbaError as error:
            # A search compiles the rules for itself.
            raise self._uncompilable(error) from None
        return [played[slot] for slot in slots]

    async def play_staggered(
        self, slots: Sequence[Slot], decisions: Mapping[str, int], chance: Random
    ) -> list[tuple[Outcome, list[int]]] | None:
        players = [await self.player(name) for name in decisions]
        setups = [setup_values(self.setups(slot)) for slot in slots]
        generator = np.random.default_rng(chance.getrandbits(64))
        with contextlib.suppress(NumbaError, *_RULES_ERRORS):
            batch = StaggeredBatch(
                self.game, self.kernels, players, slots, setups, decisions, generator
            )
            return list(zip(batch.play(), batch.asked.tolist(), strict=True))
        return None

    def follow(self, slot: Slot, logs: Sequence[bytes], watch: bool) -> Iterator[Seen | Outcome]:
        entry, rules, seats = self.game.entry, self.game.rules, len(logs)
        layout, (widths, flags) = self._layout, self._layout[:, :2].T.tolist()
        codes = [*map(log_code, action_spaces(entry))]
        actions = [np.frombuffer(log, code) for log, code in zip(logs, codes, strict=True)]
        lengths = np.array([len(log) for log in actions], np.int64)
        rows = int(lengths.max()) + 1
        if watch and rows * max(widths) * max(2, seats) // 2 > _FOLLOW_NUMBERS:
            yield from super().follow(slot, logs, watch)
            return
        padded = np.zeros((seats, rows), np.result_type(*actions))
        for seat, log in enumerate(actions):
            padded[seat, : len(log)] = log
        kept = rows if watch else 1
        state = np.zeros(rules.STATE_SIZE, self.game.state_type)
        observations = np.zeros((seats, kept, max(widths)), np.float32)
        masks = np.zeros((seats, kept, max(flags)), np.uint8)
        asked, counts = np.zeros((seats, kept), np.int32), np.zeros(seats, np.int64)
        try:
            ending, steps = self.kernels.follow(
                entry["cap"],
                entry["opening"],
                layout,
                state,
                slot.seed,
                np.array(setup_values(self.setups(slot)), np.int64),
                np.array([self.entries[name].get("commit", False) for name in slot.seats]),
                padded,
                lengths,
                watch,
                observations,
                masks,
                asked,
                counts,
                *np.zeros((2, seats), np.int64),
                self._shares,
            )
        except NumbaError as error:
            raise self._uncompilable(error) from None
        if ending == kernels.BROKEN:
            # The referee says why.
            yield from super().follow(slot, logs, watch)
            return
        for seat, count in enumerate(counts.tolist()):
            if count:
                seen = observations[seat, :count, : widths[seat]].ravel()
                legal = masks[seat, :count, : flags[seat]].ravel()
                yield Seen(seat, seen.data, legal.data, asked[seat, :count])  # type: ignore[arg-type]
        points, metrics = read_state(self.game, state)
        yield Outcome(ENDINGS[ending], points, steps, list(logs), [], metrics)

    def _uncompilable(self, error: Exception) -> InputError:
        text = re.sub(r"\x1b\[[\d;]*m", "", str(error))
        # Numba nests its complaints. The innermost comes just before the first place that it names.
        place = re.search(r'File "[^"]*?([^"/\\]+)", (line \d+)', text)
        before = text[: place.start()] if place else text
        cause = " ".join(re.split(r"\(step: [^)]*\)|specific error:", before)[-1].split())
        where = f" ({place[1]}, {place[2]})" if place else ""
        return InputError(
            f"Numba cannot compile {self.game.entry['id']}{where}: {cause[:300]}\n"
            "Rules use numbers, tuples of constants, the flat state and functions of the same file."
        )
