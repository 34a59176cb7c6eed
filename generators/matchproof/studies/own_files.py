"""Which of the project's files belong to one entrant: its folder, or else its one file."""

import os
import re
from collections.abc import Collection
from pathlib import Path, PurePosixPath

from matchproof.errors import InputError
from matchproof.store.private import IGNORED, private_files
from matchproof.store.sums import is_safe_path
from matchproof.studies.named import is_evidence

WILDCARD = re.compile(r"[*?[]")
_NOT_UTF8 = re.compile("[\ud800-\udfff]")
# On the site, a script in one of these would run as the author's own.
_PAGES = (".html", ".htm", ".xhtml", ".xht", ".shtml", ".svg", ".svgz", ".xml", ".xsl")
MAX_FILES, MAX_BYTES = 1_000, 2**30


def own_places(pattern: str, paths: Collection[str]) -> dict[str, str]:
    """For each path that the pattern matches, the folder that is its alone, or else the path.

    The folder is the one that stands at the pattern's last wildcard.
    """
    parts = PurePosixPath(pattern).parts
    fixed = next(at for at, part in enumerate(reversed(parts)) if WILDCARD.search(part))
    places = {}
    for path in paths:
        folder = PurePosixPath(path).parents[fixed - 1].as_posix() if fixed else path
        shared = any(other.startswith(f"{folder}/") for other in paths if other != path)
        # `**` may stand for no folder at all, and then it would be the pattern's own.
        is_top = len(PurePosixPath(path).parts) < len(parts)
        places[path] = path if shared or is_top else folder
    return places


def own_files(root: Path, file: str, place: str) -> set[str]:
    """The files at an entrant's place that may be published, which are all that it can read.

    Links are left out, since one could lead to a file of somebody else's.
    """
    inside = (path for path in (root / file, *(root / file).parents) if path != root)
    if any(path.is_symlink() for path in inside if path.is_relative_to(root / place)):
        raise InputError(
            f"{file} is reached by a symbolic link, which could lead to a file of somebody "
            "else's. Put the file itself there."
        )
    if _NOT_UTF8.search(file):
        raise InputError(f"The name of {file} is not UTF-8 text. Rename it.")
    found, size = [], 0
    for folder, folders, names in os.walk(root / place):
        folders[:] = [name for name in folders if name[0] != "." and name != "__pycache__"]
        for path in (Path(folder, name) for name in names):
            name = path.relative_to(root / place).as_posix()
            is_plain = path.is_file() and not path.is_symlink()
            if is_plain and is_safe_path(name) and not _NOT_UTF8.search(name):
                found.append(f"{place}/{name}")
                size += path.stat().st_size
        if len(found) > MAX_FILES or size > MAX_BYTES:
            raise InputError(
                f"{place} holds over {MAX_FILES:,} files or {MAX_BYTES >> 20:,} MB, which is the "
                "limit for one entry. Remove what the agent does not need."
            )
    found = [name for name in found if not (is_evidence(name) or name.lower().endswith(_PAGES))]
    private = private_files(root, [file, *found]) if is_safe_path(place) else {}
    # Where git ignores the entry itself, as it does a folder of hand-ins, that singles out no file.
    allowed = (None, IGNORED) if private.get(file) == IGNORED else (None,)
    return {file, *(name for name in found if private.get(name) in allowed)}
