"""Records why an entry was left out, with the files by which a verifier can try it again."""

import contextlib
import posixpath
import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from matchproof.engine.match import FAULT_WORDS
from matchproof.errors import InputError
from matchproof.players.entries import ModelEntry, PlayerEntry, main_file, player_files
from matchproof.players.model.graph import MAX_MODEL_BYTES, graph_parts, parse_graph
from matchproof.players.model.notes import local_path_in_notes
from matchproof.store.files import path_from_root, read_file
from matchproof.store.formats import Protocol, Refusal
from matchproof.store.manifest import MANIFEST
from matchproof.store.parsing import size_limit
from matchproof.store.private import CREDENTIAL, private_files
from matchproof.store.records import Played
from matchproof.store.sums import sha256
from matchproof.studies.own_files import own_files
from matchproof.studies.submissions import Submission, find_submissions, storable_text

_LONGEST_MESSAGE = 600
_FOLDERS = re.compile(r"(?<![\w.*/…:)\]])(?:/|[A-Za-z]:\\+)(?:[^\s/\\'\":]+(?:/|\\+))+")


class FailedEntriesError(Exception):
    """Entrants failed matches that have no rival to forfeit to. The study must go on without them,
    or those seeds would count for nobody."""

    def __init__(self, failures: dict[str, Played]) -> None:
        self._failures = failures
        """The first such match of each, by the path of its entry."""

    def refusals(self, root: Path, settings: Mapping[str, Any]) -> list[Refusal]:
        handed_in = {one.file: one for one in find_submissions(root, settings)}
        found: list[Refusal] = []
        for path, match in self._failures.items():
            if path not in handed_in:
                raise InputError(
                    f"{path} cannot play. {failure_in_words(match)} Mend or remove it."
                )
            refusal = refuse(root, handed_in[path], InputError(failure_in_words(match)))
            found.append({**refusal, "seed": match.record["seed"]})
        return found


def require_no_failed_entrant(protocol: Protocol, played: Iterable[Played]) -> None:
    entrants = {one["name"]: main_file(one) for one in protocol["players"] if "entrant" in one}
    failures: dict[str, Played] = {}
    for match in played if entrants else ():
        record = match.record
        for name, fault in zip(record["seats"], record.get("forfeits", ()), strict=False):
            if fault and record["ending"] == "failed" and name in entrants:
                failures.setdefault(entrants[name], match)
    if failures:
        raise FailedEntriesError(failures)


def failure_in_words(match: Played) -> str:
    fault = next(filter(None, match.record["forfeits"]))
    cause = f": {match.trouble}" if match.trouble else "."
    return f"On seed {match.record['seed']} it {FAULT_WORDS[fault]}{cause}"


def refuse(
    root: Path,
    submission: Submission,
    error: Exception,
    seat: int = 0,
    earlier: Protocol | None = None,
) -> Refusal:
    """An entry that `earlier` left out too, and that has not changed, keeps the reason that it had.

    A message may hold an address or a time, and the study should not change with that.
    """
    refusal: Refusal = {
        "name": submission.name,
        "path": storable_text(submission.file),
        "reason": reason_of(root, error),
        "files": publishable_files(root, submission),
    }
    if seat:
        refusal["seat"] = seat
    for stored in earlier.get("refused", ()) if earlier and refusal["files"] else ():
        if _without_numbers(stored) == _without_numbers(refusal):
            return stored
    return refusal


def _without_numbers(refusal: Refusal) -> Refusal:
    return {**refusal, "reason": re.sub(r"0x\w+|\d+", "", refusal["reason"])}


def standing_refusal(
    root: Path, submission: Submission, failed: Sequence[Refusal]
) -> Refusal | None:
    """Its refusal among those that `failed` a match, unless its files have changed since."""
    for refusal in (one for one in failed if one["path"] == submission.file):
        if refusal["files"] == publishable_files(root, submission):
            return refusal
    return None


def reason_of(root: Path, error: Exception) -> str:
    kind = "" if isinstance(error, InputError) else f"{type(error).__name__}: "
    return public_message(root, f"{kind}{error}")


def public_message(root: Path, text: str) -> str:
    """An error on one line, of a bounded length, and without the folders of this machine."""
    line = " ".join(text[: 10 * _LONGEST_MESSAGE].replace(f"{root}/", "").split())
    line = storable_text(_FOLDERS.sub("…/", line))
    if len(line) > _LONGEST_MESSAGE:
        # The file and the line of the error come last.
        return f"{line[: _LONGEST_MESSAGE - 153]} … {line[-150:]}"
    return line


def publishable_files(root: Path, submission: Submission) -> dict[str, str]:
    """The hashes of a bad entry's files. None, unless all that it is made of may be published."""
    with contextlib.suppress(InputError, OSError, UnicodeError):
        if submission.is_handed_in:
            names = sorted(own_files(root, submission.file, submission.place))
            if not submission.file.endswith(".py"):
                beside = posixpath.join(posixpath.dirname(submission.file), MANIFEST)
                names = [name for name in names if name in (submission.file, beside)]
            names = [path_from_root(root, name) for name in names]
            _require_nothing_private(root, names)
            return {name: sha256(read_file(root / name, size_limit(name), name)) for name in names}
    return {}


def require_fit_to_enter(root: Path, entry: PlayerEntry) -> None:
    """Refuses an entry that loads, but would later stop the study or its site for everyone."""
    for name in player_files(entry):
        if (root / name).stat().st_size > (limit := size_limit(name)):
            raise InputError(f"{name} is over the limit of {limit >> 20} MB. Make it smaller.")
    _require_nothing_private(
        root, [name for name in player_files(entry) if name.lower().endswith(".onnx")]
    )


def require_harmless_model(root: Path, path: str, listed: ModelEntry | None) -> None:
    """A model runs in the referee's process, where nothing confines or interrupts it.

    `listed` is what the entrant's own manifest says of it.
    """
    if listed and listed.get("preprocessing", {}).get("wrappers"):
        raise InputError(
            f"The manifest beside {path} names wrappers, which are Python, and would run "
            "unconfined. Hand in a Python agent that applies them and runs the model."
        )
    model = parse_graph(path, read_file(root / path, MAX_MODEL_BYTES, path))
    if any(getattr(part, "op_type", "") == "Loop" for part in graph_parts(model)):
        raise InputError(
            f"{path} has a Loop, which might never end. Export it without one, or hand in a "
            "Python agent that runs it."
        )


def _require_nothing_private(root: Path, names: Sequence[str]) -> None:
    for name, reason in private_files(root, names).items():
        if reason == CREDENTIAL:
            raise InputError(f"{name} {reason}, so it cannot be published. Take the key out of it.")
    for name in (name for name in names if name.lower().endswith(".onnx")):
        try:
            model = parse_graph(name, read_file(root / name, size_limit(name), name))
        except InputError:
            continue
        if local_path_in_notes(model):
            raise InputError(
                f"{name} has a path of its author's machine in its notes, and would publish it. "
                "`matchproof export` writes a copy without notes."
            )
