"""`matchproof import`."""

import re
import time
from collections.abc import Mapping, Sequence
from pathlib import Path

from matchproof.api.result import Result
from matchproof.errors import InputError
from matchproof.kinds.imported.evidence import Account, imported_evidence
from matchproof.kinds.imported.reading.matches import Dialect, read_matches
from matchproof.publish.reports import study_tables
from matchproof.store.files import project_root, read_file
from matchproof.store.formats import PROTOCOL, RUN, SETTINGS, SUMS
from matchproof.store.parsing import dump_json
from matchproof.store.workspace import Workspace
from matchproof.studies.runner import describe_run

MAX_IMPORT_BYTES = 256 * 2**20


def import_results(
    file: str | Path,
    *,
    name: str,
    title: str | None = None,
    game: str | None = None,
    description: str | None = None,
    baselines: Sequence[str] = (),
    anchor: str | None = None,
    columns: Mapping[str, str] | None = None,
    results: Mapping[str, str] | None = None,
    decimal: str | None = None,
    encoding: str = "utf-8",
    overwrite: bool = False,
) -> Result:
    """Make evidence/NAME from a CSV or JSON Lines file of matches. Returns its analysis.

    `columns` maps a field, such as "player_a", to the file's own heading, or to "" to ignore it.
    `results` maps other values of the result to "win", "draw" or "loss".
    """
    started = time.monotonic()
    if not re.fullmatch(r"\w[\w.-]{0,99}(?<!\.)", name):
        raise InputError(
            f'"{name}" cannot name a folder in evidence/. Use letters, digits, "-" and "_", and '
            "give anything longer as --title."
        )
    text = _decode(read_file(Path(file).expanduser(), MAX_IMPORT_BYTES), str(file), encoding)
    matches = read_matches(text, str(file), Dialect(columns or {}, results or {}, decimal))
    listed = [baselines] if isinstance(baselines, str) else baselines
    account = Account(title or name, game or "A game played elsewhere", description, listed, anchor)
    protocol, evidence = imported_evidence(matches, account)
    folder = project_root(Path.cwd()) / "evidence" / name
    folder.parent.mkdir(exist_ok=True)
    workspace = Workspace(folder)
    with workspace.locked():
        _require_room(folder, evidence.files[PROTOCOL], overwrite)
        folder.mkdir(exist_ok=True)
        run = dump_json(describe_run(time.monotonic() - started), indent=1)
        workspace.seal(f"evidence/{name}", {**evidence.files, RUN: run}.items(), {})
        workspace.clear()
    return Result(evidence.analysis, study_tables(protocol, evidence.analysis)[:1])


def _decode(data: bytes, label: str, encoding: str) -> str:
    try:
        text = data.decode(encoding).removeprefix("\ufeff")
    except LookupError:
        raise InputError(f'There is no text encoding "{encoding}". Try cp1252 or utf-16.') from None
    except UnicodeError:
        text = "\0"
    if "\0" in text:
        raise InputError(
            f"{label} is not {encoding} text. Save it as CSV in UTF-8, or name its encoding, as in "
            "--encoding cp1252 or --encoding utf-16."
        )
    return text


def _require_room(folder: Path, protocol: bytes, overwrite: bool) -> None:
    if (folder / SETTINGS).exists():
        raise InputError(
            f"evidence/{folder.name} is a study that is played here. Use another name."
        )
    if (folder / SUMS).exists() and not overwrite:
        earlier = folder / PROTOCOL
        if not earlier.is_file() or earlier.read_bytes() != protocol:
            raise InputError(
                f"evidence/{folder.name} holds other results. Use another name, or replace them "
                "with --overwrite."
            )
