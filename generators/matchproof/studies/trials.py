"""Before play, users' code is tried in the project, and again on a copy of only the hashed files.

The first shows what it reads, and the second whether that is all that it needs.
"""

import contextlib
import glob
import logging
import shutil
import tempfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, cast

from matchproof.engine.match import deal
from matchproof.engine.play import complete
from matchproof.engine.referee import Referee
from matchproof.engine.workers.child import Child
from matchproof.engine.workers.hosts import ProcessHost
from matchproof.engine.workers.opened import Opened
from matchproof.errors import InputError
from matchproof.games.contract import Game, Setup
from matchproof.games.seats import entry_at
from matchproof.games.spaces import Action
from matchproof.games.user_code import source_hashes, split_reference
from matchproof.players.choice import LATE
from matchproof.players.entries import PlayerEntry, Trial, player_files
from matchproof.players.player import Player, PlayerState
from matchproof.players.python.player import PythonPlayer
from matchproof.players.random import RANDOM
from matchproof.store.files import canonical_json, path_from_root, read_file
from matchproof.store.parsing import MAX_FILE_BYTES, parse_json
from matchproof.store.sums import is_safe_path, sha256

_SEEDS = (1, 2, 3)
_DECISIONS = 16
_STEPS = 300
_log = logging.getLogger(__name__)


def declared_files(root: Path, patterns: Iterable[str]) -> dict[str, str]:
    """The hash of each file that a `files` key names: by path, pattern or folder."""
    names: list[str] = []
    for pattern in (pattern.strip().replace("\\", "/") for pattern in patterns):
        wanted = glob.escape(pattern) if (root / pattern).exists() else pattern
        wanted += "/**" if (root / pattern).is_dir() else ""
        found = glob.glob(wanted, root_dir=root, recursive=True)  # noqa: PTH207
        files = [one for one in found if (root / one).is_file() and "__pycache__" not in one]
        if not files:
            raise InputError(
                f"files names {pattern}, which matches no file. Give its path from the root."
            )
        names += [path_from_root(root, file) for file in files]
    if inside := next(filter(_is_evidence, names), None):
        raise InputError(f"files names {inside}, but runs replace what is there. Move it out.")
    return _hashes(root, names)


def require_loading(root: Path, entry: PlayerEntry, game: Game, usable: bool) -> None:
    """The first format took any class, and let one that cannot be asked forfeit."""
    with _hosted(root, entry, game, usable):
        pass


def try_player(
    root: Path, entry: PlayerEntry, game: Game, corpus: Sequence[Setup], shared: Mapping[str, str]
) -> None:
    """Notes in the entry what it reads, and whether it repeats. `shared` is hashed already."""
    name = entry["name"]
    first, opened = _play(root, entry, game, corpus, _SEEDS)
    known = {*player_files(entry)}
    if found := _hashes(root, _publishable(root, opened) - known):
        entry["files"] = entry.get("files", {}) | found
        _log.info("%s reads %s, so the evidence holds that too.", name, _listed(found))
    with _copy(root, {*shared, *player_files(entry)}) as copy:
        try:
            again, strayed = _play(copy, entry, game, corpus, _SEEDS[::-1])
            beyond = strayed.outside(copy)
        except InputError:
            again, beyond = {}, set()
    trial: Trial = "repeats"
    if opened.changed:
        trial = "varies"
        cause = f"It rewrites {_listed(opened.changed)}, which it reads"
    elif beyond:
        trial = "unhashed"
        cause = f"It reads {_listed(beyond)}. Keep that in the project, and open it from the root"
    elif not _agree(first, again):
        if _agree(first, _play(root, entry, game, corpus, _SEEDS[::-1])[0]):
            trial = "unhashed"
            cause = "It needs a file that it was not seen to open. Name that in its `files`"
        else:
            trial = "varies"
            cause = (
                "It played the same matches differently twice. Take chance from luck, random, "
                "NumPy or torch, use no clock, and keep nothing between matches"
            )
    entry["code"]["trial"] = trial
    if trial != "repeats":
        _log.warning("%s cannot be audited, so the study is not reproducible. %s.", name, cause)


def try_game(
    root: Path, request: Mapping[str, Any], setups: Any, declared: Iterable[str]
) -> tuple[dict[str, str], bool]:
    """`request` has the arguments of `load_game`. Gives the files that the game reads, and whether
    it plays the same with only those, and the declared ones."""
    name = request["game_id"]
    named = (split_reference(str(text))[0] for text in (name, request.get("outcome")))
    code = {path for file in named if file for path in source_hashes(root, file)}
    first, opened = _run_game(root, request, setups)
    if found := _hashes(root, _publishable(root, opened) - code):
        _log.info("%s reads %s, so the evidence holds that too.", name, _listed(found))
    if first is None:
        return found, True
    with _copy(root, {*code, *found, *declared}) as copy:
        try:
            again, strayed = _run_game(copy, request, setups)
            beyond = strayed.outside(copy) | opened.changed
        except InputError:
            again, beyond = None, set()
    if again == first and not beyond:
        return found, True
    cause = (
        f"It uses {_listed(beyond)}. Keep that in the project, unchanged, and open it from the root"
        if beyond
        else "It plays otherwise on a copy of the hashed files. Name what it needs in `files`"
    )
    _log.warning("Nobody else can replay %s, so the study is not reproducible. %s.", name, cause)
    return found, False


def _run_game(root: Path, request: Mapping[str, Any], setups: Any) -> tuple[str | None, Opened]:
    name = request["game_id"]
    child = Child(name, "matchproof.engine.workers.game_trial", root)
    try:
        child.send((root, dict(request), setups))
        if (answer := child.receive()) is None:
            raise InputError(f"{name} failed in random play: {child.death().trouble}. Mend it.")
        return cast(tuple[str | None, Opened], answer)
    finally:
        child.stop()


@contextlib.contextmanager
def _hosted(
    root: Path, entry: PlayerEntry, game: Game, usable: bool = True
) -> Iterator[tuple[PythonPlayer, ProcessHost]]:
    frozen: PlayerEntry = parse_json(canonical_json(entry))
    host = ProcessHost(root, frozen, None)
    try:
        player = PythonPlayer(
            frozen, entry_at(game.entry, entry.get("seat", 0)), root, lambda: host
        )
        if player.refusal and usable:
            raise InputError(player.refusal)
        yield player, host
    finally:
        host.stop()


def _play(
    root: Path, entry: PlayerEntry, game: Game, corpus: Sequence[Setup], seeds: Sequence[int]
) -> tuple[dict[int, list[Action]], Opened]:
    """Its first answers on each seed, against random play."""
    with _hosted(root, entry, game) as (player, host):
        return {seed: _answers(player, game, corpus, seed) for seed in seeds}, host.opened


def _answers(player: Player, game: Game, corpus: Sequence[Setup], seed: int) -> list[Action]:
    seats, setups = len(game.entry["seats"]), {setup["name"]: setup for setup in corpus}
    state, own = player.new_state(), player.entry.get("seat", seed % seats)
    chance = [Player(RANDOM, entry_at(game.entry, seat)) for seat in range(seats)]
    given: list[Action] = []
    try:
        referee = Referee(game, seed, [setups[name] for name in deal(seed, corpus, seats)])
        while not referee.ending and len(given) < _DECISIONS and referee.steps < _STEPS:
            answers: dict[int, Action] = {}
            for seat in referee.asked:
                if seat == own:
                    question = referee.question(seat, state)
                    (outputs,) = complete(player.think([question]))
                    given.append(player.answer(outputs, question))
                    answers[seat] = given[-1]
                else:
                    answers[seat] = chance[seat].answer((), referee.question(seat, PlayerState()))
            referee.advance(answers)
        referee.board.close()
    except (Exception, SystemExit):
        # The fault is the game's, and play will report it.
        return given
    finally:
        player.close(state)
    return given


def _agree(first: Mapping[int, list[Action]], again: Mapping[int, list[Action]]) -> bool:
    """Running out of time says nothing of what it would have chosen."""
    return first.keys() == again.keys() and all(
        one == other or LATE in (one, other)
        for seed in first
        for one, other in zip(first[seed], again[seed], strict=False)
    )


@contextlib.contextmanager
def _copy(root: Path, files: Iterable[str]) -> Iterator[Path]:
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        for file in files:
            Path(folder, file).parent.mkdir(parents=True, exist_ok=True)
            # A published file loses its permissions, and so does this one.
            shutil.copyfile(root / file, Path(folder, file))
        yield Path(folder).resolve()


def _publishable(root: Path, opened: Opened) -> set[str]:
    names = opened.inside(root) - Opened(opened.changed).inside(root)
    return {name for name in names if is_safe_path(name) and not _is_evidence(name)}


def _is_evidence(name: str) -> bool:
    return name.startswith("evidence/")


def _hashes(root: Path, names: Iterable[str]) -> dict[str, str]:
    return {name: sha256(read_file(root / name, MAX_FILE_BYTES, name)) for name in sorted(names)}


def _listed(paths: Iterable[object]) -> str:
    names = sorted(map(str, paths))
    return ", ".join(names[:8]) + (f" and {len(names) - 8:,} more" if names[8:] else "")
