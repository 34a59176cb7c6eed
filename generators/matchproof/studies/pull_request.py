"""Checks what merging a commit would change, and lays that over a copy of the project.

Nothing of the commit is trusted. Its files are read from git's objects, so that no attribute, link
or hook of its own has any effect, and every rule comes from HEAD.
"""

import io
import subprocess
import tarfile
from collections.abc import Sequence
from fnmatch import fnmatchcase
from pathlib import Path

from matchproof.errors import InputError
from matchproof.store.files import write_file
from matchproof.store.sums import is_safe_path
from matchproof.studies.own_files import MAX_BYTES, MAX_FILES
from matchproof.studies.submissions import split_at_place, storable_text

_PLAIN_FILES = ("100644", "100755")
_NAMED = 5


class RuleError(Exception):
    """The change breaks a rule for entrants."""


def changed_place(root: Path, commit: str, patterns: Sequence[str], author: str | None) -> str:
    """The one entrant's folder that the commit changes. `patterns` say where entries lie."""
    if _git(root, "rev-parse", "--show-prefix").strip():
        raise InputError(
            f"{root} is not the top of its git repository. Try the entry's folder instead."
        )
    listing = _git(root, "diff", "--name-only", "--no-renames", "-z", f"HEAD...{_id(root, commit)}")
    paths = [*filter(None, listing.decode(errors="backslashreplace").split("\0"))]
    places = {path: _place_of(path, patterns) for path in paths}
    if outside := [path for path in paths if not places[path]]:
        home = " or ".join(dict.fromkeys(split_at_place(pattern)[0] for pattern in patterns))
        raise RuleError(
            f"It changes {_listed(outside)}. An entrant may change only their own {home}."
        )
    if not (changed := sorted({*places.values()})):
        raise RuleError("It changes nothing.")
    if changed[1:]:
        raise RuleError(f"It changes several entries: {_listed(changed)}. Change only your own.")
    (place,) = changed
    if author and Path(place).name not in (
        author.lower(),
        f"{author.lower()}.py",
        f"{author.lower()}.onnx",
    ):
        raise RuleError(
            f"It changes {storable_text(place)}, but {author} sent it. Name your entry after your "
            f"login, in small letters: {author.lower()}."
        )
    return place


def copy_with_change(root: Path, commit: str, place: str, copy: Path) -> Path:
    """Fills the folder `copy` with the project as HEAD has it, and `place` as the commit has it."""
    listing = _git(root, "ls-tree", "-r", "-l", "-z", _id(root, commit), "--", place)
    blobs, size = {}, 0
    for line in filter(None, listing.decode(errors="backslashreplace").split("\0")):
        about, _, path = line.partition("\t")
        mode, _, blob, length = about.split()
        if mode not in _PLAIN_FILES:
            raise RuleError(f"{storable_text(path)} is a link or a submodule. Hand in plain files.")
        # A .gitattributes would change the bytes that others check out, and so break the hashes.
        if not is_safe_path(path):
            raise RuleError(
                f"{storable_text(path)} is a hidden file, or has a colon, a backslash or a control "
                "character in its name. Remove or rename it."
            )
        blobs[path], size = blob, size + int(length)
    if len(blobs) > MAX_FILES or size > MAX_BYTES:
        raise RuleError(
            f"{place} holds over {MAX_FILES:,} files or {MAX_BYTES >> 20:,} MB, which is the limit "
            "for one entry. Remove what the agent does not need."
        )
    with tarfile.open(fileobj=io.BytesIO(_git(root, "archive", "HEAD"))) as archive:
        others = (one for one in archive if not f"{one.name}/".startswith(f"{place}/"))
        archive.extractall(copy, (one for one in others if one.isfile()), filter="data")
    for path, blob in blobs.items():
        write_file(copy / path, _git(root, "cat-file", "blob", blob))
    return copy


def _place_of(path: str, patterns: Sequence[str]) -> str:
    """The entrant's folder or file that holds this path, if any does."""
    parts = path.split("/")
    for folder, file in map(split_at_place, patterns):
        wanted = folder.split("/")
        deep_enough = len(parts) > len(wanted) if file else len(parts) == len(wanted)
        if deep_enough and all(map(fnmatchcase, parts, wanted)):
            return "/".join(parts[: len(wanted)])
    return ""


def _id(root: Path, commit: str) -> str:
    return (
        _git(root, "rev-parse", "--verify", "--end-of-options", f"{commit}^{{commit}}")
        .decode()
        .strip()
    )


def _git(root: Path, *words: str) -> bytes:
    command = ["git", "-c", "core.fsmonitor=false", "--literal-pathspecs", *words]
    done = subprocess.run(command, cwd=root, capture_output=True, check=False)
    if done.returncode:
        said = done.stderr.decode(errors="replace").strip().rstrip(".")
        raise InputError(
            f"git cannot compare that commit with HEAD: {said}. Fetch it, and check its name."
        )
    return done.stdout


def _listed(paths: Sequence[str]) -> str:
    more = f" and {len(paths) - _NAMED:,} more" if paths[_NAMED:] else ""
    return ", ".join(map(storable_text, paths[:_NAMED])) + more
