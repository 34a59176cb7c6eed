"""One checkpoint, from its file to checked bytes and a manifest entry."""

import hashlib
import zipfile
from dataclasses import dataclass, replace

import onnx

from matchproof.errors import InputError
from matchproof.export import parity
from matchproof.export.arrays import read_normaliser
from matchproof.export.existing import convert_onnx
from matchproof.export.layers import convert_layers
from matchproof.export.portable import make_portable, open_batch
from matchproof.export.source import Conversion, Request, require_modules
from matchproof.export.trial import Trial, play_trial
from matchproof.games.contract import Game
from matchproof.players.entries import Mode, ModelEntry, PlayerEntry
from matchproof.players.model.binding import bind
from matchproof.players.model.graph import read_graph
from matchproof.players.model.runtime import NativeNetwork, measured_signature, open_session
from matchproof.players.preprocessing import check_preprocessing


@dataclass(frozen=True)
class Checked:
    data: bytes
    entry: ModelEntry
    mode: Mode
    mean_return: float
    forfeits: int
    observations: int
    largest_difference: float


@dataclass(frozen=True)
class _Candidate:
    data: bytes
    entry: ModelEntry
    network: NativeNetwork


def export_checkpoint(request: Request, game: Game, file: str, matches: int) -> Checked:
    conversion = _convert(request)
    check_preprocessing(request.label, game.entry, conversion.steps)
    model = make_portable(request.label, conversion.model)
    candidate = _open(request, conversion, model, file)
    mode: Mode = "greedy" if candidate.entry["output"] in ("q_values", "action") else "sampled"
    player: PlayerEntry = {
        "name": "export",
        "kind": "onnx",
        "mode": mode,
        "model": candidate.entry,
        "preprocessing": conversion.steps,
    }
    trial = play_trial(request.label, game, player, candidate.network, matches)
    if not trial.matches:
        raise InputError(f"{request.label} never had to decide in real play. Give more --matches.")
    assumed = conversion.output is None and candidate.entry["output"] == "logits"
    if assumed and parity.look_like_probabilities(request.actions, trial.matches):
        raise InputError(
            f"The outputs of {request.label} look like probabilities. Read as logits, they would "
            "play almost at random. Give --output probabilities, or --output logits if they are."
        )
    difference = parity.largest_difference(
        request.label, candidate.entry, request.actions, conversion.reference, trial.matches
    )
    candidate = _batched_if_possible(request, conversion, model, candidate, trial)
    seen = sum(len(match.rows) for match in trial.matches)
    return Checked(
        candidate.data, candidate.entry, mode, trial.mean_return, trial.forfeits, seen, difference
    )


def _convert(request: Request) -> Conversion:
    if request.normaliser and request.normaliser.suffix.lower() == ".npz":
        steps = request.steps | {"normalise": read_normaliser(request.normaliser)}
        request = replace(request, steps=steps, normaliser=None)
    check_preprocessing(request.label, request.game, request.steps)
    suffix = request.checkpoint.suffix.lower()
    if suffix == ".zip" and not request.loader:
        _require_sb3_archive(request)
        require_modules(request.label, "stable_baselines3", "onnxscript")
        from matchproof.export.sb3 import convert_sb3

        return convert_sb3(request)
    if request.normaliser:
        raise InputError(
            f"{request.normaliser} can only go with a Stable-Baselines3 checkpoint. For "
            f"{request.label}, save the arrays mean and var in an .npz file."
        )
    if request.loader:
        require_modules(request.label, "torch", "onnxscript", "gymnasium")
        from matchproof.export.torch_module import convert_module

        return convert_module(request, request.loader)
    if suffix == ".npz":
        return convert_layers(request)
    if suffix == ".onnx":
        return convert_onnx(request)
    raise InputError(
        f"{request.label} is not a Stable-Baselines3 .zip, NumPy .npz or .onnx file. Weights alone "
        "do not say what network they belong to, so for torch, name a function that builds it: "
        f"matchproof export FILE.py:load {request.label}"
    )


def _require_sb3_archive(request: Request) -> None:
    try:
        with zipfile.ZipFile(request.checkpoint) as archive:
            complete = {"data", "policy.pth"} <= set(archive.namelist())
    except zipfile.BadZipFile:
        complete = False
    if not complete:
        raise InputError(
            f"{request.label} is not a Stable-Baselines3 checkpoint, or is cut short. "
            "Give the file that model.save wrote, as it wrote it."
        )


def _open(
    request: Request, conversion: Conversion, model: onnx.ModelProto, file: str
) -> _Candidate:
    data = model.SerializeToString(deterministic=True)
    read_graph(request.label, data)
    session = open_session(request.label, data)
    binding, output = bind(
        request.label,
        *measured_signature(session),
        request.game,
        conversion.steps,
        conversion.output,
        request.output_name,
    )
    entry: ModelEntry = {
        "file": file,
        "sha256": hashlib.sha256(data).hexdigest(),
        "bytes": len(data),
        "inputs": binding["inputs"],
        "outputs": binding["outputs"],
        "batched": binding["batched"],
        "output": output,
        "source": conversion.origin,
    }
    if conversion.steps:
        entry["preprocessing"] = conversion.steps
    if conversion.trained_steps is not None:
        entry["step"] = conversion.trained_steps
    return _Candidate(data, entry, NativeNetwork(session, binding))


def _batched_if_possible(
    request: Request,
    conversion: Conversion,
    model: onnx.ModelProto,
    single: _Candidate,
    trial: Trial,
) -> _Candidate:
    if single.entry["batched"]:
        # A graph can declare an open batch and still mix its rows, or assume there is one.
        single.entry["batched"] = parity.batches_alike(single.network, trial.matches)
        return single
    opened = open_batch(model)
    try:
        wide = opened and _open(request, conversion, opened, single.entry["file"])
    except InputError:
        return single
    return wide if wide and parity.batches_alike(wide.network, trial.matches) else single
