"""`matchproof video`."""

import base64
import logging
import os
import tempfile
from collections.abc import Callable, Mapping, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any, NamedTuple

from matchproof.api.recap import require_played, require_trust, with_matches
from matchproof.api.result import Result
from matchproof.drawing.artist import Artist, ways_to_draw
from matchproof.drawing.requests import CONTAINERS, Film, LoggedMatch
from matchproof.engine.workers.spec import WorkerSpec
from matchproof.errors import InputError, suggest
from matchproof.pages.tables import Column, Table, amount, rounded
from matchproof.store.files import read_json
from matchproof.store.formats import CATALOG, Record
from matchproof.store.records import UNPLAYED, cast_of
from matchproof.studies.freeze import worker_spec
from matchproof.studies.stored import StoredStudy, study_folder

log = logging.getLogger(__name__)


class Footage(NamedTuple):
    """Matches that can be drawn: a stored study's, or a comparison's."""

    label: str
    spec: WorkerSpec
    records: Sequence[Record]
    logs: Callable[[int], Sequence[bytes]]


def record_video(
    study: str | Path,
    match: int | None = None,
    *,
    out: str | Path,
    players: Sequence[str] = (),
    seed: int | None = None,
    overwrite: bool = False,
    trust_game_code: bool = False,
) -> Result:
    """Write a recorded match as a video, with its players' names and points.

    Args:
        study: The study's folder, such as "evidence/main".
        match: The match's line in matches.jsonl, counted from 0. The default is the first of the
            study's catalog.
        out: The file to write. It ends in .mp4, .webm or .gif.
        players: In place of `match`: one player to show, or two to show side by side.
        seed: The seed on which to show `players`. The default is the first that they played.
        overwrite: Replace the file if it exists.
        trust_game_code: Run Python that the study names. It runs with your rights.

    Raises:
        InputError: The game cannot be drawn here, or the replay is not the recorded match.

    Example:
        ```python
        matchproof.record_video("evidence/main", players=["tactician", "centre"], out="pair.mp4")
        ```
    """
    file = _destination(Path(out).expanduser().absolute(), overwrite)
    stored = with_matches(StoredStudy(study_folder(study)))
    spec = worker_spec(stored.protocol, stored.root)
    footage = Footage(stored.folder.name, spec, stored.records, stored.logs)
    names = [players] if isinstance(players, str) else list(players)
    if match is not None and (names or seed is not None):
        raise InputError("A match's number settles who plays, and on what seed. Give only one.")
    if names or seed is not None:
        lines = _lines_of(footage, names, seed)
    elif match is None:
        lines = [read_json(stored.folder / CATALOG, "catalog")["matches"][0]["match"]]
    else:
        lines = [require_played(stored, match)]
    require_trust(stored, trust_game_code, "A video")
    return _film(footage, lines, file)


def film_players(
    footage: Footage,
    players: Sequence[str],
    seed: int | None,
    out: str | os.PathLike[str] | None,
    overwrite: bool,
) -> Result:
    """As `record_video` does for players. Without `out`, only the result holds the video."""
    lines = _lines_of(footage, [players] if isinstance(players, str) else players, seed)
    if out is not None:
        return _film(footage, lines, _destination(Path(out).expanduser().absolute(), overwrite))
    with tempfile.TemporaryDirectory() as folder:
        return _film(footage, lines, Path(folder, "video.mp4"), is_kept=False)


def _film(footage: Footage, lines: Sequence[int], file: Path, is_kept: bool = True) -> Result:
    _write(footage, lines, file)
    records = [footage.records[line] for line in lines]
    rows = [
        (line, cast_of(one["seats"]), str(one["seed"]), _score(one), one["steps"])
        for line, one in zip(lines, records, strict=True)
    ]
    columns = [*map(Column, ("Match", "Players", "Seed", "Points")), Column("Steps", rounded)]
    out = str(file) if is_kept else None
    data = {"out": out, "study": footage.label, "matches": lines, "records": records}
    title = f"Wrote {file}" if is_kept else "A notebook plays this video. To keep it, name a file"
    return _Video(data, Table("video", title, columns, rows), file)


class _Video(Result):
    """A notebook plays it."""

    def __init__(self, data: Mapping[str, Any], table: Table, file: Path) -> None:
        super().__init__(data, [table])
        self._content, self._container = file.read_bytes(), file.suffix.lower()[1:]

    def _repr_html_(self) -> str:
        source = f"{self._container};base64,{base64.b64encode(self._content).decode()}"
        if self._container == "gif":
            return f'<img alt="A video of the matches" src="data:image/{source}">'
        return f'<video controls muted style="max-width: 100%" src="data:video/{source}"></video>'


def _score(record: Record) -> str:
    return " : ".join(map(amount, record["points"]))


def _destination(file: Path, overwrite: bool) -> Path:
    if file.suffix.lower() not in CONTAINERS or file.is_dir():
        endings = ", ".join(CONTAINERS)
        raise InputError(f"{file} names no video. Give --out a file that ends in one of {endings}.")
    if file.exists() and not overwrite:
        raise InputError(f"{file} exists. Choose another --out, or replace it with --overwrite.")
    return file


def _lines_of(footage: Footage, names: Sequence[str], seed: int | None) -> list[int]:
    known = [entry["name"] for entry in footage.spec.players]
    for name in names:
        if name not in known:
            raise InputError(f'{footage.label} has no player "{name}". {suggest(name, known)}')
    if len(names) > 2 or len(set(names)) < len(names):
        raise InputError("A video shows one player, or two side by side. Name no more.")
    by_seed: dict[int, dict[int, Record]] = {}
    for line, record in enumerate(footage.records):
        if record["ending"] not in UNPLAYED and seed in (None, record["seed"]):
            by_seed.setdefault(record["seed"], {})[line] = record
    if not by_seed:
        raise InputError(
            f"{footage.label} played no match on seed {seed}. Its first seed is "
            f"{footage.records[0]['seed']}."
        )
    for block in by_seed.values():
        if names[1:]:
            found = _like_for_like(block, *names)
        else:
            found = [line for line in block if {*names} <= {*block[line]["seats"]}][:1]
        if found:
            return found
    where = "any one seed" if seed is None else f"seed {seed}"
    what = "in the same place " if names[1:] else ""
    raise InputError(
        f"{' and '.join(names)} did not play {what}on {where}. Choose others, or a match's number."
    )


def _like_for_like(block: dict[int, Record], first: str, second: str) -> list[int]:
    """Two matches of one seed that differ only in that these players have changed places. Their
    own meeting, in both seatings, comes before any other."""
    lineups = {(*one["seats"], *one.get("setups", ())): line for line, one in block.items()}
    other, pairs = {first: second, second: first}, []
    for line, record in block.items():
        seats = record["seats"]
        swapped = [other.get(name, name) for name in seats]
        partner = lineups.get((*swapped, *record.get("setups", ())))
        if first in seats and partner is not None:
            pairs.append((second not in seats, seats.index(first), line, partner))
    return list(min(pairs)[2:]) if pairs else []


def _write(footage: Footage, lines: Sequence[int], file: Path) -> None:
    matches = [LoggedMatch(footage.records[line], footage.logs(line)) for line in lines]
    file.parent.mkdir(parents=True, exist_ok=True)
    with (
        tempfile.TemporaryDirectory(prefix=".video-", dir=file.parent) as aside,
        closing(Artist(footage.spec, ways_to_draw())) as artist,
    ):
        draft = Path(aside, f"draft{file.suffix.lower()}")
        done = artist.ask(Film(matches, draft))
        if done.strayed:
            raise InputError(
                f"No video was written, since the match goes otherwise here: {done.trouble}. Make "
                "it on the kind of machine that played it. `matchproof verify` says what differs."
            )
        if done.trouble:
            raise InputError(f"{footage.spec.game['title']} was not drawn: {done.trouble}.")
        draft.replace(file)
    if artist.without_pixels:
        log.warning("The game is drawn as text, since %s.", artist.without_pixels)
