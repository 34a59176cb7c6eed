"""Chooses how the matches of a game are batched."""

import sys

from matchproof.games.batch import Batch
from matchproof.games.batched_game import BatchedGame
from matchproof.games.board_batch import BoardBatch
from matchproof.games.compiled_batch import CompiledBatch, Compiler
from matchproof.games.contract import Game
from matchproof.games.rules_file import RulesGame


def open_batch(game: Game, size: int, compiler: Compiler | None = None) -> Batch:
    """Room for `size` matches. Without a `compiler`, a rules file runs as plain Python."""
    if isinstance(game, BatchedGame):
        return game.batch(size)
    if compiler and isinstance(game, RulesGame):
        return CompiledBatch(game, size, compiler)
    return BoardBatch(game, size)


def most_matches(game: Game) -> int:
    """How large a batch should be. An environment for each match can take a lot of memory."""
    if sys.platform == "emscripten" and getattr(game, "mujoco", None):
        # Each simulation reserves 15 MB or more, of the 2 GB that MuJoCo has in a browser.
        return 32
    return 4096 if isinstance(game, RulesGame | BatchedGame) else 128
