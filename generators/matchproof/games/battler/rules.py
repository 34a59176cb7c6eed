"""A battle between two teams of three, in which both seats choose at once.

All arithmetic on the state is in whole numbers; factors are in percent.
"""

from collections.abc import Sequence
from typing import Any, cast

from matchproof.games.draws import draw
from matchproof.games.scene import Scene, Shape

TITLE = "Team battler"
GUIDE = """
Knock out the other team's three creatures, or have more standing after 40 turns.
Both sides choose at once: an attack, a support move or a switch.
Switches come first. Then the faster creature acts.
Damage depends on types. The cover attack has a second type, but is a little weaker.
Once a battle you may add the surge, which strengthens that creature until it leaves the field.
Support moves can change the weather, or who acts first, for eight turns.
"""
VERSION = 1
SEATS = ("left", "right")
ACTIONS = (
    "main attack",
    "cover attack",
    "main attack with surge",
    "cover attack with surge",
    "support move",
    "switch to next",
    "switch to last",
)
MAIN, COVER, SURGE_MAIN, SURGE_COVER, SUPPORT, SWITCH_NEXT, SWITCH_LAST = range(7)

TEAM = 3
TURN_LIMIT = 40
# Sending in a replacement takes a step, but no turn.
CAP = TURN_LIMIT + 2 * TEAM
DURATION = 8
BASE_DAMAGE = 300
COVER_FACTOR, SURGE_FACTOR, FIRST_STRIKE_FACTOR, MEND_SHARE = 85, 130, 125, 45

TYPES = ("ember", "brine", "moss", "spark", "stone", "gale")
EMBER, BRINE = 0, 1
# A row for each type of attack, a column for each type of target.
CHART = (
    (70, 70, 150, 100, 100, 150),
    (150, 70, 0, 100, 150, 100),
    (70, 150, 70, 100, 150, 70),
    (100, 150, 100, 70, 0, 150),
    (150, 100, 100, 150, 70, 0),
    (100, 100, 150, 150, 70, 70),
)
SUPPORTS = ("sun", "rain", "reversal", "tailwind", "mend")
SUN, RAIN, REVERSAL, TAILWIND, MEND, SPENT = range(6)

SWIFT, STEADY, HEAVY = range(3)
# The health, power and speed of each build, at level 100.
BUILDS = ((880, 96, 120), (1000, 100, 80), (1100, 108, 40))
SPECIES = (
    ("Flickit", "Kilnhound", "Slagmaw"),
    ("Skimlet", "Reefray", "Hullcrab"),
    ("Burrlet", "Fernbuck", "Bogoak"),
    ("Zipmoth", "Coilcat", "Dynamole"),
    ("Flintail", "Cairnram", "Tormound"),
    ("Wispwing", "Kitecrow", "Cloudox"),
)

STATE_TYPE = int
# A creature. A setup gives the first five values of each of its three.
TYPE, BUILD, COVER_TYPE, MOVE, LEVEL, HEALTH, FULL, POWER, SPEED, CREATURE_SIZE = range(10)
DEALT = 5
# A side: its creatures, then these. The last only counts, for the metrics.
ACTIVE, WIND, SURGE_USED, SURGING, REVERSALS, SIDE_SIZE = range(
    TEAM * CREATURE_SIZE, TEAM * CREATURE_SIZE + 6
)
TURN, SUN_LEFT, RAIN_LEFT, REVERSAL_LEFT, WEATHER_TURNS, STATE_SIZE = range(
    2 * SIDE_SIZE, 2 * SIDE_SIZE + 6
)

# An observation: the field, then six creatures, then nine duels. See `observe`.
SEES_SUN, SEES_RAIN, SEES_REVERSAL, SEES_WIND, SEES_SURGE, SEES_SURGING = range(6)
SEES_FOE_WIND, SEES_FOE_SURGE, SEES_FOE_SURGING, SEES_TURN, SEES_KEY_MOVE = range(6, 11)
SEES_IMMUNE, SEES_CREATURES = 11, 13
SEES_STANDING, SEES_HEALTH, SEES_SPEED, SEES_EMBER, SEES_BRINE, SEES_MOVE = range(6)
CREATURE_SEEN = SEES_MOVE + len(SUPPORTS)
SEES_DUELS = SEES_CREATURES + 2 * TEAM * CREATURE_SEEN
SEES_MAIN, SEES_COVER, SEES_THREAT, SEES_FASTER, DUEL_SEEN = range(5)
OBSERVATION_SIZE = SEES_DUELS + TEAM * TEAM * DUEL_SEEN

TIE_STREAM, ROLL_STREAM = 0, 1


def reset(state: list[int], chance: int, setups: Sequence[int]) -> None:
    for index in range(2 * TEAM):
        at = creature(state, index // TEAM, index % TEAM)
        for value in range(DEALT):
            state[at + value] = setups[index * DEALT + value]
        health, power, pace = BUILDS[state[at + BUILD]]
        level = state[at + LEVEL]
        state[at + HEALTH] = state[at + FULL] = health * level // 100
        state[at + POWER] = power * level // 100
        state[at + SPEED] = pace * level // 100


def creature(state: list[int], seat: int, place: int) -> int:
    """Where a creature starts in the state. Place 0 is on the field; 1 and 2 follow it in turn."""
    side = seat * SIDE_SIZE
    return side + (state[side + ACTIVE] + place) % TEAM * CREATURE_SIZE


def standing(state: list[int], seat: int) -> int:
    count = 0
    for slot in range(TEAM):
        if state[seat * SIDE_SIZE + slot * CREATURE_SIZE + HEALTH] > 0:
            count += 1
    return count


def is_down(state: list[int], seat: int) -> bool:
    return state[creature(state, seat, 0) + HEALTH] == 0


def decides(state: list[int], seat: int) -> bool:
    if state[TURN] >= TURN_LIMIT or standing(state, 0) == 0 or standing(state, 1) == 0:
        return False
    return not is_down(state, 1 - seat)


def legal(state: list[int], seat: int, action: int) -> bool:
    if action >= SWITCH_NEXT:
        return state[creature(state, seat, action - SUPPORT) + HEALTH] > 0
    if is_down(state, seat):
        return False
    if action == SUPPORT:
        return state[creature(state, seat, 0) + MOVE] != SPENT
    return action <= COVER or state[seat * SIDE_SIZE + SURGE_USED] == 0


def points(state: list[int], seat: int) -> float:
    return float(standing(state, seat))


def timer(seat: int, move: int) -> int:
    """Where the state counts down the turns left to a lasting support move."""
    return seat * SIDE_SIZE + WIND if move == TAILWIND else SUN_LEFT + move


def key_move(state: list[int], seat: int) -> int:
    move = state[creature(state, seat, 0) + MOVE]
    if move >= MEND or is_down(state, seat) or state[timer(seat, move)] > 0:
        return -1
    return SUPPORT


def speed(state: list[int], seat: int, runner: int) -> int:
    """Tailwind doubles it, and so does the weather that suits the creature's type."""
    kind = state[runner + TYPE]
    suited = kind <= BRINE and state[SUN_LEFT + kind] > 0
    return state[runner + SPEED] * (2 if state[timer(seat, TAILWIND)] else 1) * (2 if suited else 1)


def lead(state: list[int], seat: int, own: int, foe: int) -> int:
    """Positive if creature `own` of this seat would act before `foe`, negative if after."""
    ahead = speed(state, seat, own) - speed(state, 1 - seat, foe)
    return -ahead if state[REVERSAL_LEFT] else ahead


def attack_type(state: list[int], attacker: int, attack: int) -> int:
    return state[attacker + (COVER_TYPE if attack == COVER else TYPE)]


def effect(state: list[int], attacker: int, attack: int, target: int) -> int:
    return CHART[attack_type(state, attacker, attack)][state[target + TYPE]]


def damage(state: list[int], seat: int, attacker: int, attack: int, target: int) -> int:
    """Before the roll and the bonus for striking first."""
    amount = BASE_DAMAGE * state[attacker + POWER] * effect(state, attacker, attack, target)
    kind = attack_type(state, attacker, attack)
    if kind <= BRINE and state[SUN_LEFT] + state[RAIN_LEFT] > 0:
        amount = amount * (150 if (kind == EMBER) == (state[SUN_LEFT] > 0) else 50) // 100
    if attack == COVER:
        amount = amount * COVER_FACTOR // 100
    if state[seat * SIDE_SIZE + SURGING] and attacker == creature(state, seat, 0):
        amount = amount * SURGE_FACTOR // 100
    return amount // 10_000


def first_to_act(state: list[int], actions: Sequence[int], chance: int) -> int:
    """Switches go before all else; then speed decides, and then a coin."""
    if actions[0] >= SWITCH_NEXT or actions[1] >= SWITCH_NEXT:
        return 0 if actions[0] >= SWITCH_NEXT else 1
    ahead = lead(state, 0, creature(state, 0, 0), creature(state, 1, 0))
    if ahead == 0:
        return int(2 * draw(chance, TIE_STREAM, state[TURN]))
    return 0 if ahead > 0 else 1


def act(state: list[int], seat: int, action: int, first: bool, chance: int) -> None:
    side, own = seat * SIDE_SIZE, creature(state, seat, 0)
    if action >= SWITCH_NEXT:
        state[side + ACTIVE] = (state[side + ACTIVE] + action - SUPPORT) % TEAM
        state[side + SURGING] = 0
    elif action < 0 or is_down(state, seat):
        return
    elif action == SUPPORT:
        support(state, seat, own)
    else:
        if action >= SURGE_MAIN:
            state[side + SURGE_USED] = state[side + SURGING] = 1
        foe = creature(state, 1 - seat, 0)
        amount = damage(state, seat, own, action % 2, foe)
        roll = 90 + int(21 * draw(chance, ROLL_STREAM + seat, state[TURN]))
        amount = amount * roll * (FIRST_STRIKE_FACTOR if first else 100) // 10_000
        state[foe + HEALTH] = max(0, state[foe + HEALTH] - amount)


def support(state: list[int], seat: int, own: int) -> None:
    move = state[own + MOVE]
    if move == MEND:
        mended = state[own + HEALTH] + state[own + FULL] * MEND_SHARE // 100
        state[own + HEALTH] = min(state[own + FULL], mended)
        state[own + MOVE] = SPENT
    elif state[timer(seat, move)] == 0:
        if move <= RAIN:
            state[SUN_LEFT] = state[RAIN_LEFT] = 0
        state[timer(seat, move)] = DURATION
        state[seat * SIDE_SIZE + REVERSALS] += 1 if move == REVERSAL else 0
    elif move == REVERSAL:
        state[REVERSAL_LEFT] = 0


def end_turn(state: list[int]) -> None:
    state[TURN] += 1
    state[WEATHER_TURNS] += 1 if state[SUN_LEFT] + state[RAIN_LEFT] > 0 else 0
    for at in (SUN_LEFT, RAIN_LEFT, REVERSAL_LEFT, WIND, SIDE_SIZE + WIND):
        state[at] = max(0, state[at] - 1)


def step(state: list[int], actions: Sequence[int], chance: int) -> None:
    first = first_to_act(state, actions, chance)
    for order in range(2):
        seat = (first + order) % 2
        act(state, seat, actions[seat], order == 0, chance)
    if actions[0] >= 0 and actions[1] >= 0:
        end_turn(state)


def observe(state: list[int], seat: int, out: list[float]) -> None:
    """The same from either seat: one's own side first, and each team from the field back."""
    for at in range(OBSERVATION_SIZE):
        out[at] = 0.0
    for move in range(TAILWIND):
        out[SEES_SUN + move] = state[SUN_LEFT + move] / DURATION
    out[SEES_TURN] = state[TURN] / TURN_LIMIT
    out[SEES_KEY_MOVE] = 1.0 if key_move(state, seat) >= 0 else 0.0
    for attack in range(2):
        factor = effect(state, creature(state, seat, 0), attack, creature(state, 1 - seat, 0))
        out[SEES_IMMUNE + attack] = 1.0 if factor == 0 else 0.0
    for other in range(2):
        side, at = (seat + other) % 2 * SIDE_SIZE, SEES_FOE_WIND if other else SEES_WIND
        out[at] = state[side + WIND] / DURATION
        out[at + 1] = 1.0 - state[side + SURGE_USED]
        out[at + 2] = float(state[side + SURGING])
        for place in range(TEAM):
            at = SEES_CREATURES + (other * TEAM + place) * CREATURE_SEEN
            observe_creature(state, creature(state, (seat + other) % 2, place), out, at)
    for duel in range(TEAM * TEAM):
        own, foe = creature(state, seat, duel // TEAM), creature(state, 1 - seat, duel % TEAM)
        if state[own + HEALTH] > 0 and state[foe + HEALTH] > 0:
            observe_duel(state, seat, own, foe, out, SEES_DUELS + duel * DUEL_SEEN)


def observe_creature(state: list[int], seen: int, out: list[float], at: int) -> None:
    if state[seen + HEALTH] == 0:
        return
    out[at + SEES_STANDING] = 1.0
    out[at + SEES_HEALTH] = state[seen + HEALTH] / 1000
    out[at + SEES_SPEED] = state[seen + SPEED] / 100
    for attack in range(2):
        kind = attack_type(state, seen, attack)
        if kind <= BRINE:
            out[at + SEES_EMBER + kind] = 1.0
    if state[seen + MOVE] != SPENT:
        out[at + SEES_MOVE + state[seen + MOVE]] = 1.0


def observe_duel(
    state: list[int], seat: int, own: int, foe: int, out: list[float], at: int
) -> None:
    """Damage is a share of the health that its target has left, and stops at 1.25."""
    threat = 0
    for attack in range(2):
        dealt = damage(state, seat, own, attack, foe)
        out[at + SEES_MAIN + attack] = min(1.25, dealt / state[foe + HEALTH])
        threat = max(threat, damage(state, 1 - seat, foe, attack, own))
    out[at + SEES_THREAT] = min(1.25, threat / state[own + HEALTH])
    out[at + SEES_FASTER] = float(max(-1, min(1, lead(state, seat, own, foe))))


def metrics(state: list[int], seat: int) -> dict[str, float]:
    side = seat * SIDE_SIZE
    return {
        "weather uptime": 100 * state[WEATHER_TURNS] // max(1, state[TURN]) / 100,
        "power-up rate": state[side + SURGE_USED],
        "reversals set": state[side + REVERSALS],
    }


def species(state: Sequence[int], at: int) -> str:
    """A team's second and third of a species are numbered."""
    team = range(at - at % SIDE_SIZE, at + 1, CREATURE_SIZE)
    names = [SPECIES[state[one + TYPE]][state[one + BUILD]] for one in team]
    count = names.count(names[-1])
    return names[-1] if count == 1 else f"{names[-1]} {count}"


def name_action(state: list[int], seat: int, action: int) -> str:
    own = creature(state, seat, 0)
    if action >= SWITCH_NEXT:
        return f"switch to {species(state, creature(state, seat, action - SUPPORT))}"
    if action == SUPPORT:
        return SUPPORTS[min(MEND, state[own + MOVE])]
    surge = " with surge" if action >= SURGE_MAIN else ""
    return f"{TYPES[attack_type(state, own, action % 2)]} attack{surge}"


def narrate(before: list[int], actions: Sequence[int], chance: int, after: list[int]) -> list[str]:
    state, lines = list(before), []
    first = first_to_act(state, actions, chance)
    for seat in (first, 1 - first):
        earlier = list(state)
        act(state, seat, actions[seat], seat == first, chance)
        if actions[seat] >= SWITCH_NEXT or not (actions[seat] < 0 or is_down(earlier, seat)):
            lines.append(_tell(earlier, seat, actions[seat], state))
    ended = zip(_lasting(state), _lasting(after), strict=True)
    return lines + [f"The {name} ends." for (name, was), (_, left) in ended if was and not left]


def _lasting(state: list[int]) -> list[tuple[str, int]]:
    shared = [(SUPPORTS[move], state[timer(0, move)]) for move in range(TAILWIND)]
    return shared + [(f"{SEATS[seat]} tailwind", state[timer(seat, TAILWIND)]) for seat in (0, 1)]


def _health(state: list[int], at: int) -> str:
    return f"{-(-100 * state[at + HEALTH] // state[at + FULL])}%"


def _tell(before: list[int], seat: int, action: int, after: list[int]) -> str:
    own, foe = creature(before, seat, 0), creature(before, 1 - seat, 0)
    side = SEATS[seat].capitalize()
    actor = f"{side}'s {species(before, own)}"
    target = f"{SEATS[1 - seat]}'s {species(before, foe)}"
    if action >= SWITCH_NEXT:
        entering = species(after, creature(after, seat, 0))
        if is_down(before, seat):
            return f"{side} sends in {entering}."
        return f"{side} calls back {species(before, own)} and sends in {entering}."
    if action == SUPPORT:
        move = before[own + MOVE]
        if move == MEND:
            return f"{actor} mends itself to {_health(after, own)}."
        if not before[timer(seat, move)]:
            gains = ("ember thrives", "brine thrives", "the slower act first", "speed doubles")
            return f"{actor} sets {SUPPORTS[move]}: {gains[move]}."
        outcome = "which undoes it" if move == REVERSAL else "to no effect"
        return f"{actor} sets {SUPPORTS[move]} again, {outcome}."
    verb = "surges and attacks" if action >= SURGE_MAIN else "attacks"
    blow = f"{actor} {verb} with {TYPES[attack_type(before, own, action % 2)]}"
    factor = effect(before, own, action % 2, foe)
    if factor == 0:
        return f"{blow}, but {target} is immune."
    blow += ", a weak spot" if factor > 100 else ", which is resisted" if factor < 100 else ""
    if after[foe + HEALTH] == 0:
        return f"{blow}: {target} is knocked out."
    return f"{blow}: {target} falls to {_health(after, foe)}."


TYPE_COLORS = ("#e8683c", "#3b8fd9", "#58a555", "#e3b52c", "#9a8570", "#9b8ce0")


def _shape(kind: str, x: float, y: float, color: str, **more: Any) -> Shape:
    return cast(Shape, {"kind": kind, "x": round(x, 2), "y": round(y, 2), "color": color, **more})


def _box(x: float, y: float, width: float, height: float, color: str, **more: Any) -> Shape:
    return _shape("rect", x, y, color, width=round(width, 2), height=height, radius=1.2, **more)


def _text(x: float, y: float, text: str, align: str = "left", color: str = "ink") -> Shape:
    return _shape("text", x, y, color, text=text, size=3.2, align=align)


def scene(state: list[int]) -> Scene:
    # Shapes that come and go are last, so that a trace stores the others once.
    shapes = [
        shape for seat in (0, 1) for shape in _draw_card(state, seat) + _draw_moves(state, seat)
    ]
    shapes += _draw_field(state) + _draw_creature(state, 0) + _draw_creature(state, 1)
    sides = []
    for seat in (0, 1):
        own = creature(state, seat, 0)
        fighter = f"{species(state, own)} at {_health(state, own)}"
        sides.append(f"{SEATS[seat]} has {fighter}, with {standing(state, seat)} standing")
    lasting = "".join(f"; {name} for {left} more" for name, left in _lasting(state) if left)
    caption = f"After {state[TURN]} turns: {'; '.join(sides)}{lasting}"
    return {"width": 100, "height": 86, "shapes": shapes, "caption": caption}


def _draw_field(state: list[int]) -> list[Shape]:
    shapes = [_box(0, 0, 100, 35, "panel")]
    if state[SUN_LEFT]:
        shapes.append(_box(0, 0, 100, 35, TYPE_COLORS[3], opacity=0.22))
        shapes.append(_shape("circle", 50, 15, TYPE_COLORS[3], radius=5))
    if state[RAIN_LEFT]:
        shapes.append(_box(0, 0, 100, 35, TYPE_COLORS[BRINE], opacity=0.2))
        for drop in range(12):
            x, y = 6 + 8 * drop, 8 + drop * 7 % 15
            shapes.append(_shape("line", x, y, TYPE_COLORS[BRINE], width=-1, height=4, size=0.4))
    shapes.append(_box(0, 30, 100, 5, "accent" if state[REVERSAL_LEFT] else "muted", opacity=0.3))
    shared = [f"{name} {left}" for name, left in _lasting(state)[:TAILWIND] if left]
    return [*shapes, _text(50, 4, " · ".join([f"turn {state[TURN]}", *shared]), "center")]


def _draw_creature(state: list[int], seat: int) -> list[Shape]:
    own, facing = creature(state, seat, 0), 1 - 2 * seat
    build, color = state[own + BUILD], TYPE_COLORS[state[own + TYPE]]
    x, radius = 50 - 25 * facing, (6, 7.5, 12)[build]
    if is_down(state, seat):
        return [_shape("dome", x, 31, color, radius=5, opacity=0.4)]
    y = (19, 23, 25)[build]
    shapes = []
    if state[seat * SIDE_SIZE + SURGING]:
        shapes.append(_shape("dome", x, 31, "accent", radius=21, opacity=0.25))
    for gust in range(3 if state[timer(seat, TAILWIND)] else 0):
        start = x - (14 + gust % 2 * 2) * facing
        shapes.append(_shape("line", start, 17 + 4 * gust, "muted", width=-7 * facing, height=0))
        shapes[-1]["size"] = 0.6
    for offset in (-1, 1):
        if build == SWIFT:
            shapes.append(_shape("dome", x + 7 * offset, y, color, radius=4.5, opacity=0.6))
        elif build == STEADY:
            shapes.append(_shape("circle", x + 4.6 * offset, y - 6.6, color, radius=2.4))
            shapes.append(_shape("dome", x + 4.4 * offset, 31.5, color, radius=2.8))
        else:
            shapes.append(_shape("circle", x + 6 * offset, y - 4.6, color, radius=2.6, opacity=0.6))
    kind, centre = ("dome", 31.5) if build == HEAVY else ("circle", y)
    shapes.append(_shape(kind, x, centre, color, radius=radius))
    for eye in (0, 3.6):
        shapes.append(_shape("circle", x + eye * facing, y - 0.5, "#ffffff", radius=1.5))
        shapes.append(_shape("circle", x + (eye + 0.5) * facing, y - 0.5, "#222222", radius=0.7))
    return shapes


def _draw_card(state: list[int], seat: int) -> list[Shape]:
    own, x = creature(state, seat, 0), 51 * seat
    return [
        _text(x + 1, 39, species(state, own)),
        _text(x + 48, 39, _health(state, own), "right"),
        _box(x, 41.6, 49, 2.4, "panel"),
        _box(x, 41.6, 49 * state[own + HEALTH] / state[own + FULL], 2.4, f"seat{seat}"),
        _text(
            x + 1, 46.8, f"{TYPES[state[own + TYPE]]}, level {state[own + LEVEL]}", color="muted"
        ),
        _text(x + 48, 46.8, f"speed {speed(state, seat, own)}", "right", "muted"),
    ]


def _draw_moves(state: list[int], seat: int) -> list[Shape]:
    own, foe = creature(state, seat, 0), creature(state, 1 - seat, 0)
    shapes = []

    def button(action: int, left: float, row: int, width: float, label: str, note: str) -> None:
        x, y = 51 * seat + left, 50 + 7.3 * row
        if decides(state, seat) and legal(state, seat, action):
            shapes.append(_box(x, y, width, 6.5, "panel", action=action, seat=seat))
            color = "ink"
        else:
            shapes.append(_box(x, y, width, 6.5, "panel", opacity=0.35))
            color = "muted"
        shapes.append(_text(x + (1.6 if left else 5.2), y + 3.25, label, color=color))
        if note:
            shapes.append(_text(x + width - 1.5, y + 3.25, note, "right", color))

    def dot(row: int, color: str) -> None:
        shapes.append(_shape("circle", 51 * seat + 2.7, 53.25 + 7.3 * row, color, radius=1.4))

    for attack in (MAIN, COVER):
        kind, factor = attack_type(state, own, attack), effect(state, own, attack, foe)
        button(attack, 0, attack, 33, TYPES[kind], f"×{factor / 100:g}" if factor else "immune")
        dot(attack, TYPE_COLORS[kind])
        button(SURGE_MAIN + attack, 33.8, attack, 15.2, "+ surge", "")
    button(SUPPORT, 0, 2, 49, name_action(state, seat, SUPPORT), "")
    dot(2, "muted")
    for place in (1, 2):
        benched = creature(state, seat, place)
        note = f"{TYPES[state[benched + TYPE]]} {_health(state, benched)}"
        button(SUPPORT + place, 0, 2 + place, 49, f"→{species(state, benched)}", note)
        dot(2 + place, TYPE_COLORS[state[benched + TYPE]])
    return shapes
