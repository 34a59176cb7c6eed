"""For `init --from`: each game's runs, exported, and the study that scores them."""

import contextlib
import logging
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from matchproof.api.export import export_models
from matchproof.engine.canary import require_determinism
from matchproof.errors import InputError
from matchproof.export.destination import folder_name, remove_model
from matchproof.export.runs import GameRuns
from matchproof.games.contract import Game
from matchproof.games.load import is_builtin, load_game
from matchproof.games.retired import current_game
from matchproof.games.wrapper_list import wrappers_in_words
from matchproof.publish.starter.study import study_text
from matchproof.store.formats import SETTINGS

_log = logging.getLogger(__name__)
# Enough to check a model against its source. The study is what scores it.
_TRIAL_MATCHES = 3


@dataclass(frozen=True)
class ExportedTask:
    name: str
    game: Game
    study: str
    settings: str
    """The text of its study.toml."""
    models: int
    methods: list[str]


def export_tasks(
    root: Path,
    groups: Sequence[GameRuns],
    outcome: str | None,
    options: Mapping[str, Any],
    files: Sequence[str],
) -> tuple[list[ExportedTask], list[str]]:
    """The tasks, and why each game or checkpoint that is left out was refused.

    `options` are passed on to `export_models`, and `files` to each study.
    """
    tasks, skipped, taken = list[ExportedTask](), list[str](), {"main"}
    (root / "evidence").mkdir(parents=True, exist_ok=True)
    for group in groups:
        name = stem = folder_name(group.label or current_game(group.game)[0])
        for number in range(2, len(taken) + 2):
            name = f"{stem}-{number}" if name.casefold() in taken else name
        taken.add(name.casefold())
        if (root / "evidence" / name / SETTINGS).exists():
            raise InputError(f"{root} has a study called {name} already. Name a new folder.")
        _log.info(
            "Exporting %s checkpoints of %s", len(group.checkpoints), group.label or group.game
        )
        try:
            task, refused = _export(root, group, name, outcome, options, files)
        except InputError as error:
            inside = f" inside {wrappers_in_words(group.wrappers)}" if group.wrappers else ""
            skipped.append(f"All of {group.label or group.game}{inside}: {error}")
        else:
            tasks.append(task)
            skipped += refused
    if not tasks:
        raise InputError("\n".join(["No checkpoint could be exported.", *skipped]))
    return tasks, skipped


def _export(
    root: Path,
    group: GameRuns,
    name: str,
    outcome: str | None,
    options: Mapping[str, Any],
    files: Sequence[str],
) -> tuple[ExportedTask, list[str]]:
    with contextlib.chdir(root):
        game = load_game(
            group.game,
            root,
            arguments=group.arguments or None,
            wrappers=group.wrappers,
            outcome=outcome,
        )
        if not is_builtin(group.game):
            require_determinism(game, game.corpus())
        exported = export_models(
            *group.checkpoints,
            game=group.game,
            arguments=group.arguments or None,
            wrappers=group.wrappers or None,
            outcome=outcome,
            out=f"models/{name}",
            pattern=group.pattern,
            matches=_TRIAL_MATCHES,
            skip_refused=True,
            **options,
        )
    models, refused = [], [*exported["skipped"].values()]
    for model in exported["models"]:
        if group.pattern and not model["method"]:
            # Outside its run, a suite would take it for a method of its own.
            remove_model(root / "models" / name, Path(model["path"]).name, root)
            refused.append(f"{model['checkpoint']} is at the same step as another file of its run.")
        else:
            models.append(model)
    greedy = [one.mode for one in group.zoo] == ["greedy"] * len(group.checkpoints)
    settings = study_text(game, f"models/{name}", outcome, task=True, greedy=greedy, files=files)
    methods = sorted({model["method"] or model["name"] for model in models})
    task = ExportedTask(name, game, f"evidence/{name}", settings, len(models), methods)
    return task, refused
