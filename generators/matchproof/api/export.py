"""`matchproof export`."""

import glob
import math
import os
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, Literal, cast, get_args

from matchproof.api.result import Result
from matchproof.errors import InputError, suggest
from matchproof.export.checked import Checked, export_checkpoint
from matchproof.export.destination import folder_name, manifest_for, save_models
from matchproof.export.naming import Naming, fill, name_checkpoints
from matchproof.export.source import Request
from matchproof.export.trial import play_trial
from matchproof.pages.tables import Column, Table, amount, whole
from matchproof.players.entries import Declared, OutputKind, Preprocessing
from matchproof.players.random import RANDOM
from matchproof.progress import progress
from matchproof.store.files import project_root, read_file
from matchproof.store.formats import SETTINGS
from matchproof.store.schema import require_schema
from matchproof.studies.freeze import open_game
from matchproof.studies.settings import MAX_SETTINGS_BYTES, parse_settings

MAX_MATCHES = 10_000
_LOADER = re.compile(r".+\.py:\w+")
_GAME_KEYS = ("game", "arguments", "outcome", "cap", "opening")
_COLUMNS = {
    "path": Column("Model"),
    "status": Column("Status"),
    "output": Column("Gives"),
    "observations": Column("Observations", whole),
    "largest_difference": Column("Largest difference", "{:.1e}".format),
    "mean_return": Column("Return", amount),
}


def export_models(
    *sources: str | os.PathLike[str],
    game: str | None = None,
    name: str | None = None,
    out: str | os.PathLike[str] | None = None,
    pattern: str | None = None,
    method: str | None = None,
    run: str | int | None = None,
    budget: str | None = None,
    about: str | None = None,
    output: OutputKind | None = None,
    output_name: str | None = None,
    activation: str | None = None,
    normaliser: str | os.PathLike[str] | None = None,
    frames: int | None = None,
    frame_axis: Literal["first", "last"] | None = None,
    frame_padding: Literal["zero", "repeat"] | None = None,
    action_map: Sequence[float | Sequence[float]] | None = None,
    arguments: Mapping[str, Any] | None = None,
    outcome: str | None = None,
    cap: int | None = None,
    expect_return: float | None = None,
    matches: int = 10,
    inputs: Mapping[str, str] | None = None,
    axes: Sequence[int] | None = None,
    divide_by: float | None = None,
    value_name: str | None = None,
) -> Result:
    """Export checkpoints to ONNX, check each against its source in real play, and list it in the
    folder's manifest.

    A source is a Stable-Baselines3 .zip, an .npz of layers, an .onnx file or a glob of these. With
    a source FILE.py:load, that function builds a torch module from each of the others. Loading a
    checkpoint can run code that it holds. The manual's "Export checkpoints" explains each option.
    """
    loader, paths = _find_sources([os.fspath(source) for source in sources])
    stated = _given(method=method, run=None if run is None else str(run))
    namings = name_checkpoints(paths, pattern, name, stated)
    words = cast(Declared, _given(budget=budget, about=about))
    steps = cast(
        Preprocessing,
        _given(
            frames=frames,
            frame_axis=frame_axis,
            frame_padding=frame_padding,
            action_map=action_map,
            axes=None if axes is None else list(axes),
            divide_by=divide_by,
        ),
    )
    for naming in namings:
        options = {"player": naming.name, **naming.declared, **words, **steps}
        require_schema("player", options, "An option")
    _check_numbers(output, matches, expect_return)
    root = project_root(Path.cwd())
    settings = _study_settings(root, game) | _given(arguments=arguments, outcome=outcome, cap=cap)
    of_game = {key: settings[key] for key in _GAME_KEYS if key in settings}
    require_schema("solo.settings", {**of_game, "players": ["random"]}, f"{SETTINGS} or an option")
    played = open_game(settings, root, stored=False)
    game_id = played.entry["id"]
    folder = Path(out) if out is not None else _usual_folder(root, settings, game_id)
    manifest_for(folder, game_id)

    shared = Request(
        Path(),
        played.entry,
        steps,
        loader,
        output,
        output_name,
        activation,
        roles=inputs or {},
        value_name=value_name,
    )
    requests = [_request(shared, naming, normaliser) for naming in namings]
    least = -math.inf
    if expect_return is not None:
        chance = play_trial("random", played, RANDOM, None, matches).mean_return
        least = expect_return - abs(expect_return - chance) / 2
    checked: dict[str, Checked] = {}
    for naming, request in zip(namings, requests, strict=True):
        progress("Exporting", len(checked), len(namings))
        checked[naming.name] = export_checkpoint(request, played, f"{naming.name}.onnx", matches)
        checked[naming.name].entry.update(cast(Any, naming.declared | words))
    progress("Exporting", len(namings), len(namings))
    kept = {key: model for key, model in checked.items() if model.mean_return >= least}
    replaced = save_models(folder, game_id, kept) if kept else set()
    statuses = dict.fromkeys(kept, "written") | dict.fromkeys(replaced, "replaced")
    rows = [
        _row(naming, checked[naming.name], folder, statuses.get(naming.name, "not written"))
        for naming in namings
    ]
    notes = _notes(rows, len(played.entry["seats"]), matches, least)
    cells = [[row[key] for key in _COLUMNS] for row in rows]
    table = Table("models", f"Models for {game_id}", list(_COLUMNS.values()), cells, notes)
    ok = len(kept) == len(checked)
    return Result({"ok": ok, "game": game_id, "matches": matches, "models": rows}, [table], ok)


def _row(naming: Naming, model: Checked, folder: Path, status: str) -> dict[str, Any]:
    return {
        "name": naming.name,
        "checkpoint": str(naming.checkpoint),
        "path": str(folder / model.entry["file"]),
        "status": status,
        **{key: model.entry.get(key) for key in ("sha256", "output", "method", "run", "step")},
        "mode": model.mode,
        "observations": model.observations,
        "largest_difference": model.largest_difference,
        "mean_return": model.mean_return,
        "forfeits": model.forfeits,
    }


def _notes(rows: Sequence[dict[str, Any]], seats: int, matches: int, least: float) -> list[str]:
    points = "margin of points over random" if seats == 2 else "points"
    notes = [
        f"The return is the mean {points} in {matches} match{'es' * (matches > 1)}. The difference "
        "is from the checkpoint's own outputs in that play."
    ]
    for row in rows:
        if row["forfeits"]:
            notes.append(f"{row['name']} forfeited {row['forfeits']} by an illegal action.")
        if row["mean_return"] < least:
            notes.append(
                f"{row['name']} is below {amount(least)}, halfway from random play to the expected "
                "return. If it was trained on normalised observations, give --normaliser."
            )
    return notes


def _given(**options: Any) -> dict[str, Any]:
    return {key: value for key, value in options.items() if value is not None}


def _check_numbers(output: str | None, matches: int, expect_return: float | None) -> None:
    kinds = get_args(OutputKind)
    if output is not None and output not in kinds:
        raise InputError(f'There is no kind of output "{output}". {suggest(output, kinds)}')
    if not 1 <= matches <= MAX_MATCHES:
        raise InputError(f"--matches is {matches}. Give a number from 1 to {MAX_MATCHES:,}.")
    if expect_return is not None and not math.isfinite(expect_return):
        raise InputError(f"--expect-return is {expect_return}. Give the return seen in training.")


def _find_sources(sources: Sequence[str]) -> tuple[str | None, list[Path]]:
    loaders = [source for source in sources if _LOADER.fullmatch(source)]
    if len(loaders) > 1:
        raise InputError(f"{' and '.join(loaders)} both build modules. Export with one at a time.")
    paths = [path for source in sources if source not in loaders for path in _expand(source)]
    if loaders and not paths:
        # The function knows where its weights are, and is handed its own file.
        paths = _expand(loaders[0].rpartition(":")[0])
    if not paths:
        raise InputError("There is nothing to export. Name at least one checkpoint.")
    return next(iter(loaders), None), list({path.resolve(): path for path in paths}.values())


def _expand(source: str) -> list[Path]:
    """Windows shells and Python callers leave globs unexpanded."""
    path = Path(source).expanduser()
    if path.is_dir():
        raise InputError(f"{source} is a folder. Name its checkpoints, as in {path / '*.zip'}")
    # Stable-Baselines3 saves and loads by a name without its ending.
    for candidate in (path, Path(f"{path}.zip")):
        if candidate.is_file():
            return [candidate]
    found = map(Path, sorted(glob.glob(str(path), recursive=True)))  # noqa: PTH207
    if files := [file for file in found if file.is_file()]:
        return files
    raise InputError(f"There is no checkpoint at {source}. Check the path.")


def _request(shared: Request, naming: Naming, normaliser: str | os.PathLike[str] | None) -> Request:
    request = replace(shared, checkpoint=naming.checkpoint, unnormalised=normaliser == "none")
    if normaliser in (None, "none"):
        return request
    path = Path(fill("--normaliser", str(normaliser), naming.fields)).expanduser()
    if not path.is_file():
        raise InputError(f"There is no normaliser at {path} for {request.label}. Check the path.")
    return replace(request, normaliser=path)


def _study_settings(root: Path, game: str | None) -> dict[str, Any]:
    """Those of a study of this game, whose arguments and outcome rule then hold here too."""
    studies: dict[str, dict[str, Any]] = {}
    for path in sorted(root.glob(f"evidence/*/{SETTINGS}")):
        settings = parse_settings(read_file(path, MAX_SETTINGS_BYTES), str(path))
        if isinstance(settings.get("game"), str):
            studies.setdefault(settings["game"], settings)
    if game is not None:
        return studies.get(game, {"game": game})
    if len(studies) != 1:
        cause = (
            f"This project plays {', '.join(studies)}" if studies else "No study here names a game"
        )
        raise InputError(f"{cause}. Say which game the checkpoints play with --game.")
    return next(iter(studies.values()))


def _usual_folder(root: Path, settings: dict[str, Any], game_id: str) -> Path:
    """Where the study looks for its players, if that is one folder."""
    listed = settings.get("players")
    players: Iterable[Any] = listed if isinstance(listed, list) else [listed]
    globs = (re.fullmatch(r"(models/[^*?\[]+)/\*\.onnx", str(player)) for player in players)
    folders = {found[1] for found in globs if found}
    folder = root / (folders.pop() if len(folders) == 1 else f"models/{folder_name(game_id)}")
    return Path(os.path.relpath(folder))
