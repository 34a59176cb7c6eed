"""An ONNX model."""

from collections.abc import Callable, Iterator

from matchproof.folders import Deferred
from matchproof.games.contract import Game, GameEntry
from matchproof.players.entries import PlayerEntry, PlayerSettings, Tensor
from matchproof.players.kind import Cost, Intake, PlayerKind, Resources, Trait
from matchproof.players.model.binding import bind
from matchproof.players.model.policy import Policy
from matchproof.players.player import Player

_ENTER = Deferred[Callable[..., PlayerEntry]](f"{__name__}.entering:enter_model")
_SECONDS_PER_BYTE = 2e-10
_MODES = {
    "sampled": "sampled: it draws from its own distribution",
    "greedy": "greedy: it takes its likeliest or best action",
}


class ModelKind(PlayerKind):
    name, title, parts, precedence = "onnx", "ONNX model", frozenset({"path", "model"}), 1
    takes_preprocessing = trained = True

    def claims(self, request: PlayerSettings) -> bool:
        return "." in request["player"] or "/" in request["player"]

    def enter(self, request: PlayerSettings, intake: Intake) -> PlayerEntry:
        return _ENTER.load()(request, intake)

    async def open(self, entry: PlayerEntry, game: Game, resources: Resources) -> Player:
        return Policy(entry, game.entry, await resources.open_network(entry))

    def problems(self, entry: PlayerEntry, game: GameEntry) -> Iterator[str]:
        model, steps = entry["model"], entry.get("preprocessing", {})
        inputs: list[Tensor] = [
            {"name": tensor["name"], "dtype": tensor["dtype"], "shape": tensor["shape"]}
            for tensor in model["inputs"]
        ]
        kind, roles = model["output"], model.get("roles")
        binding, _ = bind(entry["name"], inputs, model["outputs"], game, steps, kind, roles=roles)
        if (binding["inputs"], binding["outputs"]) != (model["inputs"], model["outputs"]):
            yield f"It feeds {entry['name']} something other than what the game observes."

    def cost(self, entry: PlayerEntry, game: GameEntry) -> Cost:
        return Cost(inferring=entry["model"]["bytes"] * _SECONDS_PER_BYTE)

    def traits(self, entry: PlayerEntry) -> Iterator[Trait]:
        model = entry["model"]
        size = model["bytes"]
        words = f", {size / 1e6:,.1f} MB" if size >= 1e6 else f", {size / 1e3:.1f} kB"
        yield Trait("File", words=words, file=entry["path"])
        yield Trait("SHA-256", [model["sha256"]])
        yield Trait("Inputs", map(_shaped, model["inputs"]))
        read_as = f", read as {model['output'].replace('_', ' ')}"
        yield Trait("Outputs", map(_shaped, model["outputs"]), read_as)
        yield Trait("Mode", words=_MODES[entry["mode"]])
        if "source" in model:
            yield Trait("Exported from", words=model["source"], checked=False)


def _shaped(tensor: Tensor) -> str:
    sizes = ", ".join("batch" if size < 0 else str(size) for size in tensor["shape"])
    return f"{tensor['name']}: {tensor['dtype']} [{sizes}]"


KIND = ModelKind()
