"""The referee's rules again, over arrays of matches, for Numba to compile with a game's rules.

`compiler.load_kernels` replaces the placeholders below. Property tests hold this to the referee.
"""

from math import log
from typing import Any

from matchproof.games.draws import OPENING_STREAM, SEAT_STREAM, draw_from, stream_key
from matchproof.players.choice import ERROR, IDLE, LOGITS, UNIFORM, Style, choose

__all__ = ["advance", "choose_rows", "follow", "start"]
MAKES_NO_ARRAYS = True

Array = Any
# Columns of `layout`, which has a row for each seat. The rest are the sizes of its components.
WIDTH, FLAGS, COMPONENTS, SIZES = range(4)
PLAYING, BY_RULES, BY_CAP, BY_FORFEIT, BROKEN = range(5)

reset: Any = None
decides: Any = None
observe: Any = None
step: Any = None


def legal(state: Array, seat: int, action: int) -> bool:
    return True


def key_move(state: Array, seat: int) -> int:
    return IDLE


def start(states: Array, seeds: Array, setups: Array, keys: Array) -> None:
    for match in range(len(states)):
        reset(states[match], seeds[match], setups[match])
        for seat in range(keys.shape[1]):
            keys[match, seat] = stream_key(seeds[match], SEAT_STREAM + seat)


def advance(
    clock: int,
    cap: int,
    opening: int,
    layout: Array,
    live: Array,
    delays: Array,
    states: Array,
    seeds: Array,
    seated: Array,
    committed: Array,
    actions: Array,
    decisions: Array,
    logs: Array,
    steps: Array,
    endings: Array,
    asked: Array,
    ends: Array,
    observations: Array,
    masks: Array,
    owners: Array,
    shares: Array,
) -> int:
    """Play the pending actions, then add a row for each seat that is asked, at its player's `ends`.

    A match begins when the clock reaches its delay. Returns how many are left, first in `live`.
    """
    seats = seated.shape[1]
    kept = 0
    for at in range(len(live)):
        match = live[at]
        state, pending, taken = states[match], actions[match], clock - delays[match]
        if taken < 0:
            live[kept] = match
            kept += 1
            continue
        if taken > 0:
            least = 0
            for seat in range(seats):
                least = min(least, pending[seat])
            if least < IDLE:
                endings[match] = BY_FORFEIT
                steps[match] = taken - 1
                continue
            for seat in range(seats):
                if pending[seat] != IDLE:
                    logs[decisions[match, seat], match, seat] = pending[seat]
                    decisions[match, seat] += 1
            step(state, pending, seeds[match])
        ending = _ending(state, seats, taken, cap)
        if ending != PLAYING:
            endings[match] = ending
            steps[match] = taken
            continue
        live[kept] = match
        kept += 1
        for seat in range(seats):
            pending[seat] = IDLE
            if not decides(state, seat):
                continue
            player = seated[match, seat]
            row = ends[player]
            mask = masks[row][: layout[seat, FLAGS]]
            _fill_mask(state, seat, mask)
            if taken < opening:
                made = decisions[match, seat]
                pending[seat] = _open(seeds[match], seat, made, layout, mask, shares)
            elif committed[player]:
                pending[seat] = key_move(state, seat)
            if pending[seat] == IDLE:
                observe(state, seat, observations[row][: layout[seat, WIDTH]])
                owners[row] = match * seats + seat
                ends[player] = row + 1
                asked[match, seat] += 1
    return kept


def choose_rows(
    styles: Array,
    layout: Array,
    starts: Array,
    ends: Array,
    outputs: Array,
    masks: Array,
    owners: Array,
    keys: Array,
    decisions: Array,
    lanes: Array,
    ring: int,
    stamps: Array,
    bars: Array,
    actions: Array,
    shares: Array,
) -> None:
    """Arrays from `keys` on are flat, indexed by owner or by its lane: a seed and a seat.

    Here `layout` has a row for each player.
    """
    for player in range(len(styles)):
        count, flags = layout[player, COMPONENTS], layout[player, FLAGS]
        sizes = layout[player][SIZES : SIZES + count]
        kind, buttons, greedy = styles[player, 0], styles[player, 1], styles[player, 2]
        temperature, epsilon = styles[player, 3], styles[player, 4]
        style = Style(int(kind), buttons > 0, greedy > 0, temperature, epsilon)
        if not style.buttons or style.kind != LOGITS or epsilon > 0:
            for row in range(starts[player], ends[player]):
                owner, mask = owners[row], masks[row][:flags]
                actions[owner] = choose(
                    style, sizes, outputs[row], mask, keys[owner], decisions[owner], shares
                )
            continue
        # A button is down when its logit clears the logit of the draw. Matches of one seed share
        # their draws, so that bar is worked out once per lane and step. Staggered matches need a
        # ring of the latest bars, whose size is a power of two.
        scale = 0.0 if style.greedy else temperature
        for row in range(starts[player], ends[player]):
            owner = owners[row]
            decision = decisions[owner]
            lane = lanes[owner] * ring + (decision & (ring - 1))
            if stamps[lane] != decision and not style.greedy:
                stamps[lane] = decision
                for button in range(count):
                    luck = draw_from(keys[owner], decision * count + button)
                    bars[lane, button] = log(luck / (1.0 - luck))
            action, broken = 0, False
            for button in range(count):
                logit = outputs[row, button]
                action |= int(logit > scale * bars[lane, button]) << button
                broken |= logit != logit
            actions[owner] = ERROR if broken else action


def follow(
    cap: int,
    opening: int,
    layout: Array,
    state: Array,
    seed: int,
    setups: Array,
    committed: Array,
    logs: Array,
    lengths: Array,
    watch: bool,
    observations: Array,
    masks: Array,
    asked: Array,
    counts: Array,
    actions: Array,
    done: Array,
    shares: Array,
) -> tuple[int, int]:
    """Replay one match's logs, keeping what each seat was asked. Returns the ending and steps."""
    seats = len(lengths)
    left = taken = 0
    for seat in range(seats):
        left += lengths[seat]
    reset(state, seed, setups)
    while True:
        ending = _ending(state, seats, taken, cap)
        if ending != PLAYING:
            return (ending if left == 0 else BROKEN), taken
        spent = left == 0
        for seat in range(seats):
            actions[seat] = IDLE
            if not decides(state, seat):
                continue
            mask = masks[seat, counts[seat]][: layout[seat, FLAGS]]
            _fill_mask(state, seat, mask)
            forced = IDLE
            if taken < opening:
                forced = _open(seed, seat, done[seat], layout, mask, shares)
            elif committed[seat]:
                forced = key_move(state, seat)
            if watch and forced == IDLE:
                observe(state, seat, observations[seat, counts[seat]][: layout[seat, WIDTH]])
                asked[seat, counts[seat]] = done[seat]
                counts[seat] += 1
            if spent:
                continue
            if done[seat] == lengths[seat]:
                return BROKEN, taken
            action = logs[seat, done[seat]]
            choices = len(mask) if len(mask) > 0 else 1 << layout[seat, COMPONENTS]
            if action >= choices or (len(mask) > 0 and not mask[action]):
                return BROKEN, taken
            if forced != IDLE and forced != action:
                return BROKEN, taken
            actions[seat] = action
            done[seat] += 1
            left -= 1
        if spent:
            return BY_FORFEIT, taken
        step(state, actions, seed)
        taken += 1


def _ending(state: Array, seats: int, taken: int, cap: int) -> int:
    for seat in range(seats):
        if decides(state, seat):
            return BY_CAP if taken >= cap else PLAYING
    return BY_RULES


def _fill_mask(state: Array, seat: int, mask: Array) -> None:
    stuck = len(mask) > 0
    for action in range(len(mask)):
        mask[action] = legal(state, seat, action)
        stuck &= mask[action] == 0
    if stuck:
        raise ValueError("a seat must decide with no legal action")


def _open(seed: int, seat: int, decision: int, layout: Array, mask: Array, shares: Array) -> int:
    sizes = layout[seat][SIZES : SIZES + layout[seat, COMPONENTS]]
    style = Style(UNIFORM, len(mask) == 0, False, 1.0, 0.0)
    key = stream_key(seed, OPENING_STREAM + seat)
    return choose(style, sizes, shares, mask, key, decision, shares)
