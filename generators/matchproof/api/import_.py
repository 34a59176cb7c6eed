"""`matchproof import`: makes a study of results that were played elsewhere."""

import gc
import os
import re
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

from matchproof.api.result import Result
from matchproof.errors import InputError
from matchproof.kinds import find_kind
from matchproof.kinds.imported.evidence import Account, imported_evidence
from matchproof.kinds.imported.reading.matches import Dialect, read_matches
from matchproof.kinds.suite.imported import imported_suite
from matchproof.kinds.suite.reading.paths import find_sources
from matchproof.kinds.suite.reading.scores import ScoreReader
from matchproof.publish.reports import study_exhibit, study_tables
from matchproof.store.files import project_root
from matchproof.store.formats import PROTOCOL, RUN, SETTINGS, SIGNATURE, SUMS
from matchproof.store.ownership import sealed_files
from matchproof.store.workspace import Workspace
from matchproof.studies.history import differences, states_for
from matchproof.studies.run_file import run_file
from matchproof.studies.stored import StoredStudy, stored_in


def import_results(
    file: str | Path | Sequence[str | Path],
    *,
    name: str,
    title: str | None = None,
    game: str | None = None,
    description: str | None = None,
    baselines: Sequence[str] = (),
    anchor: str | None = None,
    columns: Mapping[str, str] | None = None,
    results: Mapping[str, str] | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
    scale: str | None = None,
    short_runs: str | None = None,
    pattern: str | None = None,
    low: str | float | None = None,
    high: str | float | None = None,
    overwrite: bool = False,
) -> Result:
    """Analyse matches or training scores that come from elsewhere, as the study evidence/NAME.

    Args:
        file: A CSV, JSON Lines or PGN file of matches. Or files and folders of training scores:
            tables, JSON, arrays, evaluations.npz or TensorBoard's event files.
        name: The folder to write in evidence/.
        title: The study's title. The default is its name.
        game: What was played, in words. For scores, the name of their only task.
        description: Where the results come from.
        baselines: Opponents that are met but not ranked.
        anchor: The player whose Elo is 0.
        columns: Maps a field, such as "player_a", to the file's own heading, or to "" to ignore it.
        results: Maps values of the result column to "win", "draw", "loss" or "skip".
        decimal: "." or ",", where the numbers leave that open.
        encoding: The encoding of text that is not UTF-8, UTF-16 or Windows-1252.
        scale: Whether scores without references are "raw" or "normalised".
        short_runs: Whether to "keep" or "drop" training runs that stopped early.
        pattern: What the paths of scores mean, as in "{method}/{task}.csv".
        low: The method, or the score, that counts as 0 on each task.
        high: The method, or the score, that counts as 1 on each task.
        overwrite: Replace an earlier import of that name.

    Returns:
        The study's analysis.

    Raises:
        InputError: A file cannot be read, or could be read in two ways. The message names the
            option that settles it.

    Example:
        ```python
        matchproof.import_results("league.csv", name="spring", game="Air hockey")
        ```
    """
    started = time.monotonic()
    if not re.fullmatch(r"\w[\w.-]{0,99}(?<!\.)", name):
        raise InputError(
            f'"{name}" cannot name a folder in evidence/. Use letters, digits, "-" and "_", and '
            "give anything longer as --title."
        )
    folder = project_root(Path.cwd()) / "evidence" / name
    workspace = Workspace(folder)
    given = [file] if isinstance(file, str | os.PathLike) else file
    sources = find_sources(given, pattern, folder.parent)
    label, reader = sources[0].label, ScoreReader(columns or {}, decimal, encoding, game)
    for_scores = bool(pattern) or (low, high) != (None, None)
    with _without_collections():
        text = reader.read(sources[0], may_be_matches=not for_scores)
        if text is not None and sources[1:]:
            raise InputError(
                f"{label} is no table of method, task, run and score, and matches are imported "
                "from one file. Join the files; or for scores, give --pattern."
            )
        for source in sources[1:]:
            reader.read(source)
    if text is None:
        if baselines or anchor or results:
            raise InputError(
                f"{label} holds scores, and --baseline, --anchor and --result are for "
                "matches. Leave them out."
            )
        protocol, evidence = imported_suite(
            reader.found, title or name, description, scale, short_runs, low, high
        )
    elif scale or short_runs:
        raise InputError(
            f"{label} has no columns method, task, run and score, and --scale and --short-runs are "
            "for such scores. Leave them out, or map the columns, as in --column run=NAME."
        )
    else:
        dialect = Dialect(columns or {}, results or {}, decimal)
        listed = [baselines] if isinstance(baselines, str) else baselines
        played = game or "A game played elsewhere"
        account = Account(title or name, played, description, listed, anchor)
        with _without_collections():
            matches, left_out = read_matches(text, label, dialect)
            protocol, evidence = imported_evidence(matches, left_out, account)
    folder.parent.mkdir(exist_ok=True)
    with workspace.locked():
        stored, files = stored_in(folder), evidence.files
        same = stored and not differences(find_kind, stored.root, stored.protocol, protocol)
        inputs = [path for source in sources for path in source.files]
        _require_room(folder, inputs, files, overwrite or bool(same))
        if stored and same and not overwrite:
            files = files | states_for(stored, protocol)
        folder.mkdir(exist_ok=True)
        run = run_file(started, None, {})
        workspace.seal(f"evidence/{name}", {**files, RUN: run}.items(), {})
        workspace.clear()
    tables = study_tables(protocol, evidence.analysis)[:1]
    return Result(evidence.analysis, tables, exhibit=study_exhibit(StoredStudy(folder), tables))


@contextmanager
def _without_collections() -> Iterator[None]:
    """Rows and records hold no cycles, so the garbage collector would go over them in vain."""
    collecting = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if collecting:
            gc.enable()


def _require_room(
    folder: Path, inputs: Sequence[Path], files: Mapping[str, bytes], overwrite: bool
) -> None:
    """Refuses to replace the source, a played study, or other results unasked. Sealing looks after
    the user's other files."""
    place = f"evidence/{folder.name}"
    if (folder / SETTINGS).exists():
        raise InputError(f"{place} is a study that is played here. Use another name.")
    if folder.is_file():
        raise InputError(f"{place} is a file. Use another name.")
    for name in sorted({*files, *sealed_files(folder), RUN, SUMS, SIGNATURE}):
        if (folder / name).exists() and any(map((folder / name).samefile, inputs)):
            raise InputError(
                f"The import would replace its own source, {place}/{name}. Move that file out of "
                "the folder, or use another name."
            )
    if not (folder / SUMS).exists():
        return
    if not (folder / PROTOCOL).is_file():
        raise InputError(f"{place}/{SUMS} belongs to no study. Move it away, or use another name.")
    if not overwrite and (folder / PROTOCOL).read_bytes() != files[PROTOCOL]:
        raise InputError(
            f"{place} holds other results. Use another name, or replace them with --overwrite."
        )
