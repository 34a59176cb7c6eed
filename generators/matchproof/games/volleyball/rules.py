"""Volleyball, by the rules of David Ha's Slime Volleyball (slimevolleygym, Apache-2.0).

Policies trained there play here unchanged.
"""

from collections.abc import Sequence
from math import sqrt

from matchproof.games.draws import draw
from matchproof.games.scene import Scene, Shape

TITLE = "Volleyball"
GUIDE = """
Land the ball on the other side's floor, and keep it off your own.
The ball bounces off you, the walls and the net. You stay in your own half.
The first to 5 points wins. At the step limit, the player who is ahead does.
"""
VERSION = 1
SEATS = ("left", "right")
BUTTONS = ("forward", "backward", "jump")
OBSERVATION_SIZE = 12
CAP = 3000
RATE = 30
KEYS = (
    {"ArrowRight": 0, "ArrowLeft": 1, "ArrowUp": 2},
    {"ArrowLeft": 0, "ArrowRight": 1, "ArrowUp": 2},
)

# The state is three bodies of four numbers (left, right, ball), the points, and the serve's hold.
X, Y, VX, VY = range(4)
BALL, POINTS, HOLD, STATE_SIZE = 8, 12, 14, 15
FORWARD, BACKWARD, JUMP = 1, 2, 4

DT = 1 / 30
GRAVITY = -29.4
NUDGE = 0.1
INSET = NUDGE * DT
WALL, FLOOR, CEILING = 24.0, 1.5, 48.0
NET_TOP, NET_RADIUS = 3.5, 0.5
PLAYER_RADIUS, RUN_SPEED, JUMP_SPEED = 1.5, 17.5, 13.5
BALL_RADIUS, BALL_SPEED = 0.5, 22.5
SERVE_HOLD, WINNING_POINTS = 30, 5
# The speed cap keeps play in the lower half of the court, so only that is drawn.
VIEW = 24.0


def reset(state: list[float], chance: int, setups: Sequence[int]) -> None:
    for seat in range(2):
        state[4 * seat + X] = 12.0 * _side(seat)
        state[4 * seat + Y] = FLOOR
    _serve(state, chance)


def decides(state: list[float], seat: int) -> bool:
    return state[POINTS] < WINNING_POINTS and state[POINTS + 1] < WINNING_POINTS


def observe(state: list[float], seat: int, out: list[float]) -> None:
    side = _side(seat)
    _show(state, 4 * seat, side, out, 0)
    _show(state, BALL, side, out, 4)
    _show(state, 4 - 4 * seat, -side, out, 8)


def step(state: list[float], actions: Sequence[int], chance: int) -> None:
    _move_player(state, 0, actions[0])
    _move_player(state, 1, actions[1])
    previous_x = state[BALL + X]
    if state[HOLD] > 0:
        state[HOLD] -= 1
    else:
        _move_ball(state)
    _bounce(state, state[X], state[Y], state[VX], state[VY], PLAYER_RADIUS)
    _bounce(state, state[4 + X], state[4 + Y], state[4 + VX], state[4 + VY], PLAYER_RADIUS)
    _bounce(state, 0.0, NET_TOP, 0.0, 0.0, NET_RADIUS)
    _meet_edges(state, previous_x, chance)


def points(state: list[float], seat: int) -> float:
    return state[POINTS + seat]


def _side(seat: int) -> float:
    return 2.0 * seat - 1.0


def _show(state: list[float], body: int, mirror: float, out: list[float], at: int) -> None:
    out[at + X] = state[body + X] * mirror / 10
    out[at + Y] = state[body + Y] / 10
    out[at + VX] = state[body + VX] * mirror / 10
    out[at + VY] = state[body + VY] / 10


def _serve(state: list[float], chance: int) -> None:
    served = int(state[POINTS] + state[POINTS + 1])
    state[BALL + X] = 0.0
    state[BALL + Y] = 12.0
    state[BALL + VX] = -20.0 + 40.0 * draw(chance, 0, served)
    state[BALL + VY] = 10.0 + 15.0 * draw(chance, 1, served)
    state[HOLD] = float(SERVE_HOLD)


def _move_player(state: list[float], seat: int, action: int) -> None:
    body, side = 4 * seat, _side(seat)
    vy = state[body + VY] + GRAVITY * DT
    if state[body + Y] <= FLOOR + INSET:
        vy = JUMP_SPEED * (action >> 2 & 1)
    vx = RUN_SPEED * ((action >> 1 & 1) - (action & 1)) * side
    x = state[body + X] + vx * DT
    y = state[body + Y] + vy * DT
    if y <= FLOOR:
        y, vy = FLOOR, 0.0
    if x * side <= NET_RADIUS + PLAYER_RADIUS:
        x, vx = side * (NET_RADIUS + PLAYER_RADIUS), 0.0
    if x * side >= WALL - PLAYER_RADIUS:
        x, vx = side * (WALL - PLAYER_RADIUS), 0.0
    state[body + X] = x
    state[body + Y] = y
    state[body + VX] = vx
    state[body + VY] = vy


def _move_ball(state: list[float]) -> None:
    vx, vy = state[BALL + VX], state[BALL + VY] + GRAVITY * DT
    if vx * vx + vy * vy > BALL_SPEED * BALL_SPEED:
        speed = sqrt(vx * vx + vy * vy)
        vx, vy = vx / speed * BALL_SPEED, vy / speed * BALL_SPEED
    state[BALL + X] += vx * DT
    state[BALL + Y] += vy * DT
    state[BALL + VX] = vx
    state[BALL + VY] = vy


def _bounce(state: list[float], x: float, y: float, vx: float, vy: float, radius: float) -> None:
    reach = (radius + BALL_RADIUS) * (radius + BALL_RADIUS)
    dx, dy = state[BALL + X] - x, state[BALL + Y] - y
    if dx * dx + dy * dy >= reach:
        return
    distance = sqrt(dx * dx + dy * dy)
    # Coinciding centres have no normal, so the ball leaves upward.
    nx, ny = (dx / distance, dy / distance) if distance > 0 else (0.0, 1.0)
    while dx * dx + dy * dy < reach:
        state[BALL + X] += nx * NUDGE
        state[BALL + Y] += ny * NUDGE
        dx, dy = state[BALL + X] - x, state[BALL + Y] - y
    ux, uy = state[BALL + VX] - vx, state[BALL + VY] - vy
    along = 2.0 * (ux * nx + uy * ny)
    state[BALL + VX] = ux - nx * along + vx
    state[BALL + VY] = uy - ny * along + vy


def _meet_edges(state: list[float], previous_x: float, chance: int) -> None:
    if abs(state[BALL + X]) >= WALL - BALL_RADIUS:
        side = 1.0 if state[BALL + X] > 0 else -1.0
        state[BALL + VX] = -state[BALL + VX]
        state[BALL + X] = side * (WALL - BALL_RADIUS - INSET)
    if state[BALL + Y] <= FLOOR + BALL_RADIUS:
        state[POINTS + (1 if state[BALL + X] <= 0 else 0)] += 1
        _serve(state, chance)
        return
    if state[BALL + Y] >= CEILING - BALL_RADIUS:
        state[BALL + VY] = -state[BALL + VY]
        state[BALL + Y] = CEILING - BALL_RADIUS - INSET
    if state[BALL + Y] <= NET_TOP:
        side = 1.0 if previous_x > 0 else -1.0
        if state[BALL + X] * side <= NET_RADIUS + BALL_RADIUS < previous_x * side:
            state[BALL + VX] = -state[BALL + VX]
            state[BALL + X] = side * (NET_RADIUS + BALL_RADIUS + INSET)


def narrate(
    before: list[float], actions: Sequence[int], chance: int, after: list[float]
) -> list[str]:
    return [
        f"The {SEATS[seat]} player scores: {after[POINTS]:.0f}–{after[POINTS + 1]:.0f}."
        for seat in range(2)
        if after[POINTS + seat] > before[POINTS + seat]
    ]


def scene(state: list[float]) -> Scene:
    ball_x, ball_y = WALL + state[BALL + X], VIEW - state[BALL + Y]
    shapes = list(_COURT)
    for seat in range(2):
        color, side = f"seat{seat}", _side(seat)
        x, y = WALL + state[4 * seat + X], VIEW - state[4 * seat + Y]
        eye_x, eye_y = x - 0.55 * side, y - 0.75
        dx, dy = ball_x - eye_x, ball_y - eye_y
        gaze = 0.15 / max(sqrt(dx * dx + dy * dy), 0.15)
        shapes += [
            {
                "kind": "text",
                "x": WALL + 12 * side,
                "y": 3.0,
                "text": f"{state[POINTS + seat]:.0f}",
                "size": 3.5,
                "align": "center",
                "color": color,
            },
            {"kind": "dome", "x": x, "y": y, "radius": PLAYER_RADIUS, "color": color},
            _disc(eye_x, eye_y, 0.36, "#ffffff"),
            _disc(eye_x + dx * gaze, eye_y + dy * gaze, 0.17, "#111111"),
        ]
    shapes.append(_disc(ball_x, ball_y, BALL_RADIUS, "accent"))
    caption = f"Left {state[POINTS]:.0f}, right {state[POINTS + 1]:.0f}"
    return {"width": 2 * WALL, "height": VIEW, "shapes": shapes, "caption": caption}


def _disc(x: float, y: float, radius: float, color: str) -> Shape:
    return {"kind": "circle", "x": x, "y": y, "radius": radius, "color": color}


def _box(x: float, y: float, width: float, height: float, color: str, radius: float) -> Shape:
    return {**_disc(x, y, radius, color), "kind": "rect", "width": width, "height": height}


_COURT = (
    _box(WALL - NET_RADIUS, VIEW - NET_TOP - NET_RADIUS, 2 * NET_RADIUS, 3.5, "ink", NET_RADIUS),
    _box(0.0, VIEW - FLOOR, 2 * WALL, FLOOR, "muted", 0.0),
)
