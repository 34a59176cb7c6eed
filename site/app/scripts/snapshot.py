"""Runs in Pyodide as the package is built, and makes the imports that a snapshot is to hold.

It stays in the snapshot, where a Worker calls `resume`.
"""

import gc
import importlib
import random
import sys
from importlib.util import find_spec, source_hash
from pathlib import Path

# What live play imports. Importing one of these must not depend on the time, chance or the study.
FOR_EVERY_GAME = """
matchproof.browser.bridge matchproof.browser.live matchproof.browser.visit matchproof.games.live
matchproof.games.panel_hooks matchproof.players.imported matchproof.players.live
matchproof.players.model.valued matchproof.players.python matchproof.players.script
matchproof.players.search
"""
# The last line is for Gymnasium, which is each site's own.
WITH_NUMPY = """
numpy.ma numpy.random numpy.typing
matchproof.browser.mujoco_wasm matchproof.games.adapters matchproof.games.mujoco_stand_in.modules
difflib html.parser importlib.metadata multiprocessing.sharedctypes
"""
_sources: dict[str, bytes] = {}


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
    for name in WITH_NUMPY.split() if with_numpy else ():
        importlib.import_module(name)
    for name in _own_modules():
        if file := sys.modules[name].__file__:
            _sources[file] = source_hash(Path(file).read_bytes())
    forget_folders()
    # Pyodide puts it there again as it restores a snapshot.
    sys.path.remove("")
    gc.collect()
    # So that no later collection spends time on these.
    gc.freeze()


def resume() -> None:
    """Call this once the site's archives are in place."""
    random.seed()
    if "numpy.random" in sys.modules:
        sys.modules["numpy.random"].seed()
    # What runs is always the site's own source, which in a clone may be newer than the snapshot.
    if not all(_is_unchanged(Path(file), digest) for file, digest in _sources.items()):
        for name in _own_modules():
            del sys.modules[name]


def forget_folders() -> None:
    """importlib.invalidate_caches would also have the standard library's archive indexed again."""
    for folder in [*sys.path_importer_cache]:
        if "site-packages" in folder:
            del sys.path_importer_cache[folder]


def _own_modules() -> list[str]:
    return [name for name in sys.modules if name.partition(".")[0] == "matchproof"]


def _is_unchanged(file: Path, digest: bytes) -> bool:
    return file.is_file() and source_hash(file.read_bytes()) == digest
