"""Runs in Pyodide as the package is built, and makes the imports that a snapshot is to hold.

It stays in the snapshot, where a Worker calls `resume`.
"""

import gc
import importlib
import json
import random
import sys
from binascii import crc32
from importlib.util import find_spec
from pathlib import Path
from types import FunctionType

# What live play imports. Importing one of these must not depend on the time, chance or the study.
FOR_EVERY_GAME = """
matchproof.browser.bridge matchproof.browser.live matchproof.browser.visit matchproof.games.live
matchproof.games.panel_hooks matchproof.players.imported matchproof.players.live
matchproof.players.model.valued matchproof.players.python matchproof.players.script
matchproof.players.search
"""
WITH_NUMPY = """
numpy.ma numpy.random numpy.typing
matchproof.browser.mujoco_wasm matchproof.games.adapters matchproof.games.mujoco_stand_in.modules
gymnasium packaging.version
"""
# Sites bring these as source. Each group stays or goes as a whole, since its members hold on to
# one another.
GROUPS = ({"matchproof"}, {"gymnasium", "typing_extensions"}, {"packaging"})
# For each group, the names of its modules, and the CRC-32 of each one's file.
_held: list[tuple[list[str], dict[str, int]]] = []
# The first Python that a Worker runs. snapshot.ts says why.
idle = FunctionType(compile("pass\n" * 5000, "<idle>", "exec"), {})


def import_for_every_game() -> str:
    """Gives the names of all the modules that are now imported."""
    forget_folders()
    for name in FOR_EVERY_GAME.split():
        importlib.import_module(name)
    return " ".join(sys.modules)


def finish(with_numpy: bool) -> None:
    """Call this once the standard library's archive is the one that sites get."""
    importlib.invalidate_caches()
    # Seeking any module of that archive has it indexed.
    find_spec("this")
    finders = [*sys.meta_path]
    # Gymnasium imports _multiprocessing. A Worker installs the stand-ins again.
    sys.modules["matchproof.browser.stub_modules"].install()
    for name in WITH_NUMPY.split() if with_numpy else ():
        importlib.import_module(name)
    sys.meta_path[:] = finders
    for packages in GROUPS:
        names = [name for name in sys.modules if name.partition(".")[0] in packages]
        files = filter(None, (sys.modules[name].__file__ for name in names))
        _held.append((names, {file: crc32(Path(file).read_bytes()) for file in files}))
    forget_folders()
    # Pyodide puts it there again as it restores a snapshot.
    sys.path.remove("")
    gc.collect()
    # So that no later collection spends time on these.
    gc.freeze()


def resume(sums: str) -> None:
    """`sums` is JSON: for each file of the site's archives, the CRC-32 that its archive lists."""
    random.seed()
    if "numpy.random" in sys.modules:
        sys.modules["numpy.random"].seed()
    # What runs is always the site's own source. It may have another Gymnasium, or none, and in a
    # clone the package may be newer than the snapshot.
    brought = json.loads(sums).items()
    for names, files in _held:
        if not files.items() <= brought:
            for name in names:
                del sys.modules[name]


def forget_folders() -> None:
    """importlib.invalidate_caches would also have the standard library's archive indexed again."""
    for folder in [*sys.path_importer_cache]:
        if "site-packages" in folder:
            del sys.path_importer_cache[folder]
