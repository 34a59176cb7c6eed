"""Works out which of a model's tensors are the observation, the memory and the policy."""

import math
from collections.abc import Sequence
from typing import get_args

from matchproof.errors import InputError
from matchproof.games.contract import GameEntry
from matchproof.games.spaces import ActionSpace, Part, mask_size, observation_size
from matchproof.players.entries import Binding, Input, OutputKind, Preprocessing, Tensor
from matchproof.players.preprocessing import own_space, seen_parts

_MASK_NAMES = ("action_mask", "action_masks", "mask", "legal")
_MEMORY_NAMES = ("{}_out", "{}_next", "next_{}", "new_{}")
_POLICY_NAMES: tuple[OutputKind, ...] = get_args(OutputKind)


def tensor_size(tensor: Tensor) -> int:
    """Numbers per row."""
    return abs(math.prod(tensor["shape"]))


def memory_size(binding: Binding) -> int:
    return sum(tensor_size(tensor) for tensor in binding["inputs"] if tensor["source"] == "memory")


def takes_mask(binding: Binding) -> bool:
    return any(tensor["source"] == "mask" for tensor in binding["inputs"])


def output_size(space: ActionSpace, kind: OutputKind) -> int | None:
    """None where outputs of this kind cannot drive the space."""
    count = len(space["sizes"])
    if kind == "action":
        return count
    if kind in ("gaussian", "squashed_gaussian"):
        return 2 * count if space["kind"] == "box" else None
    return {"discrete": sum(space["sizes"]), "buttons": count, "box": None}[space["kind"]]


def assumed_kind(space: ActionSpace, tensor: Tensor) -> OutputKind:
    """What an output is taken for when nobody has said."""
    for kind in _POLICY_NAMES:
        if tensor["name"] == kind != "action" and output_size(space, kind):
            return kind
    if space["kind"] == "box":
        return "action"
    return "logits" if tensor["dtype"].startswith("float") else "action"


def bind(
    label: str,
    inputs: Sequence[Tensor],
    outputs: Sequence[Tensor],
    game: GameEntry,
    steps: Preprocessing,
    kind: OutputKind | None = None,
    output_name: str | None = None,
) -> tuple[Binding, OutputKind]:
    """Shapes give -1 for any dimension that the graph leaves open."""
    memories = {
        tensor["name"]: following
        for tensor in inputs
        if len(inputs) > 1 and (following := _next_value(tensor, outputs))
    }
    fed = [tensor for tensor in inputs if tensor["name"] not in memories]
    bound = _bind_observation(label, fed, game, seen_parts(game, steps))
    offset = 0
    for tensor in inputs:
        if tensor["name"] in memories:
            bound.append({**tensor, "source": "memory", "offset": offset})
            offset += tensor_size(tensor)
    others = [tensor for tensor in outputs if tensor not in memories.values()]
    policy, kind = _find_policy(label, others, game, own_space(game, steps), kind, output_name)
    batched = all(_leads_with_batch(tensor) for tensor in bound)
    return {"inputs": bound, "outputs": [policy, *memories.values()], "batched": batched}, kind


def _leads_with_batch(tensor: Tensor) -> bool:
    shape = tensor["shape"]
    return shape.count(-1) == 1 and math.prod(shape[: shape.index(-1)]) == 1


def _next_value(tensor: Tensor, outputs: Sequence[Tensor]) -> Tensor | None:
    stem = tensor["name"].removesuffix("_in")
    names = [pattern.format(stem) for pattern in _MEMORY_NAMES]
    return next((output for output in outputs if output["name"] in names), None)


def _bind_observation(
    label: str, inputs: Sequence[Tensor], game: GameEntry, parts: Sequence[Part]
) -> list[Input]:
    size = observation_size(parts)
    places = {
        part["key"]: (observation_size(parts[:at]), math.prod(part["shape"]))
        for at, part in enumerate(parts)
    }
    masks = [t for t in inputs if t["name"] in _MASK_NAMES and t["name"] not in places]
    seen = [tensor for tensor in inputs if tensor not in masks]
    bound: list[Input] = []
    for tensor in inputs:
        name = tensor["name"]
        if tensor in masks:
            offset, expected = size, mask_size(game["actions"])
        elif name in places:
            offset, expected = places[name]
        elif len(seen) == 1 == len(parts):
            offset, expected = 0, size
        else:
            wanted = ", ".join(places) if len(parts) > 1 else "one array"
            raise InputError(
                f"{label} takes the inputs {', '.join(t['name'] for t in inputs)}, but "
                f"{game['id']} observes {wanted}. Name each input after its key, and pair a "
                'memory input "x" with an output "x_out".'
            )
        if tensor["shape"].count(-1) > 1:
            raise InputError(
                f"{label} leaves more than one dimension of {name} open. "
                "Export it with a fixed shape for all but the batch."
            )
        if tensor_size(tensor) != expected:
            where = f" as {name}" if len(inputs) > 1 else ""
            raise InputError(
                f"{label} takes {tensor_size(tensor)} inputs{where}, but {game['id']} observes "
                f"{expected}. Export it again for this game, or leave it out."
            )
        bound.append(
            {**tensor, "source": "mask" if tensor in masks else "observation", "offset": offset}
        )
    if not seen:
        raise InputError(f"{label} has no input for the observation. Export it again.")
    return bound


def _find_policy(
    label: str,
    outputs: Sequence[Tensor],
    game: GameEntry,
    space: ActionSpace,
    kind: OutputKind | None,
    name: str | None,
) -> tuple[Tensor, OutputKind]:
    def fits(tensor: Tensor) -> bool:
        return tensor_size(tensor) == output_size(space, kind or assumed_kind(space, tensor))

    fitting = [tensor for tensor in outputs if fits(tensor) and name in (None, tensor["name"])]
    named = [tensor for known in _POLICY_NAMES for tensor in fitting if tensor["name"] == known]
    if len(fitting) == 1 or named:
        policy = (named or fitting)[0]
        return policy, kind or assumed_kind(space, policy)
    listed = ", ".join(f"{tensor['name']} ({tensor_size(tensor)} numbers)" for tensor in outputs)
    if fitting:
        raise InputError(
            f"{label} has several outputs that could be its policy: {listed}. "
            "Say which with the option output_name (--output-name, for export)."
        )
    kind = kind or ("action" if space["kind"] == "box" else "logits")
    needed = output_size(space, kind)
    need = f"needs {needed} as {kind}" if needed else f"cannot be played from {kind}"
    raise InputError(
        f"{label} gives {listed}, but {game['id']} {need}. "
        "Export it again for this game, or say what its output is."
    )
