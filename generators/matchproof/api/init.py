"""`matchproof init`."""

import contextlib
import logging
import os
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from matchproof.api.options import given
from matchproof.api.result import Result
from matchproof.engine.canary import require_determinism
from matchproof.errors import InputError
from matchproof.export.destination import folder_name
from matchproof.games.contract import Game, WrapperRequest
from matchproof.games.load import is_builtin, load_game
from matchproof.games.wrapper_list import read_wrappers
from matchproof.pages.tables import Column, Table, rounded
from matchproof.players.entries import OutputKind
from matchproof.publish.starter import hosting
from matchproof.publish.starter.game_files import GameFiles
from matchproof.publish.starter.leaderboard import leaderboard_files
from matchproof.publish.starter.scaffold import write_site_sources
from matchproof.publish.starter.seating import sides_of
from matchproof.publish.starter.study import ENTRIES, study_text, suite_text
from matchproof.store.cloning import warn_of_clones
from matchproof.store.files import canonical_json, write_file
from matchproof.store.formats import SETTINGS
from matchproof.store.schema import require_schema

_log = logging.getLogger(__name__)
_STUDY = f"evidence/main/{SETTINGS}"
_DEMO_GAME = "connect_four"


def init_project(
    directory: str | Path,
    *,
    game: str | None = None,
    arguments: Mapping[str, Any] | None = None,
    wrappers: Sequence[WrapperRequest] | None = None,
    outcome: str | None = None,
    logs: str | Path | None = None,
    pattern: str | None = None,
    output: OutputKind | None = None,
    normaliser: str | None = None,
    leaderboard: bool = False,
) -> Result:
    """Start a project: one study of a game, its site, and a workflow that publishes it.

    Python files that the game or the outcome rule names are copied in, with the data files that the
    game opens. No existing file is replaced.

    Args:
        directory: The project's folder. It may exist already.
        leaderboard: Write a project that takes entries by pull request, and runs itself on GitHub.
        game: The game's name. Without one, the study ranks connect four's scripted players, and
            runs as it is.
        arguments: Keyword arguments for the game's constructor.
        wrappers: Wrappers to put around the game, innermost first.
        outcome: Where a match's points come from: "return", "info:KEY" or "FILE.py:name".
        logs: A folder of training runs. Every checkpoint in it is exported, and the project gets a
            study for each game and a suite over them. Loading a checkpoint can run code that it
            holds.
        pattern: What the paths in `logs` mean, unless they follow RL Zoo's layout. For example,
            "{game}/{method}/seed{run}/model.zip".
        output: As for `export_models`.
        normaliser: As for `export_models`.

    Raises:
        InputError: The game cannot be loaded or played, or `logs` holds nothing to export.

    Example:
        ```python
        matchproof.init_project("my-study", game="gymnasium:CartPole-v1")
        ```
    """
    root = Path(directory).expanduser().resolve()
    if (root / _STUDY).exists():
        raise InputError(f"{directory} is a project already. Edit {_STUDY}, or name a new folder.")
    if root.exists() and not root.is_dir():
        raise InputError(f"{directory} is a file. Name a folder.")
    canonical_json(dict(arguments or {}))
    if wrappers:
        require_schema(
            "solo.settings",
            {"game": "", "players": ["random"], "wrappers": [*wrappers]},
            "An option",
        )
    options = given(output=output, normaliser=normaliser)
    if logs is not None and leaderboard:
        raise InputError("A leaderboard ranks what entrants hand in. Leave out --from.")
    if logs is not None:
        return _from_runs(
            str(directory), root, Path(logs), pattern, game, arguments, wrappers, outcome, options
        )
    for option in given(pattern=pattern, **options):
        raise InputError(f"--{option} describes training runs. Name their folder with --from.")
    brought = GameFiles(root)
    game_id = brought.add_game((game or _DEMO_GAME).strip(), arguments)
    rule, files = brought.add_rule(outcome), brought.files
    brought.require_room()
    # The game is tried before anything is written, from the copies that the project will have.
    with tempfile.TemporaryDirectory() as spare:
        for name, data in files.items():
            write_file(Path(spare, name), data)
        home = root if files and all((root / name).exists() for name in files) else Path(spare)
        try:
            with contextlib.chdir(home if files else Path.cwd()):
                loaded = load_game(
                    game_id, home, arguments=arguments, wrappers=wrappers, outcome=rule
                )
                if not is_builtin(game_id):
                    require_determinism(loaded, loaded.corpus())
                title = " ".join(root.name.split()) or loaded.entry["title"]
                if leaderboard:
                    own = _leaderboard_files(loaded, home, title, rule, brought.assets)
                else:
                    own = _own_files(loaded, home, title, rule, game is None, brought.assets)
        except InputError as error:
            raise brought.explain(error, home) from error.__cause__
    done = _write(root, files | own, title)
    _warn_of_files(brought)
    if leaderboard:
        steps = [f"Next, in {directory}:", f"  matchproof try {ENTRIES}/example"]
        return _report(
            str(directory), done, [*steps, "Then set it up on GitHub, as README.md says."]
        )
    steps = _next_steps(str(directory), game is None, [*sides_of(loaded.entry)])
    return _report(str(directory), done, steps)


def _from_runs(
    directory: str,
    root: Path,
    logs: Path,
    pattern: str | None,
    game: str | None,
    arguments: Mapping[str, Any] | None,
    wrappers: Sequence[WrapperRequest] | None,
    outcome: str | None,
    options: Mapping[str, Any],
) -> Result:
    from matchproof.api.tasks import export_tasks
    from matchproof.export.runs import find_runs

    groups, left = find_runs(logs.expanduser().absolute(), pattern, game, root, arguments)
    brought = GameFiles(root)
    rule, code = brought.add_rule(outcome), brought.files
    for group in groups:
        group.arguments |= arguments or {}
        group.wrappers = read_wrappers(wrappers) if wrappers else group.wrappers
        group.game = brought.add_game(group.game, group.arguments)
    brought.require_room()
    for name, data in code.items():
        write_file(root / name, data)
    tasks, skipped = export_tasks(root, groups, rule, options, brought.assets)
    skipped = [*left.values(), *skipped]
    title = " ".join(root.name.split()) or "Suite"
    files = code | _project_files([task.game for task in tasks], root, title)
    files |= {f"{task.study}/{SETTINGS}": task.settings.encode() for task in tasks}
    # A project is published, and the paths of its author's machine should not be.
    reasons = [one.replace(str(logs.expanduser().absolute()), "LOGS") for one in skipped]
    files[_STUDY] = suite_text(title, {task.name: task.study for task in tasks}, reasons).encode()
    made = _report(directory, _write(root, files, title), [])
    _warn_of_files(brought)
    rows = [(task.name, task.study, task.models, ", ".join(task.methods)) for task in tasks]
    columns = [Column("Task"), Column("Study"), Column("Models", rounded), Column("Methods")]
    notes = [*(f"Left out: {one}" for one in skipped), *_next_steps(directory, ready=True)]
    keys = ("name", "study", "models", "methods")
    listed = [{key: getattr(task, key) for key in keys} for task in tasks]
    table = Table("tasks", f"A suite in {directory}", columns, rows, notes)
    return Result({**made.data, "tasks": listed, "skipped": skipped}, [table])


def _warn_of_files(brought: GameFiles) -> None:
    for name, reason in brought.withheld.items():
        _log.warning(f"{name} {reason}, so it was not copied. Copy it yourself if it is needed.")
    warn_of_clones(brought.root, brought.files)


def _own_files(
    game: Game, root: Path, title: str, outcome: str | None, demo: bool, assets: Sequence[str]
) -> dict[str, bytes]:
    models = f"models/{folder_name(game.entry['id'])}"
    return {
        f"{models}/.gitkeep": b"",
        **{f"{models}/{side}/.gitkeep": b"" for side in sides_of(game.entry)},
        **_project_files([game], root, title),
        _STUDY: study_text(game, models, outcome, demo, files=assets).encode(),
    }


def _leaderboard_files(
    game: Game, root: Path, title: str, outcome: str | None, assets: Sequence[str]
) -> dict[str, bytes]:
    files = _project_files([game], root, title)
    del files[hosting.WORKFLOW]
    texts = leaderboard_files(game, title, hosting.installed_source())
    texts[_STUDY] = study_text(game, "", outcome, files=assets, leaderboard=True)
    return files | {name: text.encode() for name, text in texts.items()}


def _project_files(games: Sequence[Game], root: Path, title: str) -> dict[str, bytes]:
    source, needed = hosting.installed_source(), list[str]()
    for game in games:
        if not is_builtin(game.entry["id"]):
            from matchproof.games.adapters.needs import modules_needed

            found = modules_needed(game.entry, root, list(game.corpus()))
            needed += [module for module in found if module not in needed]
    texts = {
        "README.md": hosting.readme_text(title, source),
        "requirements.txt": hosting.requirements_text(needed),
        ".gitattributes": hosting.GIT_ATTRIBUTES,
        ".gitignore": hosting.GIT_IGNORE,
        hosting.WORKFLOW: hosting.workflow_text(source),
    }
    return {name: text.encode() for name, text in texts.items()}


def _write(root: Path, files: Mapping[str, bytes], title: str) -> dict[str, str]:
    """The study comes last, so that after a failure the command can be run again."""
    done = dict.fromkeys(write_site_sources(root, title), "written")
    for name, data in files.items():
        path = root / name
        earlier = path.read_bytes() if path.is_file() else b""
        if not os.path.lexists(path):
            write_file(path, data)
            done[name] = "written"
        elif name in (".gitattributes", ".gitignore") and not path.is_symlink():
            missing = [line for line in data.splitlines() if line not in earlier.splitlines()]
            if missing:
                write_file(path, b"\n".join([earlier.rstrip(b"\r\n"), *missing, b""]))
            done[name] = "added to" if missing else "kept"
        else:
            done[name] = "kept"
            if earlier != data and name.endswith(("requirements.txt", ".gitattributes", ".yml")):
                _log.warning(f"{name} was there already. See that it suits `matchproof verify`.")
    return dict(sorted(done.items()))


def _next_steps(directory: str, ready: bool, sides: Sequence[str] = ()) -> list[str]:
    steps = ["matchproof run evidence/main", "matchproof serve"]
    exports = [f"matchproof export CHECKPOINT... --seat {side}" for side in sides]
    if not ready:
        steps[:0] = exports or ["matchproof export CHECKPOINT..."]
    return [f"Next, in {directory}:", *(f"  {step}" for step in steps)]


def _report(directory: str, done: Mapping[str, str], notes: Sequence[str]) -> Result:
    columns = [Column("File"), Column("")]
    table = Table("files", f"A project in {directory}", columns, [*done.items()], notes)
    return Result({"directory": directory, "files": done}, [table])
