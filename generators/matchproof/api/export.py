"""`matchproof export`."""

import dataclasses
import logging
import math
import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Literal, cast, get_args

from matchproof.api.export_game import (
    add_wrappers,
    as_evidence_names,
    study_settings,
    usual_folder,
    warn_of_other_games,
)
from matchproof.api.export_table import (
    copy_notes,
    late_statistics_notes,
    model_row,
    models_table,
    reading_notes,
    trial_notes,
)
from matchproof.api.live import (
    GivenGame,
    GivenPlayer,
    entrants,
    generators_kept,
    name_of,
    take_game,
)
from matchproof.api.result import Result
from matchproof.api.saving import stored_settings
from matchproof.errors import InputError, suggest
from matchproof.export.checked import Checked, export_checkpoint
from matchproof.export.declaring import declare
from matchproof.export.destination import (
    find_copies,
    manifest_for,
    name_beside,
    present_models,
    save_models,
)
from matchproof.export.finding import find_sources
from matchproof.export.live import Convert, find_conversion
from matchproof.export.naming import Naming, fill, name_checkpoints
from matchproof.export.sb3_zoo import ZooCheckpoint, read_zoo_checkpoint
from matchproof.export.seating import choose_seats
from matchproof.export.source import Request
from matchproof.export.trial import play_trial
from matchproof.export.zoo_games import (
    require_same_game_in,
    usual_wrappers,
)
from matchproof.games.adapters import AdaptedGame
from matchproof.games.contract import Game, WrapperRequest
from matchproof.games.live import plain_name
from matchproof.games.load import is_own
from matchproof.games.seats import game_at, is_duel
from matchproof.pages.cautions import version_note
from matchproof.players.entries import Declared, OutputKind, Preprocessing
from matchproof.players.random import RANDOM
from matchproof.progress import progress
from matchproof.store.files import project_root, read_file
from matchproof.store.formats import PROTOCOL, SETTINGS
from matchproof.store.schema import require_schema
from matchproof.studies.freeze import open_game
from matchproof.studies.settings import MAX_SETTINGS_BYTES, parse_settings
from matchproof.studies.stored import study_folder

_log = logging.getLogger(__name__)
MAX_MATCHES = 10_000
_GAME_KEYS = ("game", "arguments", "wrappers", "outcome", "cap", "opening")


@generators_kept()
def export_models(
    *sources: GivenPlayer,
    game: GivenGame = None,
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
    wrappers: Sequence[WrapperRequest] | None = None,
    outcome: str | None = None,
    cap: int | None = None,
    expect_return: float | None = None,
    matches: int = 10,
    inputs: Mapping[str, str] | None = None,
    axes: Sequence[int] | None = None,
    divide_by: float | None = None,
    value_name: str | None = None,
    skip_refused: bool = False,
    seat: str | None = None,
    study: str | os.PathLike[str] | None = None,
    replace: bool = False,
) -> Result:
    """Turn checkpoints into ONNX models that studies and browsers can play.

    Each model is checked against its checkpoint in real matches, and is listed in its folder's
    manifest.json. Loading a checkpoint can run code that it holds, so export only those you trust.

    Args:
        *sources: Stable-Baselines3 .zip files, .npz files of layers, .onnx files, patterns of
            these, or a folder of RL Zoo's logs. If one source is "FILE.py:load", that function
            builds a torch module or a JAX function from each of the others. A source may also be a
            network in memory, or a dictionary of networks by name.
        game: A game's name or an environment. The default is the game of the project's studies.
        name: The model's name. It may use {method}, {run}, {step} and {stem}.
        out: The folder to write to. The default is models/GAME.
        pattern: How each path ends, as in "{method}/seed{run}/*_{step}_steps.zip". Without
            it, a folder such as ppo_seed0 or ppo/run2 gives the method and the run.
        method: The training method of all these checkpoints.
        run: The training run of all these checkpoints.
        budget: What training cost, in your own words.
        about: A sentence about the model, for the site.
        output: What the network returns, such as "logits" or "q_values".
        output_name: Which of an ONNX file's outputs chooses the action.
        activation: The activation that follows each hidden layer of an .npz file.
        normaliser: A file of observation statistics: VecNormalize's .pkl, or an .npz. "none" says
            that there are none, and "last" takes an RL Zoo run's final ones.
        frames: How many observations to stack.
        frame_axis: Whether frames stack along a new first axis, or along the last.
        frame_padding: What stands for the frames before a match began.
        action_map: The game's action for each of the model's choices.
        arguments: Keyword arguments for the game's constructor.
        wrappers: Wrappers to put around the game, innermost first.
        outcome: Where a match's points come from.
        cap: The most steps in a match.
        expect_return: The return that training logged. A model that gets less than halfway to it
            from random play is not written, and the result is false.
        matches: How many matches check each model.
        inputs: The role of each input of an ONNX file, such as "mask", by the input's name.
        axes: The game's axes in the order that the model takes them, such as (2, 0, 1).
        divide_by: What observations were divided by in training, such as 255.
        value_name: Which output is the value, for search.
        skip_refused: If some checkpoints are refused, write the others all the same.
        seat: The side, seat or pattern of seats that the models play.
        study: The study whose settings hold, if several play this game.
        replace: Write over models of the same names, and what the manifest says of them. The
            file of a model that has played in the project's evidence is never replaced.

    Raises:
        InputError: A checkpoint cannot be read, does not fit the game, could be read in two ways,
            or gives other outputs once exported. Nothing is written.

    Example:
        ```python
        matchproof.export_models("runs/*.onnx", game="connect_four", method="ppo")
        ```
    """
    home = None if study is None else study_folder(Path(study))
    root = project_root(home or Path.cwd())
    files = [home / SETTINGS] if home else root.glob(f"evidence/*/{SETTINGS}")
    studies = {
        path: parse_settings(read_file(path, MAX_SETTINGS_BYTES), str(path))
        for path in sorted(files)
    }
    studies = {path: one for path, one in studies.items() if isinstance(one.get("game"), str)}
    if isinstance(game, os.PathLike):
        game = os.fspath(game)
    elif not isinstance(game, str | None):
        live = stored_settings(take_game(game, _given(arguments=arguments, cap=cap)), root)
        game, arguments, cap = live["game"], live.get("arguments", {}), live.get("cap")
    if game is None and len(games := {one["game"] for one in studies.values()}) == 1:
        (game,) = games
    texts = [os.fspath(one) for one in sources if isinstance(one, str | os.PathLike)]
    networks = _networks_by_name([one for one in sources if not isinstance(one, str | os.PathLike)])
    loader, paths = find_sources(texts, game) if texts or not networks else (None, [])
    stated = _given(method=method, run=None if run is None else str(run))
    refusals = _Refusals(len(paths) + len(networks), skip_refused)
    zoo: dict[Path, ZooCheckpoint] = {}
    for path in () if loader else paths:
        with refusals.of(path):
            if found := read_zoo_checkpoint(path):
                zoo[path] = found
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
    _check_numbers(output, matches, expect_return)
    if not isinstance(arguments or {}, Mapping):
        raise InputError(
            f'Give arguments as a dictionary, such as {{"size": 3}}, not {arguments!r}.'
        )
    trained = list(zoo.values())
    study_file, settings = study_settings(root, studies, game, trained, arguments or {})
    if study_file:
        settings |= _given(arguments=arguments)
    settings |= _given(wrappers=wrappers and [*wrappers], outcome=outcome, cap=cap)
    unplayed = not (study_file and study_file.with_name(PROTOCOL).exists())
    if unplayed and "wrappers" not in settings and settings["game"].startswith("gymnasium:"):
        settings |= _given(wrappers=usual_wrappers(trained) or None)
    of_game = {key: settings[key] for key in _GAME_KEYS if key in settings}
    require_schema("solo.settings", {**of_game, "players": ["random"]}, f"{SETTINGS} or an option")
    played = open_game(settings, root, stored=False)
    game_id = as_evidence_names(played.entry["id"], root)
    seating = choose_seats(played.entry, settings, seat)
    played = game_at(played, seating.seats[0])
    folder = Path(out) if out is not None else usual_folder(root, seating, game_id)
    listed = manifest_for(folder, game_id)["models"]
    if is_own(game_id):
        require_same_game_in(folder, listed.values(), trained)
    namings = name_checkpoints([*paths, *networks], pattern, name, stated, zoo, listed, networks)
    for naming in namings:
        options = {"player": naming.name, **naming.declared, **words, **steps}
        require_schema("player", options, "An option")
    warn_of_other_games(played.entry, zoo.values())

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
    shared = dataclasses.replace(
        shared, adapted=played if isinstance(played, AdaptedGame) else None
    )
    requests: list[tuple[Naming, Request]] = []
    for naming in namings:
        if naming.checkpoint not in refusals.reasons:
            with refusals.of(naming.checkpoint):
                request = dataclasses.replace(shared, zoo=zoo.get(naming.checkpoint))
                if naming.checkpoint in networks:
                    convert = _conversion(naming.name, networks[naming.checkpoint], played)
                    request = dataclasses.replace(request, convert=convert)
                requests.append((naming, _request(request, naming, normaliser)))
    least = -math.inf
    if expect_return is not None:
        chance = play_trial("random", played, RANDOM, None, matches).mean_return
        least = expect_return - abs(expect_return - chance) / 2
    checked: dict[str, Checked] = {}
    for done, (naming, request) in enumerate(requests):
        progress("Exporting", done, len(requests))
        with refusals.of(naming.checkpoint):
            model = export_checkpoint(request, played, f"{naming.name}.onnx", matches)
            model.entry.update(cast(Any, naming.declared | words))
            if seat is not None:
                model.entry["seats"] = [played.entry["seats"][at] for at in seating.seats]
            checked[naming.name] = model
    progress("Exporting", len(requests), len(requests))
    renamed = [] if replace or name else _avoid_placed_files(folder, namings, checked)
    kept = {key: model for key, model in checked.items() if model.mean_return >= least}
    entries = {key: model.entry for key, model in kept.items()}
    read = declare(namings, entries, present_models(folder), replace)
    replaced = save_models(folder, game_id, kept, root, replace) if kept else set()
    copies = find_copies(folder, entries)
    if copies:
        _log.warning(f"{folder} holds {len(copies):,} of these models under another name too.")
    statuses = dict.fromkeys(kept, "written") | dict.fromkeys(replaced, "replaced")
    rows = [
        model_row(naming, checked[naming.name], folder, statuses.get(naming.name, "not written"))
        for naming in namings
        if naming.name in checked
    ]
    for row in rows:
        row["copy_of"] = str(folder / copies[row["name"]]) if row["name"] in copies else None
    notes = trial_notes(rows, is_duel(played.entry), matches, least) + renamed
    notes += reading_notes(rows, read, stated=bool(pattern) or len(stated) == 2)
    notes += copy_notes(folder, copies)
    if kept and study_file and unplayed and not listed and "wrappers" not in studies[study_file]:
        notes += add_wrappers(study_file, played.entry.get("wrappers", []))
    notes += filter(None, [version_note(played.entry)])
    if normaliser == "last":
        notes += late_statistics_notes(rows, zoo)
    notes += [f"Skipped: {reason}" for reason in refusals.reasons.values()]
    ok = len(kept) == len(checked)
    data = {"ok": ok, "game": game_id, "matches": matches, "models": rows}
    if skip_refused:
        data["skipped"] = {str(path): reason for path, reason in refusals.reasons.items()}
    return Result(data, [models_table(game_id, rows, notes)], ok)


def _networks_by_name(given: Sequence[GivenPlayer]) -> dict[Path, object]:
    """Each stands where a checkpoint would, under a path that is only its name."""
    found: dict[Path, object] = {}
    for name, network, options in (one for player in given for one in entrants(player)):
        path = Path(plain_name(name or name_of(network)))
        if options or path in found:
            raise InputError(
                'Give each network a name of its own, as in {"new": model, "old": other}, and '
                "give options as keyword arguments."
            )
        found[path] = network
    return found


def _conversion(name: str, network: object, game: Game) -> Convert:
    if convert := find_conversion(name, network, game):
        return convert
    raise InputError(
        f"{name} is no network. Give a checkpoint's path, a Stable-Baselines3 model, a torch "
        "module, or a JAX function of a batch of observations."
    )


class _Refusals:
    """Stops at the first refused checkpoint or, if told to skip, when none is left."""

    def __init__(self, count: int, skip: bool) -> None:
        self._count, self._skip = count, skip
        self.reasons: dict[Path, str] = {}

    @contextmanager
    def of(self, checkpoint: Path) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            self.reasons[checkpoint] = str(error)
            if self._count == 1:
                raise
            if not self._skip:
                way_out = "Nothing was written. To export the others, add --skip-refused."
                raise InputError(f"{error}\n{way_out}") from error
            if len(self.reasons) == self._count:
                raise InputError(f"{error}\nAll {self._count} checkpoints were refused.") from error


def _avoid_placed_files(
    folder: Path, namings: list[Naming], checked: dict[str, Checked]
) -> list[str]:
    """Renames each model that would take the place of a file put there by hand, and says so."""
    notes = []
    for at, naming in enumerate(namings):
        if model := checked.get(naming.name):
            free = name_beside(folder, naming.name, model.data, naming.checkpoint, checked)
            if free != naming.name:
                notes.append(f"{folder / model.entry['file']} is kept, so the new model is {free}.")
                model.entry["file"] = f"{free}.onnx"
                checked[free] = checked.pop(naming.name)
                namings[at] = dataclasses.replace(naming, name=free)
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


def _request(shared: Request, naming: Naming, normaliser: str | os.PathLike[str] | None) -> Request:
    checkpoint, zoo = naming.checkpoint, shared.zoo
    if normaliser in (None, "last") and zoo:
        path = _zoo_normaliser(zoo, may_borrow=normaliser == "last")
        unnormalised = path is None
    elif normaliser in (None, "last", "none"):
        path, unnormalised = None, normaliser == "none"
    else:
        path = Path(fill("--normaliser", str(normaliser), naming.fields)).expanduser()
        unnormalised = False
        if not path.is_file():
            raise InputError(f"There is no normaliser at {path} for {checkpoint}. Check the path.")
    return dataclasses.replace(
        shared, checkpoint=checkpoint, normaliser=path, unnormalised=unnormalised
    )


def _zoo_normaliser(zoo: ZooCheckpoint, may_borrow: bool) -> Path | None:
    if zoo.normaliser and not zoo.normaliser.is_file():
        raise InputError(
            f"{zoo.path} was trained with VecNormalize, says its config.yml, but {zoo.normaliser} "
            "is missing. Restore it, or give another file with --normaliser."
        )
    if zoo.has_later_statistics and not may_borrow:
        raise InputError(
            f"{zoo.path} was saved during training, without its VecNormalize statistics. The "
            f"run's last ones, in {zoo.normaliser}, can make it play worse than it did. Give its "
            "own with --normaliser FILE, or accept the last ones, as the Zoo's enjoy script does, "
            "with --normaliser last."
        )
    return zoo.normaliser
