"""`matchproof init`."""

import logging
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from matchproof.api.result import Result
from matchproof.engine.canary import require_determinism
from matchproof.errors import InputError
from matchproof.export.destination import folder_name
from matchproof.games.contract import Game
from matchproof.games.load import is_builtin, load_game
from matchproof.games.user_code import source_hashes, split_reference
from matchproof.pages.tables import Column, Table
from matchproof.publish.starter import hosting
from matchproof.publish.starter.scaffold import write_site_sources
from matchproof.publish.starter.study import study_text
from matchproof.store.cloning import warn_of_clones
from matchproof.store.files import canonical_json, write_file
from matchproof.store.formats import SETTINGS

_log = logging.getLogger(__name__)
_STUDY = f"evidence/main/{SETTINGS}"
_DEMO_GAME = "connect_four"


def init_project(
    directory: str | Path,
    *,
    game: str | None = None,
    arguments: Mapping[str, Any] | None = None,
    outcome: str | None = None,
) -> Result:
    """Write a project with one study of this game, its site, and a workflow that publishes it.

    Python files that the game or the outcome rule names are copied in. No file is replaced.
    Without a game, the study ranks connect four's scripted players, and runs as it is.
    """
    root = Path(directory).expanduser().resolve()
    if (root / _STUDY).exists():
        raise InputError(f"{directory} is a project already. Edit {_STUDY}, or name a new folder.")
    if root.exists() and not root.is_dir():
        raise InputError(f"{directory} is a file. Name a folder.")
    canonical_json(dict(arguments or {}))
    game_id, code = _bring_in((game or _DEMO_GAME).strip(), root)
    rule, more_code = _bring_in(outcome or "", root)
    files = code | more_code
    for name, data in files.items():
        if (root / name).exists() and (root / name).read_bytes() != data:
            raise InputError(f"{root / name} exists, and is not the file named. Rename one.")
    # The game is tried before anything is written, from the copies that the project will have.
    with tempfile.TemporaryDirectory() as spare:
        for name, data in files.items():
            write_file(Path(spare, name), data)
        home = root if files and all((root / name).exists() for name in files) else Path(spare)
        loaded = load_game(game_id, home, arguments=arguments, outcome=rule or None)
        if not is_builtin(game_id):
            require_determinism(loaded, loaded.corpus())
        title = " ".join(root.name.split()) or loaded.entry["title"]
        files |= _own_files(loaded, home, title, rule or None, demo=game is None)
    done = _write(root, files, title)
    warn_of_clones(root, code | more_code)
    return _report(str(directory), done, demo=game is None)


def _bring_in(reference: str, root: Path) -> tuple[str, dict[str, bytes]]:
    """The reference as the project will write it, and the files of any Python that it names."""
    named, rest = split_reference(reference)
    if not named:
        return reference, {}
    path = Path(named).expanduser().resolve()
    path = path if path.exists() else root / named
    if not path.is_file():
        raise InputError(f"There is no file {named}. Check the path.")
    base = root if path.is_relative_to(root) else path.parent
    name = path.relative_to(base).as_posix()
    return name + rest, {file: (base / file).read_bytes() for file in source_hashes(base, name)}


def _own_files(
    game: Game, root: Path, title: str, outcome: str | None, demo: bool
) -> dict[str, bytes]:
    entry, source = game.entry, hosting.installed_source()
    models = f"models/{folder_name(entry['id'])}"
    needed: list[str] = []
    if not is_builtin(entry["id"]):
        from matchproof.games.adapters.needs import modules_needed

        needed += modules_needed(entry, root, list(game.corpus()))
    texts = {
        f"{models}/.gitkeep": "",
        "README.md": hosting.readme_text(title, source),
        "requirements.txt": hosting.requirements_text(needed),
        ".gitattributes": hosting.GIT_ATTRIBUTES,
        ".gitignore": hosting.GIT_IGNORE,
        hosting.WORKFLOW: hosting.workflow_text(source),
        _STUDY: study_text(game, models, outcome, demo),
    }
    return {name: text.encode() for name, text in texts.items()}


def _write(root: Path, files: Mapping[str, bytes], title: str) -> dict[str, str]:
    """The study comes last, so that after a failure the command can be run again."""
    done = dict.fromkeys(write_site_sources(root, title), "written")
    for name, data in files.items():
        path = root / name
        earlier = path.read_bytes() if path.exists() else None
        if earlier is None:
            write_file(path, data)
            done[name] = "written"
        elif name in (".gitattributes", ".gitignore"):
            missing = [line for line in data.splitlines() if line not in earlier.splitlines()]
            if missing:
                write_file(path, b"\n".join([earlier.rstrip(b"\r\n"), *missing, b""]))
            done[name] = "added to" if missing else "kept"
        else:
            done[name] = "kept"
            if earlier != data and name in ("requirements.txt", hosting.WORKFLOW):
                _log.warning(f"{name} was there already. See that it suits `matchproof verify`.")
    return dict(sorted(done.items()))


def _report(directory: str, done: Mapping[str, str], demo: bool) -> Result:
    steps = ["matchproof run evidence/main", "matchproof serve"]
    steps = steps if demo else ["matchproof export CHECKPOINT...", *steps]
    notes = [f"Next, in {directory}:", *(f"  {step}" for step in steps)]
    columns = [Column("File"), Column("")]
    table = Table("files", f"A project in {directory}", columns, [*done.items()], notes)
    return Result({"directory": directory, "files": done}, [table])
