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
WITH_NUMPY = """
numpy.ma numpy.random numpy.typing
matchproof.browser.mujoco_wasm matchproof.games.adapters matchproof.games.mujoco_stand_in.modules
gymnasium packaging.version
"""
# Sites bring these as source. Each group stays or goes as a whole, since its members hold on to
# one another.
GROUPS = ({"matchproof"}, {"gymnasium", "typing_extensions"}, {"packaging"})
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
    finders = [*sys.meta_path]
    # Gymnasium imports _multiprocessing. A Worker installs the stand-ins again.
    sys.modules["matchproof.browser.stub_modules"].install()
    for name in WITH_NUMPY.split() if with_numpy else ():
        importlib.import_module(name)
    sys.meta_path[:] = finders
    for name in _modules_of(set().union(*GROUPS)):
        if file := sys.modules[name].__file__:
            _sources[name] = source_hash(Path(file).read_bytes())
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
    # What runs is always the site's own source. It may have another Gymnasium, or none, and in a
    # clone the package may be newer than the snapshot.
    for names in map(_modules_of, GROUPS):
        if not all(map(_is_unchanged, names)):
            for name in names:
                del sys.modules[name]


def forget_folders() -> None:
    """importlib.invalidate_caches would also have the standard library's archive indexed again."""
    for folder in [*sys.path_importer_cache]:
        if "site-packages" in folder:
            del sys.path_importer_cache[folder]


def _modules_of(packages: set[str]) -> list[str]:
    return [name for name in sys.modules if name.partition(".")[0] in packages]


def _is_unchanged(name: str) -> bool:
    if name not in _sources:
        return True
    file = Path(sys.modules[name].__file__ or "")
    return file.is_file() and source_hash(file.read_bytes()) == _sources[name]
