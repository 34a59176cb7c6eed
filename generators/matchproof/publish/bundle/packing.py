"""From a built site to its zip."""

import tempfile
import zipfile
from collections.abc import Sequence
from pathlib import Path

from matchproof.errors import InputError
from matchproof.pages.study import Study
from matchproof.publish.archive import write_archive
from matchproof.publish.bundle.disk import as_script, for_disk, read_by_pages
from matchproof.publish.outline import OUTLINE


def require_replaceable_bundle(file: Path) -> None:
    if file.suffix.lower() != ".zip" or file.is_dir():
        raise InputError(f"--bundle writes a zip, and {file} is none. Name one, as in paper.zip.")
    if file.exists() and not _is_a_bundle(file):
        raise InputError(
            f"{file} is not a bundle that matchproof built, and a build would replace it. Choose "
            "another name."
        )


def _is_a_bundle(file: Path) -> bool:
    try:
        with zipfile.ZipFile(file) as archive:
            return OUTLINE in archive.namelist()
    except zipfile.BadZipFile:
        return False


def pack(site: Path, studies: Sequence[Study], file: Path) -> None:
    hashed = {site / path for study in studies for path in study.sizes}
    for page in site.rglob("*.html"):
        if page not in hashed:
            text = for_disk(page.read_bytes().decode(errors="surrogateescape"))
            page.write_bytes(text.encode(errors="surrogateescape"))
    for source in read_by_pages(studies):
        path, text = as_script(source, (site / source).read_bytes().decode(errors="replace"))
        (site / path).parent.mkdir(parents=True, exist_ok=True)
        (site / path).write_bytes(text.encode())
    members = sorted(one.relative_to(site).as_posix() for one in site.rglob("*") if one.is_file())
    file.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=file.parent, prefix=f".{file.name}-") as aside:
        write_archive(Path(aside, "draft"), site, members)
        Path(aside, "draft").replace(file)
