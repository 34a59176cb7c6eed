"""The releases of the libraries that a study says it was played with."""

import re
from contextlib import suppress

from matchproof.store.formats import RUN
from matchproof.store.parsing import MAX_FILE_BYTES, FormatError, parse_json
from matchproof.store.sources import Source

_RELEASE = re.compile(r"\d[\w.+]{0,30}", re.ASCII)


async def run_versions(source: Source, folder: str) -> dict[str, object]:
    """Empty if run.json is missing or damaged. It is not hashed, so neither is a fault."""
    with suppress(FormatError):
        run = parse_json(await source.read(f"{folder}/{RUN}", MAX_FILE_BYTES) or b"")
        if isinstance(run, dict) and isinstance(versions := run.get("versions"), dict):
            return versions
    return {}


def other_mujoco(here: str, stated: object) -> str | None:
    """A sentence that names the release here and the stated one, unless they are the same."""
    if not (isinstance(stated, str) and _RELEASE.fullmatch(stated)):
        return f"The study does not say which MuJoCo played it, and this is MuJoCo {here}."
    if stated != here:
        return f"The study says that MuJoCo {stated} played it, and this is MuJoCo {here}."
    return None
