"""A study as a zip, laid out as the project's root, to verify offline."""

import zipfile
from pathlib import Path

from matchproof.pages.study import Study
from matchproof.store.formats import MATCHES

MAX_HOSTED_BYTES = 25_000_000
MAX_PAGES_BYTES = 10**9
_PART_BYTES = 24_000_000
# What each entry adds to a zip, besides its name twice.
_ENTRY_BYTES = 128


def archive_sizes(study: Study) -> dict[str, int]:
    """Its own files, and those of the studies that it rests on."""
    sizes, waiting, seen = dict[str, int](), [study], {study.digest}
    for one in waiting:
        sizes |= one.sizes
        used = [digest for digest in one.protocol.get("uses", {}).values() if digest not in seen]
        seen.update(used)
        waiting += [study.others[digest] for digest in used if digest in study.others]
    return dict(sorted(sizes.items()))


def archive_parts(study: Study) -> dict[str, list[str]]:
    """The members of each zip, by its name. One zip, unless hosts would refuse its size."""
    parts: list[list[str]] = []
    room = 0
    for path, size in archive_sizes(study).items():
        # By a rule and not by trying, so that any zlib gives the same parts. Records shrink to
        # less than half, since their least orderly part is a hash in hexadecimal.
        packed = size // 2 if path.endswith(f"/{MATCHES}") else size
        needed = packed + _ENTRY_BYTES + 2 * len(path.encode())
        if needed > room:
            parts.append([])
            room = _PART_BYTES
        parts[-1].append(path)
        room -= needed
    if len(parts) == 1:
        return {f"{study.name}.zip": parts[0]}
    return {f"{study.name}-{number}.zip": part for number, part in enumerate(parts, 1)}


def write_archive(file: Path, root: Path, members: list[str]) -> None:
    with zipfile.ZipFile(file, "w") as archive:
        for path in members:
            # A bare ZipInfo has a fixed date, so that the same evidence gives the same zip.
            entry = zipfile.ZipInfo(path)
            entry.external_attr = 0o100644 << 16
            packing = zipfile.ZIP_STORED if path.endswith(".bin") else zipfile.ZIP_DEFLATED
            archive.writestr(entry, (root / path).read_bytes(), packing)
