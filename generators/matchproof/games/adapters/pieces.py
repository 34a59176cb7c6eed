"""Where a recorded board can be clicked, and which pieces are whose. Both are found by trial."""

from collections.abc import Sequence
from contextlib import closing, suppress
from typing import Any, NamedTuple, cast
from weakref import WeakKeyDictionary

from matchproof.games.adapters.adaptation import Adaptation, Replayable
from matchproof.games.pygame_stand_in.image import sprites
from matchproof.games.pygame_stand_in.surfarray import record
from matchproof.games.scene import Scene, Shape
from matchproof.games.seats import is_duel

_MOST_ACTIONS = 64


class _Piece(NamedTuple):
    sprite: str
    x: float
    y: float
    width: float
    height: float


_found: WeakKeyDictionary[Adaptation, tuple[list[Shape], dict[str, str]]] = WeakKeyDictionary()


def with_pieces(scene: Scene, board: Replayable) -> Scene:
    if board.game not in _found:
        _found[board.game] = [], {}
        # Any game in which a first move does not put down one piece fails the trial somewhere.
        with suppress(Exception):
            _found[board.game] = _try_moves(board, scene["height"])
    targets, pieces = _found[board.game]
    # An empty board has not loaded its pieces' pictures, which stand beside the seats' names.
    pictures = {sprite: sprites[sprite] for sprite in pieces.values()}
    return cast(Scene, {**scene, **pieces, **pictures, "shapes": scene["shapes"] + targets})


def _try_moves(board: Replayable, height: float) -> tuple[list[Shape], dict[str, str]]:
    entry = board.game.entry
    (count,) = entry["actions"]["sizes"]
    turns = is_duel(entry) and board.game.driver.takes_turns
    if not turns or entry["actions"]["kind"] != "discrete" or count > _MOST_ACTIONS:
        return [], {}
    firsts = [_last_piece(board, [action]) for action in range(count)]
    pieces = {"piece0": firsts[0].sprite, "piece1": _last_piece(board, [0, 1]).sprite}
    if len({(piece.x, piece.y) for piece in firsts}) < count:
        return [], pieces
    # Pieces that all land at one height have been dropped, so the whole column plays.
    dropped = len({piece.y for piece in firsts}) == 1
    targets: list[Shape] = [
        {
            "kind": "rect",
            "x": piece.x,
            "y": 0 if dropped else piece.y,
            "width": piece.width,
            "height": height if dropped else piece.height,
            "color": "#00000000",
            "action": action,
        }
        for action, piece in enumerate(firsts)
    ]
    return targets, pieces


def _last_piece(board: Replayable, moves: Sequence[int]) -> _Piece:
    """What the last of these opening moves adds to the picture."""
    driver = board.begin("rgb_array")
    with closing(driver.env):
        for seat, move in enumerate(moves):
            if list(driver.deciding) != [seat]:
                raise ValueError("the seats do not alternate")
            before = _sprites(driver.env)
            driver.step([move, move], board.game.codecs)
        (piece,) = _sprites(driver.env) - before
    return piece


def _sprites(env: Any) -> set[_Piece]:
    scene: Any = record(env.render)[1]
    found: set[_Piece] = set()
    for shape in scene["shapes"]:
        if shape["kind"] == "sprite":
            width, _, _, height, x, y = map(float, shape["matrix"].split())
            found.add(_Piece(shape["text"], x, y, width, height))
    return found
