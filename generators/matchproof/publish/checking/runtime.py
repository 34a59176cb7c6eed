"""Is a served site's runtime the one that `install_runtime` would write?"""

import io
import struct
import zipfile
from collections.abc import Mapping, Sequence
from typing import Any

from matchproof.pages.study import Study
from matchproof.publish.outline import OUTLINE
from matchproof.publish.runtime import (
    OWN_PYTHON,
    QUANTILES,
    excerpt_of,
    may_need_numpy,
    mujoco_release,
    own_files,
    quantile_table,
)
from matchproof.publish.site.commands import video_command
from matchproof.store.formats import SUMS
from matchproof.store.parsing import MAX_FILE_BYTES, FormatError, parse_json
from matchproof.store.sources import Source
from matchproof.store.sums import sha256
from matchproof.verify.records import first_difference
from matchproof.verify.verification import runs_any_outside_code

# The last record of a zip archive: how many files it lists, the length of the list, and its place.
_END = struct.Struct("<4s4x2H2L2x")


async def runtime_problems(
    source: Source,
    studies: Sequence[Study],
    bundled: bool,
    quantiles: Mapping[str, float],
) -> list[tuple[str, str]]:
    """Each path at fault, with words that read on from it.

    The packages that an outside game imports are the author's own, and nothing here vouches for
    them.
    """
    problems: list[tuple[str, str]] = []
    for path, expected in own_files(studies, bundled).items():
        served = await _read(source, path)
        if served != expected and not (path == OWN_PYTHON and _same_members(served, expected)):
            problems.append((path, "is not the file that this version of matchproof ships"))
    table, wanted = _parse(await _read(source, QUANTILES)), quantile_table(quantiles)
    shared = {key: table.get(key) for key in wanted}
    if difference := first_difference(shared, wanted):
        problems.append((QUANTILES, f"holds a wrong quantile: {difference}"))
    protocols = {study.folder: study.protocol for study in studies}
    for study in studies:
        folder, protocol = study.folder, study.protocol
        path = f"matchproof/{folder}.json"
        provision = _parse(await _read(source, path))
        archives = provision.get("archives")
        parts = [protocols[part] for part in protocol.get("uses", ()) if part in protocols]
        own_code = any(map(runs_any_outside_code, [protocol, *parts]))
        sums = await _read(source, f"{folder}/{SUMS}")
        if provision.get("sums") != sha256(sums):
            problems.append((path, f"does not name this {SUMS}"))
        elif not _quotes(provision.get("hashes"), sums):
            problems.append((path, f"gives other hashes than {SUMS} does"))
        elif not isinstance(archives, dict) or not (own_code or [*archives] == [OWN_PYTHON]):
            problems.append((path, "has the browser load code that the study does not need"))
        elif provision.get("numpy") and not may_need_numpy(study):
            problems.append((path, "has the browser load a NumPy that the study does not need"))
        elif not _states(provision, study):
            problems.append((path, "gives the study other abilities or commands than its pages do"))
        if not own_code and not _has_usual_abilities(study):
            problems.append((OUTLINE, f"misstates what {folder} can do in a browser"))
    return problems


def _states(provision: Mapping[str, Any], study: Study) -> bool:
    able, barred = study.abilities, provision.get("barred")
    return (
        able.runs == (not provision.get("objection"))
        and isinstance(barred, dict)
        and sorted(barred) == list(able.barred)
        and provision.get("drawn") == list(able.drawn)
        and provision.get("robot") == bool(able.worlds)
        and provision.get("mujoco") == mujoco_release(study)
        and provision.get("video") == video_command(study)
    )


def _has_usual_abilities(study: Study) -> bool:
    """Whether a study states the abilities that it must have if it has no code of its own."""
    able = study.abilities
    return able.runs == (not study.played_elsewhere) and not (
        able.barred or able.drawn or able.worlds or able.mujoco
    )


def _quotes(hashes: object, sums: bytes) -> bool:
    try:
        return hashes == excerpt_of(sums)
    except FormatError:
        return False


async def _read(source: Source, path: str) -> bytes:
    try:
        return await source.read(path, MAX_FILE_BYTES) or b""
    except FormatError:
        return b""


def _parse(data: bytes) -> dict[str, Any]:
    try:
        value = parse_json(data)
    except FormatError:
        return {}
    return value if isinstance(value, dict) else {}


def _same_members(served: bytes, expected: bytes) -> bool:
    """Another zlib packs the same files into other bytes.

    Nothing else may differ, or a browser might find other files in the archive than Python does.
    """
    try:
        with zipfile.ZipFile(io.BytesIO(served)) as theirs:
            ours = zipfile.ZipFile(io.BytesIO(expected))
            start, count = theirs.start_dir, len(ours.namelist())
            listed = len(expected) - _END.size - ours.start_dir
            return (
                served[start + listed :] == _END.pack(b"PK\5\6", count, count, listed, start)
                and _listing(theirs) == _listing(ours)
                and all(theirs.read(name) == ours.read(name) for name in ours.namelist())
            )
    except Exception:
        # A damaged archive fails in as many ways as it has fields.
        return False


def _listing(archive: zipfile.ZipFile) -> list[tuple[str, int, int]]:
    return [(one.orig_filename, one.file_size, one.compress_type) for one in archive.infolist()]
