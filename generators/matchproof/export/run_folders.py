"""Reads a checkpoint's method and run from folders that plainly name a seed or a run."""

import os
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import takewhile
from pathlib import Path

# What Stable-Baselines3's CheckpointCallback and EvalCallback write.
SERIES = re.compile(r"_([0-9]{1,15})_steps$")
BEST = "best_model"
_NUMBERED = re.compile(r"[-_=. ]*[0-9]+(_steps)?$")
# More digits, at once or after a dash, are a date or an id, as in run-20240131_120000.
_RUN_FOLDERS = [
    re.compile(rf"(?:(.+?)[-_., ]+)?{word}(?:[-_., ]+([^\W\d_].*))?", re.IGNORECASE)
    for word in ("seed[-_= ]?([0-9]{1,10})", "run[-_= ]?([0-9]{1,4})")
]
_NAMES_NO_METHOD = re.compile(
    r"(checkpoint|ckpt|log|model|saved_model|weight|eval|output|result|experiment|run|seed)s?"
    r"|best|best_model|tmp|",
    re.IGNORECASE,
)
_ALGORITHM = re.compile(r"a2c|crossq|ddpg|qrdqn|dqn|ppo|sac|td3|tqc|trpo")
_MAX_METHOD = 100


@dataclass(frozen=True)
class FolderRun:
    method: str
    run: str
    alone: bool
    """Whether the run has no other file of this checkpoint's type."""
    above: tuple[str, ...]
    """The parts of the path before the folders that gave the method and run."""


def read_run_folders(paths: Sequence[Path]) -> dict[Path, FolderRun]:
    """The method and run of each checkpoint that lies in a folder such as ppo_seed0 or ppo/run-2.

    Methods of one name in two places, as in small/ppo_seed0 and large/ppo_seed0, stay apart.
    """
    stems = cache(_stems_in)
    found: dict[Path, FolderRun] = {}
    for path in paths:
        if read := _read_folders(_without_dots(path).parent):
            home, above, method, run = read
            own = stems(home, path.suffix) | {path.stem}
            found[path] = FolderRun(_method(method, path, own), run, len(own) == 1, above.parts)
    places: dict[str, set[tuple[str, ...]]] = defaultdict(set)
    for one in found.values():
        places[one.method].add(one.above)
    for path, one in found.items():
        method = _joined([*_differing(one.above, places[one.method]), one.method])
        found[path] = replace(one, method=method[-_MAX_METHOD:])
    return found


def _without_dots(path: Path) -> Path:
    """Links are not followed, since runs are often gathered under links that name them."""
    return Path(os.path.normpath(path.absolute()))


def _read_folders(folder: Path) -> tuple[Path, Path, str, str] | None:
    """The run's folder, the folder above those that were read, the method (or ""), and the run."""
    if _NAMES_NO_METHOD.fullmatch(folder.name):
        folder = folder.parent
    if named := _split(folder.name):
        method, run = named
        parent = folder.parent
        # A manifest is published, and a home folder bears its owner's name.
        if method or _NAMES_NO_METHOD.fullmatch(parent.name) or parent == Path("~").expanduser():
            return folder, parent, method, run
        return folder, parent.parent, parent.name, run
    named = _split(folder.parent.name)
    if named and not named[0] and folder.parent.name.lower().startswith("seed"):
        return folder, folder.parent.parent, folder.name, named[1]
    return None


def _split(name: str) -> tuple[str, str] | None:
    for expression in _RUN_FOLDERS:
        if found := expression.fullmatch(name):
            return _joined([found[1], found[3]]), found[2]
    return None


def _stems_in(home: Path, suffix: str) -> frozenset[str]:
    below = (one for one in home.glob("*") if _NAMES_NO_METHOD.fullmatch(one.name))
    files = (file for folder in (home, *below) for file in folder.glob("*"))
    return frozenset(one.stem for one in files if one.suffix == suffix and one.name[0] != ".")


def _method(of_folder: str, path: Path, stems: frozenset[str]) -> str:
    """Where a run's folder names no method, or holds several, the files' names say which."""
    ending = SERIES if path.suffix.lower() == ".zip" else _NUMBERED
    series = {ending.sub("", stem) for stem in stems if ending.search(stem)}
    algorithms = {found[0] for stem in stems if (found := _ALGORITHM.match(stem.lower()))}
    own = ending.sub("", path.stem)
    if len(series) > 1 or len(algorithms) > 1:
        return _joined([of_folder, own]) or "model"
    if not of_folder and not series:
        return own
    method = of_folder or series.pop() or "model"
    return f"{method}-best" if path.stem == BEST else method


def _differing(place: Sequence[str], places: Collection[tuple[str, ...]]) -> list[str]:
    """The folders of `place` that are not at the start or the end of all `places`."""
    start = _shared_start(places)
    end = _shared_start([one[start:][::-1] for one in places])
    return [*place[start : len(place) - end]]


def _shared_start(places: Collection[tuple[str, ...]]) -> int:
    levels = zip(*places, strict=False)
    return len([*takewhile(lambda names: len(set(names)) == 1, levels)])


def _joined(words: Iterable[str | None]) -> str:
    return "-".join(filter(None, words))
