"""A league's curves, as TensorBoard's event files."""

import contextlib
import time
from collections.abc import Iterable, Iterator, Mapping
from importlib.util import find_spec
from pathlib import Path
from typing import Any, Self

from matchproof.errors import InputError
from matchproof.kinds.league.analysis import CheckpointRating, LeagueAnalysis
from matchproof.kinds.league.design import LeagueProtocol
from matchproof.kinds.league.tables import Wording, steps_of
from matchproof.pages.links import slug
from matchproof.pages.tables import ends

_SUFFIX = ".matchproof"


class Curves:
    """The first run goes in the folder itself, and each other in a folder below it."""

    def __init__(self, folder: Path) -> None:
        if not find_spec("tensorboard"):
            raise InputError("--tensorboard needs TensorBoard. Install it: pip install tensorboard")
        self._folder = folder
        self._logs: dict[Path, _EventLog] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        for log in self._logs.values():
            log.close()

    def write(self, protocol: LeagueProtocol, analysis: LeagueAnalysis) -> None:
        rows, steps = {row["name"]: row for row in analysis["checkpoints"]}, steps_of(protocol)
        for at, run in enumerate(analysis["runs"]):
            folder = self._folder / slug(run["name"].replace(" ", "-")) if at else self._folder
            curve = {
                place if (step := steps[name]) is None else step: rows[name]
                for place, name in enumerate(run["checkpoints"], 1)
            }
            self._logs.setdefault(folder, _EventLog(folder)).show(Wording(protocol), curve)


class _EventLog:
    """Points are added as they come. But Elo is refitted, and a curve of ratings from different
    fits can show a fall that never was. So once they have moved, the whole curve is replaced."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._writer: Any = None
        self._files: set[Path] = set()
        self._shown: dict[int, float] = {}

    def show(self, wording: Wording, curve: Mapping[int, CheckpointRating]) -> None:
        if self._files != self._own_files():
            self._read()
        new = sorted(curve.keys() - self._shown.keys())
        behind = new and new[0] < max(self._shown, default=0)
        if behind or any(_has_moved(curve.get(at), one) for at, one in self._shown.items()):
            self.close()
            for file in self._files:
                # Windows keeps a file that TensorBoard has open. The newer points still prevail.
                with contextlib.suppress(OSError):
                    file.unlink()
            self._shown, new = {}, sorted(curve)
        for step in new:
            self._add(step, _scalars(wording, curve[step]))
            self._shown[step] = curve[step]["strength"]["value"]
        if self._writer:
            self._writer.flush()
        self._files = self._own_files()

    def close(self) -> None:
        if self._writer:
            self._writer.close()
        self._writer = None

    def _own_files(self) -> set[Path]:
        return {*self._folder.glob(f"events.out.tfevents.*{_SUFFIX}")}

    def _read(self) -> None:
        from tensorboard.backend.event_processing.event_file_loader import LegacyEventFileLoader

        self.close()
        self._files, self._shown = self._own_files(), {}
        for file in sorted(self._files):
            for event in LegacyEventFileLoader(str(file)).Load():
                if event.HasField("summary"):
                    self._shown[event.step] = event.summary.value[0].simple_value

    def _add(self, step: int, scalars: Iterable[tuple[str, float]]) -> None:
        from tensorboard.compat.proto.event_pb2 import Event
        from tensorboard.compat.proto.summary_pb2 import Summary
        from tensorboard.summary.writer.event_file_writer import EventFileWriter

        self._writer = self._writer or EventFileWriter(str(self._folder), filename_suffix=_SUFFIX)
        values = [Summary.Value(tag=tag, simple_value=value) for tag, value in scalars]
        event = Event(wall_time=time.time(), step=step, summary=Summary(value=values))
        self._writer.add_event(event)


def _has_moved(row: CheckpointRating | None, shown: float) -> bool:
    """By over a quarter of the way to the end of its interval."""
    if row is None:
        return True
    value, *both = ends(row["strength"])
    reach = max((abs(end - value) for end in both if end is not None), default=0)
    return abs(shown - value) > max(reach / 4, 1e-6 * abs(value))


def _scalars(wording: Wording, row: CheckpointRating) -> Iterator[tuple[str, float]]:
    tag, strength = f"league/{wording.strength.lower()}", row["strength"]
    yield tag, strength["value"]
    for end, value in (("low", strength["low"]), ("high", strength["high"])):
        if value is not None:
            yield f"{tag}_{end}", value
    for one in row["baselines"]:
        words = wording.against(one["name"]).removesuffix(one["name"]).lower().replace(" ", "_")
        yield f"league/{words}{one['name']}", one["score"]["value"]
