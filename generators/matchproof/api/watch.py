"""`matchproof watch`: adds each new checkpoint of a training run to a league."""

import contextlib
import logging
import os
import time
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any, get_type_hints

from matchproof.api.export import export_models
from matchproof.api.intake import CheckpointIntake
from matchproof.api.options import given, spell_out
from matchproof.api.result import Result
from matchproof.engine.workers.executor import Executor
from matchproof.engine.workers.opening import open_executor
from matchproof.errors import InputError
from matchproof.export.destination import remove_model
from matchproof.kinds import find_kind
from matchproof.kinds.league.tables import arrival_line, runs_table
from matchproof.publish.curves import Curves
from matchproof.publish.following import FollowedSite
from matchproof.store.files import project_root
from matchproof.studies.appending import KnownRecords
from matchproof.studies.rounds import UnplayableError
from matchproof.studies.runner import run
from matchproof.studies.stored import StoredStudy, study_folder

_log = logging.getLogger(__name__)
_POLL_SECONDS = 1.0
_NOT_SHARED = ("sources", "skip_refused", "replace", "study", "return")
_EXPORT_OPTIONS = {
    key: hint for key, hint in get_type_hints(export_models).items() if key not in _NOT_SHARED
}
Source = str | os.PathLike[str]


@partial(spell_out, options=_EXPORT_OPTIONS)
def watch_checkpoints(
    study: str | Path,
    *,
    checkpoints: Source | Sequence[Source],
    once: bool = False,
    tensorboard: str | Path | None = None,
    serve: bool = False,
    port: int = 8000,
    workers: int = 1,
    say: Callable[[str], object] = _log.info,
    **options: Any,
) -> Result:
    """Rate a trainer's checkpoints in a league as they appear, until interrupted.

    Each checkpoint is exported first, and loading one can run code that it holds.

    Args:
        study: The league's folder. If it has no study.toml, give `game` and one is written.
        checkpoints: Patterns or folders where checkpoints appear. For torch, add "FILE.py:load".
        once: Rate the checkpoints that are there now, and return.
        tensorboard: A folder to write TensorBoard curves to.
        serve: Show the league's page, which follows the run.
        port: The port for `serve`.
        workers: How many processes to use.
        say: A function that is given a line of text about each checkpoint.
        **options: Options of `export_models`, such as `game`.

    Returns:
        The league's analysis, with the checkpoints that were `rated` and those `skipped`.

    Raises:
        InputError: The folder holds another kind of study, or holds none and no `game` is given.

    Example:
        ```python
        matchproof.watch_checkpoints(
            "evidence/league", checkpoints="runs/*.onnx", game="connect_four", once=True
        )
        ```
    """
    if once and serve:
        raise InputError("--once ends at once, so --serve would show nothing. Leave one out.")
    folder = study_folder(study)
    several = [checkpoints] if isinstance(checkpoints, str | os.PathLike) else checkpoints
    sources = [os.fspath(one) for one in several]
    with contextlib.ExitStack() as stack:
        curves = Curves(Path(tensorboard)) if tensorboard else None
        site = stack.enter_context(FollowedSite(folder, port)) if serve else None
        intake = CheckpointIntake(folder, sources, given(**options))
        watch = _Rater(folder, intake, stack.enter_context(open_executor(workers)), curves, say)
        if not once:
            _log.info("Watching %s (Ctrl-C stops it)", ", ".join(sources))
        with contextlib.suppress(*() if once else [KeyboardInterrupt]):
            watch.follow(once, site)
    data = {"rated": watch.rated, "skipped": intake.skipped}
    if league := watch.league:
        table = runs_table(league.protocol, league.analysis)
        return Result({**league.analysis, **data}, [table])
    if once and intake.skipped:
        raise InputError("Every checkpoint was skipped, so the league is empty.")
    if once:
        raise InputError(f"There is no checkpoint at {', '.join(sources)}. Check the path.")
    return Result(data, [])


class _Rater:
    def __init__(
        self,
        folder: Path,
        intake: CheckpointIntake,
        executor: Executor,
        curves: Curves | None,
        say: Callable[[str], object],
    ) -> None:
        self._folder, self._intake, self._executor = folder, intake, executor
        self._curves, self._say, self._known = curves, say, KnownRecords()
        self.league: StoredStudy | None = None
        self.rated: list[str] = []

    def follow(self, once: bool, site: FollowedSite | None) -> None:
        # A model that was exported just before a kill is rated now.
        self._rate()
        there = {one.path for one in self._intake.waiting()}
        while True:
            waiting = [one for one in self._intake.waiting() if one.path in there or not once]
            for name in self._intake.take(waiting):
                self._rate(name)
                if site:
                    site.refresh(self.league)
            there = {one.path for one in waiting if not one.done and one.holds_up}
            if once and not there:
                return
            if site:
                site.refresh(self.league)
            time.sleep(_POLL_SECONDS)

    def _rate(self, name: str | None = None) -> None:
        folder = self._intake.folder
        while any(folder.glob("*.onnx")):
            try:
                league = run(find_kind, self._folder, self._executor, known=self._known)
            except UnplayableError as error:
                path = (project_root(self._folder) / error.entry.get("path", "")).resolve()
                if path.parent != folder or "checkpoint" not in error.entry["model"]:
                    raise
                if not remove_model(folder, path.name, project_root(self._folder)):
                    raise
                self._intake.skip_model(error.entry["name"], str(error))
                continue
            self.league = league
            protocol, analysis = league.protocol, league.analysis
            if self._curves:
                self._curves.write(protocol, analysis)
            for entry in protocol["players"]:
                if name and "model" in entry and entry["model"]["file"] == f"{name}.onnx":
                    self.rated.append(entry["name"])
                    self._say(arrival_line(protocol, analysis, entry["name"]))
            return
