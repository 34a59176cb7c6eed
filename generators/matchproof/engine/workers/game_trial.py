"""The program that tries a game: it plays the canary's matches, and says what was read."""

import contextlib
import sys

from matchproof.engine.canary import canary
from matchproof.engine.workers.opened import Opened, OpenWatch
from matchproof.engine.workers.serving import Line
from matchproof.games.load import load_game
from matchproof.games.mujoco_files import read_models_in_python
from matchproof.games.scene import draws_itself
from matchproof.games.user_code import forget_modules

if __name__ == "__main__":
    line = Line()
    root, request, setups = line.receive()
    watch, found = OpenWatch(root), None
    # Whoever opens the game in earnest meets the same error, and explains it.
    with contextlib.suppress(Exception, SystemExit):
        game = load_game(root=root, **request)
        if mujoco := sys.modules.get("mujoco"):
            # The game's file is run again, since it may load a model as it is imported.
            read_models_in_python(mujoco)
            forget_modules()
            game = load_game(root=root, **request)
        corpus = list(game.corpus() if setups is None else setups)
        if not game.setups_objection(corpus):
            found = game.entry, corpus, canary(game, corpus)
            if draws_itself(game):
                game.start(1, [*corpus[:1]] * len(game.entry["seats"])).scene()
    line.send((found, watch.news() or Opened()))
    line.receive()
