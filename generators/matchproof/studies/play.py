"""Plays slots, in shards, wherever the executor sends them, and saves matches as they finish."""

import contextlib
import logging
import threading
import time
from collections import Counter, deque
from collections.abc import Callable, Container, Iterator, Mapping, Sequence
from functools import cache, partial
from itertools import accumulate, pairwise
from typing import TypeAlias

from matchproof.engine.match import FAULT_WORDS, Outcome, Slot, unplayed
from matchproof.engine.play import Engine, complete
from matchproof.engine.workers import child
from matchproof.engine.workers.executor import Crash, Executor
from matchproof.engine.workers.pool import Pool
from matchproof.engine.workers.shards import cut_shards
from matchproof.engine.workers.spec import WorkerSpec
from matchproof.games.load import is_builtin
from matchproof.players.kind import kind_of
from matchproof.progress import progress
from matchproof.store.records import UNPLAYED, Played, make_played, slot_of
from matchproof.store.workspace import Workspace

_log = logging.getLogger(__name__)
# A shard hands over what it has finished after this long.
_SECONDS = 5.0
_DIED = "its worker process died"

Unpacked: TypeAlias = Callable[[], Played]
"""A finished match, which is compressed when it is called for. Doing that for many in a row is
quicker than between the steps of the others."""


def play_slots(
    spec: WorkerSpec,
    slots: Sequence[Slot],
    executor: Executor | None,
    workspace: Workspace | None = None,
    rounds: Sequence[int] | None = None,
    resumed: Mapping[Slot, Played] | None = None,
) -> list[Played]:
    """Plays the slots that are not `resumed`, and saves them in the workspace as they finish.

    With no executor it plays none. `rounds` are the lengths of the rounds that the slots make up,
    each of which is played as it would be alone.
    """
    results = {slot: resumed[slot] for slot in slots if slot in resumed} if resumed else {}
    if executor:
        results = {at: one for at, one in results.items() if one.record["ending"] not in UNPLAYED}
    if results and executor:
        _log.info("Resuming: %s of %s matches were kept.", f"{len(results):,}", f"{len(slots):,}")
    progress("Playing", len(results), len(slots))
    shards = _cut(spec.engine, slots, rounds, results) if executor else []
    # A cluster's workers share no disk.
    journal = workspace if isinstance(executor, Pool) else None
    while executor and shards:
        unfinished: list[list[Slot]] = []
        for shard, matches in _play_shards(executor, spec, shards, journal):
            if workspace:
                workspace.keep(matches)
            results.update((slot_of(match.record), match) for match in matches)
            progress("Playing", len(results), len(slots))
            left, size = [slot for slot in shard if slot not in results], len(matches)
            unfinished += (left[at : at + size] for at in range(0, len(left), size))
        shards = unfinished
    played = [
        results.get(slot) or make_played(spec.game, slot, unplayed(slot, "unrun")) for slot in slots
    ]
    _warn_of_troubles(played)
    return played


def _cut(
    engine: Engine, slots: Sequence[Slot], rounds: Sequence[int] | None, done: Container[Slot]
) -> list[list[Slot]]:
    """Matches with a Python player get shards of their own, since the clock may cut those."""
    shards, python = [], _python_players(engine)
    for start, end in pairwise(accumulate([len(slots)] if rounds is None else rounds, initial=0)):
        timed = [slot for slot in slots[start:end] if not python.isdisjoint(slot.seats)]
        fixed = [slot for slot in slots[start:end] if python.isdisjoint(slot.seats)]
        for own in filter(None, (timed, fixed)):
            for shard in cut_shards(engine, own):
                shards.append([own[at] for at in shard if own[at] not in done])
    return [shard for shard in shards if shard]


def _python_players(engine: Engine) -> set[str]:
    return {name for name, entry in engine.entries.items() if kind_of(entry).runs_own_code}


def _play_shards(
    executor: Executor, spec: WorkerSpec, shards: Sequence[list[Slot]], journal: Workspace | None
) -> Iterator[tuple[list[Slot], list[Played]]]:
    """A shard that kills its worker is played again match by match, so only the guilty fail."""
    crashed: list[list[Slot]] = []
    for at, matches in executor.map(_play_job, spec, [(shard, journal) for shard in shards]):
        if isinstance(matches, Crash):
            crashed.append(shards[at])
        else:
            yield shards[at], matches
    for shard in crashed:
        # A lone job might run in this process, and a game that we ship has no guilty match.
        if spec.plays_apart or (not is_builtin(spec.game["id"]) and len(shard) > 1):
            for at, matches in executor.map(_play_job, spec, [([one], None) for one in shard]):
                alone = [shard[at]]
                yield alone, _failed(spec, alone, _DIED) if isinstance(matches, Crash) else matches
        else:
            yield shard, _failed(spec, shard, _DIED)


def _play_job(spec: WorkerSpec, job: tuple[Sequence[Slot], Workspace | None]) -> list[Played]:
    slots, journal = job
    with _saving(journal) as finished:
        return play_shard(spec, slots, finished)


def play_shard(
    spec: WorkerSpec, slots: Sequence[Slot], finished: Callable[[Unpacked], object] | None = None
) -> list[Played]:
    """The matches, in order. `finished` is also given each as it ends.

    Nothing says beforehand how long a Python player thinks. So a shard that has one stops between
    matches after some seconds, and gives those that it has played.
    """
    engine, deadline, played = spec.engine, time.monotonic() + _SECONDS, dict[Slot, Outcome]()

    @cache
    def pack(slot: Slot) -> Played:
        return make_played(spec.game, slot, played[slot])

    def keep(slot: Slot, outcome: Outcome) -> None:
        played[slot] = outcome
        if finished:
            finished(partial(pack, slot))

    waves = [slots]
    if _python_players(engine) & {name for slot in slots for name in slot.seats}:
        # No model's last bits may depend on where the clock cuts.
        engine = engine.unbatched
        waves = [*complete(engine.waves(slots))]
    try:
        with _reporting_silence(engine):
            for wave in waves:
                complete(engine.play(wave, keep))
                if finished and time.monotonic() > deadline:
                    break
    except MemoryError:
        return _failed(spec, slots, "it ran out of memory")
    return [pack(slot) for slot in slots if slot in played]


@contextlib.contextmanager
def _saving(journal: Workspace | None) -> Iterator[Callable[[Unpacked], object]]:
    """Saves the matches that it is given while their shard goes on, as one slow match may."""
    unsaved, over = deque[Unpacked](), threading.Event()

    def save() -> None:
        if journal and (matches := [unsaved.popleft()() for _ in range(len(unsaved))]):
            # The whole shard is saved again at its end, which reports a full disk.
            with contextlib.suppress(OSError):
                journal.keep(matches)

    def save_at_intervals() -> None:
        while not over.wait(2 * _SECONDS):
            save()

    saver = threading.Thread(target=save_at_intervals, daemon=True)
    saver.start()
    try:
        yield unsaved.append
    except KeyboardInterrupt:
        save()
        raise
    finally:
        over.set()
        saver.join()


def _failed(spec: WorkerSpec, slots: Sequence[Slot], trouble: str) -> list[Played]:
    return [make_played(spec.game, slot, unplayed(slot, "failed", trouble)) for slot in slots]


def _warn_of_troubles(played: Sequence[Played]) -> None:
    counts: Counter[str] = Counter()
    examples: dict[str, Played] = {}
    for match in played:
        record = match.record
        faults = zip(record["seats"], record.get("forfeits", ()), strict=False)
        verb = "forfeited" if record["ending"] == "forfeit" else "failed"
        causes = [f"{name} {FAULT_WORDS[fault]} and {verb}" for name, fault in faults if fault]
        if not causes and record["ending"] == "failed":
            causes = ["Play failed"]
        for cause in causes:
            counts[cause] += 1
            examples.setdefault(cause, match)
    for cause, count in counts.items():
        example = examples[cause]
        _log.warning(
            "%s in %s match%s, first on seed %s%s",
            *(cause, f"{count:,}", "es" if count > 1 else "", example.record["seed"]),
            f": {example.trouble}" if example.trouble else ".",
        )


@contextlib.contextmanager
def _reporting_silence(engine: Engine) -> Iterator[None]:
    """Warn when a user's game has been silent for long, since no time limit may stop it."""
    over = threading.Event()
    if not is_builtin(engine.game.entry["id"]):
        threading.Thread(target=_warn_of_silence, args=(engine, over), daemon=True).start()
    try:
        yield
    finally:
        over.set()


def _warn_of_silence(engine: Engine, over: threading.Event) -> None:
    before = told = None
    while not over.wait(child.SILENT_SECONDS):
        if (now := engine.stepping) and now == before and now != told:
            _log.warning(
                "%s has been silent for over %.0f seconds, at step %s of seed %s.",
                *(engine.game.entry["id"], child.SILENT_SECONDS, now[1] + 1, now[0].seed),
            )
            told = now
        before = now
