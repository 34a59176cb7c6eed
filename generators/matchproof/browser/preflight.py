"""Runs a study's game and players natively with only what a browser has, and lists the files taken.

`build` runs this in a process of its own, and gives it a pickled `PreflightRequest`.
"""

import json
import os
import pickle
import sys
import time
from collections.abc import Mapping, Sequence
from contextlib import closing
from functools import partial
from importlib import metadata
from importlib.machinery import EXTENSION_SUFFIXES
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, NotRequired, TypedDict

from matchproof.browser import stub_modules
from matchproof.browser.networks import open_network
from matchproof.engine.canary import canary
from matchproof.engine.match import Slot, read_log
from matchproof.engine.play import Engine, complete
from matchproof.engine.referee import FAULTS
from matchproof.games.contract import Game
from matchproof.games.guide import HowToPlay, guide_of
from matchproof.games.load import restore_game
from matchproof.games.pygame_stand_in import image
from matchproof.players.kind import Resources, is_repeatable
from matchproof.store.formats import Protocol, outside_files

if TYPE_CHECKING:
    from matchproof.games.mujoco_stand_in.simulator import Simulator

_PROVIDED = {*sys.stdlib_module_names, "numpy", "matchproof"}
_NOT_IN_PYODIDE = ("curses", "dbm", "tkinter", "turtle")
_STARTS = ("subprocess.Popen", "os.system", "os.fork", "os.posix_spawn", "os.spawn", "os.exec")
# A player is followed through a whole match, or for this long once it has made a few decisions.
_DECISIONS, _SECONDS = 8, 10
PLAYS_DIFFERENTLY = "plays differently as a browser runs it"


class PreflightRequest(NamedTuple):
    protocol: Protocol
    matches: Mapping[str, tuple[Slot, Sequence[bytes]] | None]
    """The players to try, each with a recorded match to follow, where it has one."""
    mujoco_layout: Path
    canary: str | None
    """What the game's canary matches must give, if they are to be played."""


class Needs(TypedDict):
    objection: str | None
    """Words that read on from the name of the game or player."""
    numpy: bool
    mujoco: bool
    files: dict[str, str]
    """Each file to bundle, by its path under site-packages."""
    guide: NotRequired[HowToPlay]
    """If the game could be played."""


class _Watch:
    """Refuses compiled modules and other programs, so that they fail as they will in a browser."""

    def __init__(self) -> None:
        self.refused: list[str] = []
        self.opened: set[Path] = set()
        self._resting = False

    def open_simulator(self, layout: Path) -> "Simulator":
        """The installed MuJoCo takes the place of the browser's, so it alone may be compiled."""
        from matchproof.browser.mujoco_native import NativeSimulator

        self._resting = True
        try:
            return NativeSimulator(json.loads(layout.read_bytes()))
        finally:
            self._resting = False

    def __call__(self, event: str, arguments: tuple[Any, ...]) -> None:
        if self._resting:
            return
        if event == "import":
            package, file = arguments[0].partition(".")[0], str(arguments[1])
            compiled = file.endswith(tuple(EXTENSION_SUFFIXES)) and _is_foreign(package, file)
            if compiled or package in _NOT_IN_PYODIDE:
                self.refused.append(f"imports {package}, which is not pure Python")
                raise ImportError(f"{package} does not run in a browser", name=package)
        elif event in _STARTS:
            self.refused.append("starts another program")
            raise OSError("a browser has no processes")
        elif event == "open" and isinstance(arguments[0], str | os.PathLike):
            self.opened.add(Path(arguments[0]).absolute())


def _is_foreign(package: str, file: str) -> bool:
    return package not in _PROVIDED and "numpy" not in Path(file).parts


def preflight(request: PreflightRequest, root: Path) -> Needs:
    protocol = request.protocol
    watch, before = _Watch(), set(sys.modules)
    stub_modules.install()
    stub_modules.install_mujoco(partial(watch.open_simulator, request.mujoco_layout))
    sys.addaudithook(watch)
    try:
        game = restore_game(protocol["game"], root)
        guide = guide_of(game)
        same = _play(request, game, root)
    except Exception as error:
        cause = f"fails without its native libraries ({type(error).__name__})"
        return needs_nothing([cause, *watch.refused, *_lacked()][-1])
    hashed = {root / path for path in outside_files(protocol)}
    modules = {
        name: Path(file)
        for name, module in list(sys.modules.items())
        if name not in before and name.partition(".")[0] not in _PROVIDED
        # multiprocessing gives this very module a second name.
        if name != "__mp_main__"
        if (file := vars(module).get("__file__")) and Path(file) not in hashed
    }
    # A game loads some of its pictures only when play comes to them.
    pictures = {path for one in image.asked for path in one.parent.glob("*.png")}
    files, unbundled = _place(modules, (watch.opened | pictures) - hashed)
    objection = None if same else [PLAYS_DIFFERENTLY, *watch.refused][-1]
    environment = Path(sys.prefix), Path(sys.base_prefix), Path(__file__).parents[1]
    for path in sorted({*unbundled} - pictures - image.asked):
        if path.is_relative_to(root) and not any(map(path.is_relative_to, environment)):
            objection = (
                f"reads {path.relative_to(root).as_posix()}, which its evidence does not hold"
            )
    return {
        "objection": objection,
        "numpy": "numpy" in sys.modules,
        "mujoco": "mujoco" in sys.modules,
        "files": files,
        "guide": guide,
    }


def needs_nothing(objection: str | None) -> Needs:
    return {"objection": objection, "numpy": False, "mujoco": False, "files": {}}


def _lacked() -> list[str]:
    if "mujoco" not in sys.modules:
        return []
    from matchproof.games.mujoco_stand_in.simulator import lacked

    return [f"uses {what}, which the browser's MuJoCo lacks" for what in lacked]


def _play(request: PreflightRequest, game: Game, root: Path) -> bool:
    protocol = request.protocol
    engine = Engine(game, protocol["players"], protocol["setups"], Resources(root, open_network))
    for name, match in request.matches.items():
        complete(engine.player(name))
        if match and not _follows(engine, name, *match):
            return False
    seats = len(game.entry["seats"])
    with closing(game.start(1, (protocol["setups"] * seats)[:seats])) as board:
        board.scene()
    return request.canary is None or canary(game, protocol["setups"]) == request.canary


def _follows(engine: Engine, name: str, slot: Slot, logs: Sequence[bytes]) -> bool:
    """Whether the player plays the match as it did in the study."""
    player, seat = complete(engine.player(name)), slot.seats.index(name)
    state, recorded = player.new_state(), read_log(player.game["actions"], logs[seat])
    # Continuous actions may differ in their last bits.
    exact = is_repeatable(player.entry) and player.space["kind"] != "box"
    asking = (referee for referee in engine.walk(slot, logs) if seat in referee.asked)
    deadline = time.monotonic() + _SECONDS
    for asked, referee in enumerate(asking):
        if asked >= _DECISIONS and time.monotonic() > deadline:
            break
        question = referee.question(seat, state)
        if question.decision < len(recorded):
            action = player.answer(complete(player.think([question]))[0], question)
            if action in FAULTS or (exact and action != recorded[question.decision]):
                return False
    player.close(state)
    return True


def _place(modules: dict[str, Path], opened: set[Path]) -> tuple[dict[str, str], list[Path]]:
    """Modules and the data that they read, by their places; then any other data that was read."""
    files: dict[str, str] = {}
    packages: dict[Path, str] = {}
    for name, path in modules.items():
        parts = name.split(".")
        if path.stem == "__init__":
            packages[path.parent] = "/".join(parts)
            parts.append("__init__")
        files["/".join(parts) + ".py"] = str(path)
    others: list[Path] = []
    # Some packages read their own source as text, without importing it.
    for path in sorted(opened - set(modules.values())):
        if path.is_file() and path.suffix != ".pyc":
            if home := next((folder for folder in path.parents if folder in packages), None):
                files[f"{packages[home]}/{path.relative_to(home).as_posix()}"] = str(path)
            else:
                others.append(path)
    return files | _credits({name.partition(".")[0] for name in modules}), others


def _credits(packages: set[str]) -> dict[str, str]:
    """Each package's metadata and licences, which must travel with it."""
    owners = metadata.packages_distributions() if packages else {}
    return {
        file.as_posix(): str(file.locate())
        for package in packages
        for owner in owners.get(package, ())
        for file in metadata.files(owner) or ()
        if file.parts[0].endswith(".dist-info")
        and file.name.upper().startswith(("METADATA", "LICEN", "COPYING", "NOTICE"))
    }


if __name__ == "__main__":
    with os.fdopen(os.dup(1), "w") as answer:
        os.dup2(2, 1)
        print(json.dumps(preflight(pickle.load(sys.stdin.buffer), Path.cwd())), file=answer)
