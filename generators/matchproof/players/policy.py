"""A player that is an ONNX model."""

from array import array
from collections.abc import Sequence
from typing import Any, Protocol

from matchproof.games.contract import GameEntry
from matchproof.players import choice
from matchproof.players.binding import memory_size, takes_mask, tensor_size
from matchproof.players.entries import OutputKind, PlayerEntry, Tensor
from matchproof.players.player import Mind, Player, Question, Seen

_READINGS: dict[OutputKind, int] = {
    "logits": choice.LOGITS,
    "q_values": choice.LOGITS,
    "probabilities": choice.PROBABILITIES,
    "gaussian": choice.GAUSSIAN,
    "squashed_gaussian": choice.SQUASHED,
    "action": choice.COMPONENTS,
}
# Small models run fastest on batches that stay in the processor's cache.
_REVIEW_NUMBERS = 1 << 15


class ModelError(Exception):
    """The runtime could not run a model on these rows."""


class Network(Protocol):
    """A loaded model, with its binding."""

    signature: tuple[list[Tensor], list[Tensor]]
    """The inputs and outputs that the file itself declares."""

    async def run(self, rows: memoryview, memory: memoryview, count: int) -> tuple[Any, Any]:
        """Takes `count` rows and memories as flat float32; gives outputs and next memories as
        buffers of the same form, or raises ModelError."""


class Policy(Player):
    def __init__(self, entry: PlayerEntry, game: GameEntry, network: Network) -> None:
        model = entry["model"]
        super().__init__(entry, game, _READINGS[model["output"]], tensor_size(model["outputs"][0]))
        self.network = network
        self.memory_size = memory_size(model)
        self._takes_mask = takes_mask(model)

    @property
    def takes_plain_rows(self) -> bool:
        return not self._takes_mask and not self.steps

    def mind(self) -> Mind:
        mind = super().mind()
        mind.memory = bytes(4 * self.memory_size)
        return mind

    async def think(self, questions: Sequence[Question]) -> Sequence[Sequence[float]]:
        rows = [self._row(question) for question in questions]
        return await self._infer([question.mind for question in questions], rows)

    async def review(self, mind: Mind, seen: Seen, key: int) -> Any:
        if self.memory_size or not self.takes_plain_rows:
            return await super().review(mind, seen, key)
        size = len(seen.observations) // len(seen.decisions)
        stride = max(1, _REVIEW_NUMBERS // size) * size
        outputs = array("f")
        try:
            for start in range(0, len(seen.observations), stride):
                rows = seen.observations[start : start + stride]
                given, _ = await self.network.run(rows, _floats(b""), len(rows) // size)
                outputs.frombytes(memoryview(given).cast("B"))
        except ModelError:
            return await super().review(mind, seen, key)
        return outputs

    def _row(self, question: Question) -> "array[float]":
        preprocess = question.mind.preprocess
        row = preprocess(question.observation) if preprocess else question.observation
        return row + array("f", list(question.legal)) if self._takes_mask else row

    async def _infer(
        self, minds: Sequence[Mind], rows: Sequence["array[float]"]
    ) -> list[Sequence[float]]:
        memories = _floats(b"".join([mind.memory for mind in minds]))
        try:
            given, remembered = await self.network.run(_floats(b"".join(rows)), memories, len(rows))
        except ModelError as error:
            if len(rows) == 1:
                return [self.fail(minds[0], error)]
            # Only the matches that break the model may lose by it.
            half = len(rows) // 2
            first = await self._infer(minds[:half], rows[:half])
            return first + await self._infer(minds[half:], rows[half:])
        if size := self.memory_size:
            for at, mind in enumerate(minds):
                mind.memory = memoryview(remembered)[at * size : (at + 1) * size].tobytes()
        outputs = memoryview(given).tolist()
        return [outputs[at : at + self.width] for at in range(0, len(outputs), self.width)]


def _floats(data: bytes) -> Any:
    return memoryview(data).cast("f")
