"""Draws a site's matches within a budget of time and bytes, the most telling ones first."""

from collections import deque
from collections.abc import Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from dataclasses import dataclass
from pathlib import Path

import loky

from matchproof.drawing.artist import Artist, ways_to_draw
from matchproof.drawing.cache import DRAWINGS, Cached, DrawingCache
from matchproof.drawing.order import by_priority
from matchproof.drawing.requests import Done, Draw, LoggedMatch
from matchproof.progress import progress
from matchproof.store.formats import CATALOG
from matchproof.store.parsing import parse_json
from matchproof.studies.freeze import worker_spec
from matchproof.studies.stored import StoredStudy

MINUTES, MEGABYTES = 15, 200
# Hosts also limit how many files a site has, so that even a tiny drawing is not free.
_LEAST_BYTES = 10_000
_MOST_FAILURES, _MOST_STRAYS = 3, 20
_MOST_ARTISTS = 8
_SECONDS_WORTH_A_PROCESS = 5


@dataclass
class DrawingBudget:
    """What is left. A cached drawing counts the time that it once took, so that building again
    draws nothing more."""

    seconds: float = 60 * MINUTES
    bytes: float = 1e6 * MEGABYTES


class Gallery:
    """One study's drawings, as they are found in its cache or made."""

    def __init__(self, study: StoredStudy, replays_in_a_browser: bool, spare: Path) -> None:
        self.study, self.drawn = study, dict[int, Cached]()
        self.trouble: str | None = None
        """Why a match could not be drawn."""
        self.strayed = self._in_a_row = 0
        self.given_up = False
        name, protocol = study.folder.name, study.protocol
        self._cache = DrawingCache(study.root / DRAWINGS / name, spare / name, protocol)
        self._artist = Artist(worker_spec(protocol, study.root), ways_to_draw(replays_in_a_browser))
        catalog = parse_json(study.read(CATALOG))["matches"]
        groups = by_priority(protocol, study.records, [entry["match"] for entry in catalog])
        if replays_in_a_browser:
            # It replays any match. These are drawn so that they show before Python has loaded.
            groups = [entry["match"] for entry in catalog], []
        traced = {
            entry["match"]
            for entry in catalog
            if _is_drawn(study.read(entry["trace"]), small_pictures_will_do=replays_in_a_browser)
        }
        self.groups = [[line for line in group if line not in traced] for group in groups]
        self._keys = {line: self._cache.key(study.records[line]) for line in self.wanted}
        self._found: dict[str, Cached] = {}
        self._worlds: set[str] = set()

    @property
    def wanted(self) -> list[int]:
        return [line for group in self.groups for line in group]

    @property
    def without_pixels(self) -> str | None:
        return self._artist.without_pixels

    def fill(self, lines: Sequence[int], budget: DrawingBudget) -> None:
        """Takes from the cache what it has of these matches, and then draws the others in order."""
        twins: dict[str, list[int]] = {}
        for line in lines:
            twins.setdefault(self._keys[line], []).append(line)
        missing = deque[list[int]]()
        for key, same in twins.items():
            if cached := self._found.get(key) or self._cache.find(self.study.records[same[0]]):
                budget.seconds -= 0 if key in self._found else cached.seconds
                if not self._admit(same, cached, budget):
                    return
            else:
                missing.append(same)
        self._draw(missing, budget)

    def tidy(self) -> None:
        if self.wanted:
            # A drawing that is over today's budget stays, and so does the world that it needs.
            kept = (
                self._cache.find(self.study.records[at])
                for at in self._keys.keys() - self.drawn.keys()
            )
            worlds = {one.world.name for one in (*self.drawn.values(), *kept) if one and one.world}
            self._cache.drop_all_but({*self._keys.values(), *(name[:24] for name in worlds)})

    def _admit(self, lines: Sequence[int], cached: Cached, budget: DrawingBudget) -> bool:
        size = len(lines) * max(cached.size, _LEAST_BYTES)
        if cached.world and cached.world.name not in self._worlds:
            size += cached.world.stat().st_size
        if size > budget.bytes:
            return False
        if cached.world:
            self._worlds.add(cached.world.name)
        budget.bytes -= size
        self._found[self._keys[lines[0]]] = cached
        self.drawn |= dict.fromkeys(lines, cached)
        return True

    def _draw(self, missing: deque[list[int]], budget: DrawingBudget) -> None:
        """One artist finds a way that works, and more join it if there is enough to do."""
        label, total, finished = f"Drawing {self.study.folder.name}", len(missing), 0
        artists, idle, has_room = [self._artist], [self._artist], budget.bytes >= _LEAST_BYTES
        most, busy = (
            min(loky.cpu_count(), _MOST_ARTISTS),
            dict[Future[Done], tuple[Artist, list[int]]](),
        )
        threads = ThreadPoolExecutor(most)
        try:
            while True:
                while idle and missing and has_room and budget.seconds > 0 and not self.given_up:
                    progress(label, finished, total)
                    artist, lines = idle.pop(), missing.popleft()
                    record = self.study.records[lines[0]]
                    match = LoggedMatch(record, self.study.logs(lines[0]))
                    future = threads.submit(artist.ask, Draw(match, self._cache.draft(record)))
                    busy[future] = artist, lines
                if not busy:
                    break
                for future in wait(busy, return_when=FIRST_COMPLETED).done:
                    (artist, lines), done = busy.pop(future), future.result()
                    idle.append(artist)
                    finished += 1
                    if cached := self._outcome(lines, done):
                        budget.seconds -= cached.seconds
                        has_room &= self._admit(lines, cached, budget)
                        ahead = min(cached.seconds * len(missing), budget.seconds)
                        if len(artists) < min(most, ahead / _SECONDS_WORTH_A_PROCESS):
                            artists.append(Artist(artist.spec, artist.ways))
                            idle.append(artists[-1])
                    else:
                        budget.seconds -= done.seconds
        finally:
            for artist in artists:
                if busy:
                    artist.interrupt()
                artist.close()
            threads.shutdown()
        if finished:
            progress(label, total, total)

    def _outcome(self, lines: Sequence[int], done: Done) -> Cached | None:
        cached = None if done.trouble else self._cache.keep(self.study.records[lines[0]])
        self._in_a_row = 0 if cached else self._in_a_row + 1
        if done.strayed:
            self.strayed += len(lines)
            self.given_up |= self._in_a_row >= _MOST_STRAYS
        elif not cached:
            self.trouble = self.trouble or done.trouble or "its scenes are not valid"
            self.given_up |= self._in_a_row >= _MOST_FAILURES or not self.drawn
        return cached


def fill_galleries(galleries: Sequence[Gallery], budget: DrawingBudget) -> None:
    """Every study's first group is drawn before any study's second. Each study gets an equal share
    of what is left, and the smallest go first, so that what they do not use goes to the others."""
    for group in (0, 1):
        waiting = [gallery for gallery in galleries if gallery.groups[group]]
        waiting.sort(
            key=lambda one: sum(one.study.records[at]["steps"] for at in one.groups[group])
        )
        for done, gallery in enumerate(waiting):
            left = len(waiting) - done
            seconds, size = budget.seconds / left, budget.bytes / left
            share = DrawingBudget(seconds, size)
            gallery.fill(gallery.groups[group], share)
            budget.seconds -= seconds - share.seconds
            budget.bytes -= size - share.bytes
    for gallery in galleries:
        gallery.tidy()


def _is_drawn(trace: bytes, small_pictures_will_do: bool) -> bool:
    """Before format 3, a trace held up to 150 small pictures of an outside game."""
    shapes = parse_json(trace)["shapes"]
    return bool(shapes) and (small_pictures_will_do or shapes[0].get("kind") != "image")
