"""What `verify` was pointed at: studies, and the source to read them from."""

import contextlib
import tempfile
import urllib.parse
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from matchproof.errors import InputError
from matchproof.store.copies import ArchiveCopy, WebCopy
from matchproof.store.files import project_root
from matchproof.store.formats import PROTOCOL, SUMS
from matchproof.store.sources import FolderSource, Source
from matchproof.studies.stored import study_folder


@dataclass(frozen=True)
class Target:
    root: Path
    source: Source
    studies: list[str]
    """Folders, by path from the root."""
    is_site: bool = False


@contextlib.contextmanager
def open_target(given: str | Path) -> Iterator[Target]:
    with tempfile.TemporaryDirectory() as copies:
        if str(given).lower().startswith(("http://", "https://")):
            yield _on_the_web(str(given), Path(copies))
        elif not Path(given).exists():
            raise InputError(
                f"There is nothing at {given}. Name a study's folder, a built site, an archive, or "
                "an address that starts with https://."
            )
        elif study_folder(given).is_dir():
            yield _on_disk(study_folder(given))
        else:
            with contextlib.closing(ArchiveCopy(Path(given), Path(copies))) as archive:
                sums = [name for name in archive.names if name.endswith(f"/{SUMS}")]
                if not sums:
                    raise InputError(f"{given} holds no study. Download the study's archive again.")
                yield Target(archive.folder, archive, [name.rpartition("/")[0] for name in sums])


def _on_disk(folder: Path) -> Target:
    if (folder / SUMS).exists() or (folder / PROTOCOL).exists():
        root = project_root(folder)
        return Target(root, FolderSource(root), [folder.relative_to(root).as_posix()])
    root = folder.parent if folder.name == "evidence" else folder
    studies = sorted(path.parent for path in root.glob(f"evidence/[!.]*/{PROTOCOL}"))
    if not studies:
        raise InputError(f"{folder} holds no evidence. Make it with `matchproof run`.")
    return Target(root, FolderSource(root), [path.relative_to(root).as_posix() for path in studies])


def _on_the_web(url: str, copies: Path) -> Target:
    parts = urllib.parse.urlsplit(url)
    raise InputError(f"{parts} {WebCopy}")
