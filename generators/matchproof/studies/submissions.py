"""Finds what entrants have handed in: the files that a study's patterns match, with their names."""

import contextlib
import glob
import json
import logging
import posixpath
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path, PurePosixPath
from typing import Any, NamedTuple

from matchproof.errors import InputError
from matchproof.players.entries import PlayerEntry, PlayerSettings
from matchproof.store.formats import SETTINGS, Protocol, outside_files
from matchproof.store.sums import is_safe_path
from matchproof.studies.own_files import WILDCARD, own_places
from matchproof.studies.patterns import (
    file_and_attribute,
    is_pattern,
    is_python,
    matched_name,
    matching_paths,
    names_by_folder,
    natural_order,
    player_lists,
)
from matchproof.studies.secret import secret_of
from matchproof.studies.settings import parse_settings
from matchproof.studies.stored import StoredStudy

ENTRANT_MOVE_SECONDS = 10
"""The time limit of a study with entrants that sets none, since one endless loop would stop it."""
_LONGEST_NAME = 150
_log = logging.getLogger(__name__)


class Submission(NamedTuple):
    """What one entrant handed in."""

    name: str
    file: str
    """The Python file or the model, by its path from the project's root."""
    place: str
    """The entrant's own folder, or else that file."""
    request: PlayerSettings
    lacks: str = ""
    """For a folder that holds no entry, a sentence that says so."""

    @property
    def is_handed_in(self) -> bool:
        return not self.lacks


def takes_entrants(root: Path, request: PlayerSettings, played: Sequence[PlayerEntry] = ()) -> bool:
    """Whether the players that it names are someone else's.

    By default that holds for a pattern of Python files, and for one model in each of several
    folders. `played` is the stored study's field, in which such a model may be the author's own.
    """
    if "entrant" in request or not is_pattern(root, request):
        return request.get("entrant", False)
    if is_python(request):
        return True
    own = {entry.get("path") for entry in played if "entrant" not in entry}
    return names_by_folder(request) and own.isdisjoint(matching_paths(root, request))


def request_key(request: PlayerSettings) -> str:
    return json.dumps(request, sort_keys=True)


def entry_patterns(root: Path, settings: Mapping[str, Any]) -> list[str]:
    """Where the study of this study.toml looks for entries."""
    requests = (request for one in player_lists(settings) for request in one)
    return [file_and_attribute(one)[0] for one in requests if takes_entrants(root, one)]


def find_submissions(root: Path, settings: Mapping[str, Any]) -> list[Submission]:
    """Everything that was handed in to the study of this study.toml."""
    found = submissions_by_request(root, [*player_lists(settings)])
    return [one for own in found.values() for one in own]


def submissions_by_request(
    root: Path, lists: Sequence[Sequence[PlayerSettings]]
) -> dict[str, list[Submission]]:
    """The submissions for each request that takes entrants, by `request_key`.

    A folder is one entry. If two patterns of a list match in it, as with an agent.py that loads
    the model.onnx beside it, the first pattern takes it.
    """
    requests = [request for one in lists for request in one]
    open_to_all = [one for one in requests if takes_entrants(root, one)]
    taken = {_usual_name(one) for one in requests if not is_pattern(root, one)}
    found: dict[str, list[Submission]] = {}
    for one_list in lists:
        places: dict[str, str] = {}
        for request in (one for one in one_list if one in open_to_all):
            pattern = file_and_attribute(request)[0]
            matches = _matches(root, request, taken)
            own = [one for one in matches if places.setdefault(one.place, pattern) == pattern]
            found[request_key(request)] = own
    held = [file_and_attribute(one)[0] for one in requests]
    held += [one.file for own in found.values() for one in own]
    for request in (one for one in open_to_all if is_pattern(root, one)):
        for submission in _empty_folders(root, request, open_to_all, held):
            found[request_key(request)].append(submission)
            held.append(submission.file)
    return found


def unplayed_files(root: Path, settings: Mapping[str, Any], protocol: Protocol) -> list[str]:
    """What the patterns of a study.toml match today that its stored study has not seen.

    The settings may be a stranger's, so a pattern that leaves the project matches nothing here.
    """
    seen = {*outside_files(protocol), *(one["path"] for one in protocol.get("refused", ()))}
    lists = lists_inside(settings)
    submissions = [one for own in submissions_by_request(root, lists).values() for one in own]
    paths = [one.file for one in submissions if one.is_handed_in or secret_of(protocol)]
    for request in (request for one in lists for request in one):
        if is_pattern(root, request) and not takes_entrants(root, request):
            paths += matching_paths(root, request)
    return [
        storable_text(path)
        for path in dict.fromkeys(paths)
        if seen.isdisjoint((storable_text(path), _real_path(root, path)))
    ]


def warn_of_unplayed(study: StoredStudy) -> None:
    """Names the files that were added since the run, which its results would silently lack."""
    if SETTINGS not in study.hashes:
        return
    with contextlib.suppress(InputError):
        settings = parse_settings(study.read(SETTINGS), SETTINGS)
        if paths := unplayed_files(study.root, settings, study.protocol):
            folder = study.folder.relative_to(study.root).as_posix()
            _log.warning(
                "The patterns of %s match entries that have not played, and that its results do "
                "not show: %s. Next: matchproof run %s --extend",
                *(folder, ", ".join(paths), folder),
            )


def lists_inside(settings: Mapping[str, Any]) -> list[list[PlayerSettings]]:
    """The lists of players of a study.toml that may be a stranger's, and may be malformed."""
    with contextlib.suppress(InputError, AttributeError, TypeError):
        return [
            [one for one in own if is_safe_path(posixpath.normpath(file_and_attribute(one)[0]))]
            for own in player_lists(settings)
        ]
    return []


def storable_text(text: str) -> str:
    """Text that a protocol can hold, whatever bytes a file's name or an error had in it."""
    return "".join(one if one.isprintable() else ascii(one)[1:-1] for one in text)


def _real_path(root: Path, path: str) -> str:
    real = (root / path).resolve()
    return real.relative_to(root).as_posix() if real.is_relative_to(root) else path


def _usual_name(request: PlayerSettings) -> str:
    file, attribute = file_and_attribute(request)
    return request.get("name") or attribute[1:] or PurePosixPath(file).stem


def _matches(root: Path, request: PlayerSettings, taken: Iterable[str]) -> Iterator[Submission]:
    """An entrant whose name the author's own players have `taken` gets another."""
    pattern, attribute = file_and_attribute(request)
    if not is_pattern(root, request):
        yield Submission(
            _usual_name(request), pattern, pattern, {**request, "player": pattern + attribute}
        )
        return
    if is_python(request) and not attribute:
        return
    paths = [*map(posixpath.normpath, matching_paths(root, request))]
    pattern = posixpath.normpath(pattern)
    for path, place in own_places(pattern, paths).items():
        name = request.get("name") or storable_text(matched_name(pattern, path))[:_LONGEST_NAME]
        name += " (entrant)" if name in taken else ""
        own: PlayerSettings = {**request, "name": name, "player": path + attribute, "entrant": True}
        yield Submission(name, path, place, own)


def split_at_place(pattern: str) -> tuple[str, str]:
    """A pattern such as students/*/agent.py, cut after its last wildcard."""
    parts = PurePosixPath(pattern).parts
    end = 1 + max(
        (at for at, part in enumerate(parts) if WILDCARD.search(part)), default=len(parts)
    )
    return "/".join(parts[:end]), "/".join(parts[end:])


def _empty_folders(
    root: Path, request: PlayerSettings, requests: Sequence[PlayerSettings], held: Sequence[str]
) -> list[Submission]:
    """The folders of entrants who handed in no file of the right name."""
    folders, file = split_at_place(file_and_attribute(request)[0])
    # At the project's root, and below `**`, most folders are nobody's entry.
    if not file or "/" not in folders or "**" in folders:
        return []
    patterns = (file_and_attribute(one)[0] for one in requests)
    wanted = dict.fromkeys(name for at, name in map(split_at_place, patterns) if at == folders)
    found = glob.glob(f"{folders}/", root_dir=root)  # noqa: PTH207
    empty = []
    for place in sorted((Path(one).as_posix() for one in found), key=natural_order):
        if place.endswith(("__pycache__", "__MACOSX")) or any(
            path.startswith(f"{place}/") for path in held
        ):
            continue
        lacks = f"{place} has no {' or '.join(wanted)}.{_misplaced(root / place, wanted)}"
        name = storable_text(matched_name(f"{folders}/{file}", f"{place}/{file}"))[:_LONGEST_NAME]
        empty.append(Submission(name, f"{place}/{file}", place, request, lacks))
    return empty


def _misplaced(folder: Path, wanted: Iterable[str]) -> str:
    """The usual slips are a capital letter, a second ending, and an archive's own folder."""
    for name in wanted:
        for path in sorted([*folder.glob("*"), *folder.glob("[!.]*/*")]):
            if path.name.lower().startswith(PurePosixPath(name).name.lower()):
                return f" It has {path.relative_to(folder).as_posix()}: move that to {name}."
    return ""
