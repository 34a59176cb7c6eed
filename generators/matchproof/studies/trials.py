"""Before play, users' code is tried in the project, and again on a copy of only the hashed files.

The first shows what it reads, and the second whether that is all that it needs.
"""

import contextlib
import logging
import shutil
import tempfile
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from matchproof.engine.match import deal
from matchproof.engine.play import complete
from matchproof.engine.referee import Referee
from matchproof.engine.workers.child import Child
from matchproof.engine.workers.hosts import ProcessHost
from matchproof.engine.workers.opened import Opened
from matchproof.errors import InputError
from matchproof.games.contract import Game, GameEntry, Setup
from matchproof.games.seats import entry_at
from matchproof.games.spaces import Action
from matchproof.games.user_code import source_hashes, split_reference
from matchproof.players.choice import LATE
from matchproof.players.entries import PlayerEntry, Trial, player_files
from matchproof.players.player import Player, PlayerState
from matchproof.players.python.player import PythonPlayer
from matchproof.players.random import RANDOM
from matchproof.store.files import canonical_json, read_file
from matchproof.store.parsing import MAX_FILE_BYTES, parse_json
from matchproof.store.private import private_files
from matchproof.store.sums import is_safe_path, sha256
from matchproof.studies.named import is_evidence, matching_files

TO_REPEAT = (
    "Take chance from luck, random, NumPy or torch, use no clock, and keep nothing between "
    "matches. If it cannot repeat, give it repeatable = false"
)
_VARIES = f"It played the same matches differently twice. {TO_REPEAT}"
_SEEDS = (1, 2, 3)
_DECISIONS = 16
_STEPS = 300
_log = logging.getLogger(__name__)


class GameFacts(NamedTuple):
    """A game as a process with the fixed hash seed finds it, which a verifier's will too."""

    entry: GameEntry
    corpus: list[Setup]
    canary: str


class GameTrial(NamedTuple):
    facts: GameFacts | None
    """None if it failed."""
    files: dict[str, str]
    """The hashes of the files that it reads, besides its code."""
    self_contained: bool
    """Whether the hashed files are all that it needs."""


def declared_files(root: Path, patterns: Iterable[str]) -> dict[str, str]:
    """The hash of each file that a `files` key names."""
    return file_hashes(root, matching_files(root, patterns))


def withhold(root: Path, hashes: dict[str, str], named: Collection[str]) -> dict[str, str]:
    """Takes the private files out of `hashes`, unless they are `named`. Gives each one's reason."""
    private = private_files(root, hashes.keys() - named)
    for path in private:
        del hashes[path]
    return private


def warn_unrepeatable(name: str, cause: str) -> None:
    _log.warning("%s cannot be audited, so the study is not reproducible. %s.", name, cause)


def warn_unreplayable(game: str, cause: str) -> None:
    _log.warning("Nobody else can replay %s, so the study is not reproducible. %s.", game, cause)


def explain_withheld(private: Mapping[str, str]) -> str:
    reasons = _listed(f"{path} {reason}" for path, reason in private.items())
    return (
        f"It uses a file that stays private: {reasons}. If such a file holds no secret, name it in "
        "`files` to publish it"
    )


def require_loading(root: Path, entry: PlayerEntry, game: Game) -> None:
    with _hosted(root, entry, game):
        pass


def try_player(
    root: Path,
    entry: PlayerEntry,
    game: Game,
    corpus: Sequence[Setup],
    shared: Mapping[str, str],
    named: Collection[str],
) -> None:
    """Notes in the entry what it reads, and whether it repeats.

    `shared` is hashed already, and `named` may be hashed even if it is private.
    """
    code = entry["code"]
    if "confined" in code:
        _try_confined(root, entry, game, corpus, named)
        return
    first, opened = _play(root, entry, game, corpus, _SEEDS)
    found = _publishable(root, opened) - {*player_files(entry)}
    private = private_files(root, found.difference(named))
    private |= withhold(root, code["sources"], named)
    if found := found - private.keys():
        entry["files"] = entry.get("files", {}) | file_hashes(root, found)
    hashed = {*shared, *player_files(entry)}
    declared = code.get("trial") == "declared"
    trial: Trial
    if private:
        trial, cause = "unhashed", explain_withheld(private)
    elif opened.changed:
        trial, cause = "varies", f"It rewrites {_listed(opened.changed)}, which it reads"
    elif beyond := opened.unhashed(root, hashed):
        trial, cause = "unhashed", _explain_unhashed(beyond)
    elif declared:
        return
    else:
        trial, cause = _try_on_a_copy(root, entry, game, corpus, hashed, first)
    code["trial"] = trial
    if trial != "repeats":
        warn_unrepeatable(entry["name"], cause)


def _try_confined(
    root: Path, entry: PlayerEntry, game: Game, corpus: Sequence[Setup], named: Collection[str]
) -> None:
    """It always plays on a copy of its hashed files, so all that is open is whether it repeats."""
    code = entry["code"]
    withhold(root, code["sources"], named)
    first, _ = _play(root, entry, game, corpus, _SEEDS)
    if code.get("trial") != "declared":
        code["trial"] = "repeats"
        if not _agree(first, _play(root, entry, game, corpus, _SEEDS[::-1])[0]):
            code["trial"] = "varies"
            warn_unrepeatable(entry["name"], _VARIES)


def _try_on_a_copy(
    root: Path,
    entry: PlayerEntry,
    game: Game,
    corpus: Sequence[Setup],
    hashed: Collection[str],
    first: Mapping[int, list[Action]],
) -> tuple[Trial, str]:
    """Whether it gives its `first` answers again with only the hashed files, and if not, why."""
    with _copy(root, hashed) as copy:
        try:
            again, strayed = _play(copy, entry, game, corpus, _SEEDS[::-1])
            beyond = strayed.outside(copy)
        except InputError:
            again, beyond = {}, set()
    if beyond:
        return "unhashed", _explain_unhashed(beyond)
    if _agree(first, again):
        return "repeats", ""
    if _agree(first, _play(root, entry, game, corpus, _SEEDS[::-1])[0]):
        return "unhashed", "It needs a file that it was not seen to open. Name that in its `files`"
    return "varies", _VARIES


def _explain_unhashed(paths: Iterable[object]) -> str:
    return (
        f"It reads {_listed(paths)}, which cannot be published. Only files in the project can, "
        "opened by a path from its root, outside evidence/ and with no leading dot"
    )


def try_game(
    root: Path,
    request: Mapping[str, Any],
    setups: Any,
    declared: Iterable[str],
    named: Collection[str],
) -> GameTrial:
    """Try a user's own game, to find the files that it reads and whether it needs any others.

    `request` has the arguments of `load_game`.
    """
    name = request["game_id"]
    given = (split_reference(str(text))[0] for text in (name, request.get("outcome")))
    code = {path for file in given if file for path in source_hashes(root, file)}
    first, opened = run_game(root, request, setups)
    used = code | _publishable(root, opened)
    private = private_files(root, used.difference(named))
    found = file_hashes(root, used - code - private.keys())
    if first is None:
        return GameTrial(first, found, True)
    hashed = {*code, *found, *declared}
    if private:
        cause = explain_withheld(private)
    elif opened.changed:
        cause = f"It rewrites {_listed(opened.changed)}, which it reads"
    elif beyond := opened.unhashed(root, hashed):
        cause = _explain_unhashed(beyond)
    elif not (cause := _game_on_a_copy(root, request, setups, hashed, first)):
        return GameTrial(first, found, True)
    warn_unreplayable(name, cause)
    return GameTrial(first, found, False)


def _game_on_a_copy(
    root: Path, request: Mapping[str, Any], setups: Any, hashed: Collection[str], first: GameFacts
) -> str:
    """Why it does not play as at `first` with only the hashed files, if it does not."""
    with _copy(root, hashed) as copy:
        try:
            again, strayed = run_game(copy, request, setups)
        except InputError:
            again, strayed = None, Opened()
        if beyond := strayed.outside(copy):
            return _explain_unhashed(beyond)
    if again and again.canary == first.canary:
        return ""
    return "It plays otherwise on a copy of the hashed files. Name what it needs in `files`"


def run_game(
    root: Path, request: Mapping[str, Any], setups: Any
) -> tuple[GameFacts | None, Opened]:
    """Random play in a process of its own. The facts are None if the game raised an error."""
    name = request["game_id"]
    child = Child(name, "matchproof.engine.workers.game_trial", root)
    try:
        child.send((root, dict(request), setups))
        if (answer := child.receive()) is None:
            raise InputError(f"{name} failed in random play: {child.death().trouble}. Mend it.")
        facts, opened = answer
        return GameFacts(*facts) if facts else None, opened
    finally:
        child.stop()


@contextlib.contextmanager
def _hosted(
    root: Path, entry: PlayerEntry, game: Game
) -> Iterator[tuple[PythonPlayer, ProcessHost]]:
    frozen: PlayerEntry = parse_json(canonical_json(entry))
    host = ProcessHost(root, frozen, None)
    try:
        player = PythonPlayer(
            frozen, entry_at(game.entry, entry.get("seat", 0)), root, lambda: host
        )
        if player.refusal:
            raise InputError(player.refusal)
        yield player, host
    finally:
        host.stop()


def _play(
    root: Path, entry: PlayerEntry, game: Game, corpus: Sequence[Setup], seeds: Sequence[int]
) -> tuple[dict[int, list[Action]], Opened]:
    """A player's first answers on each seed against random play, and the files that it opened."""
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
    return {name for name in names if is_safe_path(name) and not is_evidence(name)}


def file_hashes(root: Path, names: Iterable[str]) -> dict[str, str]:
    return {name: sha256(read_file(root / name, MAX_FILE_BYTES, name)) for name in sorted(names)}


def _listed(paths: Iterable[object]) -> str:
    names = sorted(map(str, paths))
    return ", ".join(names[:8]) + (f" and {len(names) - 8:,} more" if names[8:] else "")
