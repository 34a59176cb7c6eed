"""Compares an exported model with its source, over what it was asked in real play."""

from collections.abc import Sequence

import numpy as np
from scipy.special import log_softmax

from matchproof.errors import InputError
from matchproof.export.source import Feeds, Reference
from matchproof.export.trial import Sequenced
from matchproof.games.spaces import ActionSpace
from matchproof.players.entries import ModelEntry
from matchproof.players.model.binding import row_inputs, tensor_size
from matchproof.players.model.runtime import Floats, NativeNetwork
from matchproof.players.player import ModelError

# Of the largest output, or of 1 if that is more. Rounding in float32 stays well below it.
TOLERANCE = 1e-4
_BATCH = 64


def largest_difference(
    label: str,
    entry: ModelEntry,
    space: ActionSpace,
    reference: Reference,
    matches: Sequence[Sequenced],
) -> float:
    """Raises where rounding cannot explain it."""
    largest = 0.0
    for match in matches:
        wanted = np.reshape(reference(_feeds(entry, match)), match.outputs.shape).astype(np.float32)
        given = match.outputs
        scale = _scale(given)
        if entry["output"] == "logits" and space["kind"] == "discrete":
            wanted, given = _log_chances(wanted, space), _log_chances(given, space)
        difference = _distance(wanted, given)
        if not difference <= TOLERANCE * scale:
            raise InputError(
                f"The export of {label} differs from it by {difference:.3g} in real play, so it "
                "would not be the same player. Its outputs must follow from its inputs alone: no "
                "sampling, no dropout, and no state but an explicit memory."
            )
        largest = max(largest, difference)
    return largest


def require_same_values(
    label: str, entry: ModelEntry, valued: NativeNetwork, reference: Reference, match: Sequenced
) -> None:
    _, given = valued.infer(match.rows, np.zeros((len(match.rows), 1), np.float32))
    wanted = np.reshape(reference(_feeds(entry, match)), given.shape).astype(np.float32)
    if not (difference := _distance(wanted, given)) <= TOLERANCE * _scale(given):
        raise InputError(
            f"The exported value of {label} differs from its own by {difference:.3g} in real "
            "play. Make it follow from the observation alone, or return only the policy."
        )


def _feeds(entry: ModelEntry, match: Sequenced) -> Feeds:
    return {
        tensor["name"]: match.rows[:, tensor["offset"] :][:, : tensor_size(tensor)].reshape(
            len(match.rows), *_without_batch(tensor["shape"])
        )
        for tensor in row_inputs(entry)
    }


def batches_alike(network: NativeNetwork, matches: Sequence[Sequenced]) -> bool:
    """Whether rows give together what they gave one at a time."""
    for match in matches:
        rows, memories, wanted = (
            match.rows[:_BATCH],
            match.memories[:_BATCH],
            match.outputs[:_BATCH],
        )
        try:
            given, following = network.infer(rows, memories)
        except ModelError:
            return False
        pairs = (given, wanted), (following[:-1], memories[1:])
        if not all(_distance(ours, theirs) <= TOLERANCE * _scale(theirs) for ours, theirs in pairs):
            return False
    return True


def look_like_probabilities(space: ActionSpace, matches: Sequence[Sequenced]) -> bool:
    outputs = np.concatenate([match.outputs for match in matches])
    if outputs.min() < 0 or outputs.max() > 1:
        return False
    if space["kind"] == "buttons":
        return True
    return all(np.allclose(part.sum(axis=1), 1, atol=1e-3) for part in _components(outputs, space))


def _without_batch(shape: list[int]) -> list[int]:
    return [size for size in shape if size != -1] if -1 in shape else shape[1:] or shape


def _components(outputs: Floats, space: ActionSpace) -> list[Floats]:
    return np.split(outputs, np.cumsum(space["sizes"])[:-1], axis=1)


def _log_chances(logits: Floats, space: ActionSpace) -> Floats:
    """Libraries shift logits freely, and the shift changes nothing."""
    return np.hstack([log_softmax(part, axis=1) for part in _components(logits, space)])


def _distance(first: Floats, second: Floats) -> float:
    unequal = first != second
    return float(np.abs(first[unequal] - second[unequal]).max(initial=0))


def _scale(outputs: Floats) -> float:
    # A graph that masks for itself gives huge negative logits, which must not buy it slack.
    return float(np.abs(outputs[np.abs(outputs) < 1e6]).max(initial=1))
