"""From the path of a model to its entry in a protocol."""

import hashlib
from typing import cast

from matchproof.errors import InputError, suggest
from matchproof.players.entries import Declared, PlayerEntry, PlayerSettings, only
from matchproof.players.kind import Intake
from matchproof.players.model.graph import MAX_MODEL_BYTES
from matchproof.players.model.inspection import inspect_model
from matchproof.players.preprocessing import requested_steps

_CHECKPOINTS = (".zip", ".pt", ".pth", ".pkl", ".npz", ".ckpt", ".safetensors")
_WITH_DISTRIBUTION = ("logits", "probabilities", "gaussian", "squashed_gaussian")


def enter_model(settings: PlayerSettings, intake: Intake) -> PlayerEntry:
    label = settings["player"]
    file = intake.root / label
    if file.suffix.lower() in _CHECKPOINTS:
        raise InputError(f"{label} is a checkpoint. Make it ONNX with `matchproof export`.")
    if not file.is_file():
        nearby = [path.name for path in file.parent.glob("*.onnx")]
        way_out = suggest(file.name, nearby) if nearby else "Check the path."
        raise InputError(f"There is no model at {label}. {way_out}")
    path, data = intake.locate(label), intake.read(label, MAX_MODEL_BYTES)
    name, listed = intake.listed(label) or (file.stem, None)
    if listed and listed["sha256"] != hashlib.sha256(data).hexdigest():
        raise InputError(
            f"{label} is not the file that the manifest beside it describes. Restore it, or "
            "bring the manifest up to date with `matchproof export`."
        )
    declared = listed.get("preprocessing", {}) if listed else {}
    steps = requested_steps(settings, intake.game.entry, declared)
    kind = settings.get("output") or (listed["output"] if listed else None)
    output = settings.get("output_name") or (listed["outputs"][0]["name"] if listed else None)
    model = inspect_model(label, data, intake.game, intake.questions, steps, kind, output)
    model = {**listed, **model} if listed else model
    sampled = model["output"] in _WITH_DISTRIBUTION
    mode = settings.get("mode") or (intake.mode if sampled else None)
    entry: PlayerEntry = {
        "name": name,
        "kind": "onnx",
        "mode": mode or ("sampled" if sampled else "greedy"),
        "path": path,
        "model": model,
    }
    if model["output"] == "action" and entry["mode"] == "sampled":
        raise InputError(f"{label} gives an action, not a distribution. Leave it greedy.")
    entry.update(cast(PlayerEntry, only(model, Declared.__annotations__)))
    if steps:
        entry["preprocessing"] = steps
    return entry
