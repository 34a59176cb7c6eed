"""Players and models as users name them, and as manifests and protocols record them."""

from collections.abc import Iterable, Mapping
from typing import Annotated, Any, Literal, NotRequired, TypeAlias, TypedDict

from matchproof.bounds import Count, Fits, Name, Seat, Sha256, Share, Size, Word
from matchproof.games.contract import Wrapper, WrapperRequest

OutputKind: TypeAlias = Literal[
    "logits",
    "probabilities",
    "q_values",
    "gaussian",
    "squashed_gaussian",
    "action",
    "unit_action",
    "squashed_mean",
]
DISTRIBUTIONS = ("logits", "probabilities", "gaussian", "squashed_gaussian")
"""The kinds of output that are sampled, unless a study says otherwise."""
Mode: TypeAlias = Literal["sampled", "greedy"]
Trial: TypeAlias = Literal["repeats", "varies", "unhashed", "declared"]
Positive = Annotated[float, Fits(exclusiveMinimum=0)]
Megabytes = Annotated[int, Fits(minimum=256, maximum=2**20)]


class Tensor(TypedDict):
    name: str
    dtype: str
    """As NumPy and onnxruntime-web name it."""
    shape: list[Annotated[int, Fits(minimum=-1, maximum=2**26)]]
    """-1 stands for the batch."""


class Input(Tensor):
    source: Literal["observation", "mask", "memory", "zeros", "ones"]
    offset: Count
    """Where it starts in the seat's memory, or in its row: the observation, then any mask."""


class Binding(TypedDict):
    """How a model's tensors meet a game."""

    inputs: list[Input]
    outputs: list[Tensor]
    """The policy's output, then the next value of each memory input, in order."""
    batched: bool
    """False where the graph takes one row at a time."""


class Normaliser(TypedDict):
    """(observation − mean) / √(variance + epsilon), clipped. Its length says whether it comes
    before stacking or after."""

    mean: list[float]
    variance: list[Annotated[float, Fits(minimum=0)]]
    epsilon: NotRequired[Positive]
    clip: NotRequired[Positive]


class Preprocessing(TypedDict, total=False):
    wrappers: Annotated[list[WrapperRequest], Fits(maxItems=8)]
    """Those that only change what this player observes. They come before all else."""
    frames: Annotated[int, Fits(minimum=1, maximum=256)]
    """Stack this many observations, oldest first."""
    frame_axis: Literal["first", "last"]
    frame_padding: Literal["zero", "repeat"]
    """What stands for the frames before a match began."""
    normalise: Normaliser
    divide_by: Positive
    """Comes next. In a dictionary that has parts of uint8, only those are divided."""
    key_order: Annotated[list[str], Fits(minItems=1)]
    """Every key of a dictionary, in the order in which the player gets its parts."""
    shape: Annotated[list[Size], Fits(minItems=1, maxItems=8)]
    """The array that a flat observation stands for, once stacked."""
    axes: Annotated[list[Annotated[int, Fits(minimum=0, maximum=7)]], Fits(minItems=1, maxItems=8)]
    """Comes last: transposes each part that has this many axes, as `numpy.transpose` does."""
    action_map: Annotated[list[float | list[float]], Fits(minItems=1)]
    """The game's action for each of the player's choices."""


class Declared(TypedDict, total=False):
    """What an author says of a player. Nothing checks it."""

    method: Name
    run: Name
    step: Count
    budget: str
    about: str


class ModelEntry(Binding, Declared):
    """One model in a manifest."""

    file: str
    sha256: Sha256
    bytes: Count
    output: OutputKind
    """A Gaussian is the means, then the log standard deviations. A squashed one passes through
    tanh and is scaled to the game's range; a plain one is clipped to it. A unit action runs from
    −1 to 1, and is scaled to that range. A squashed mean is a squashed Gaussian's means alone."""
    source: NotRequired[str]
    """What it was exported from."""
    checkpoint: NotRequired[Sha256]
    """Of that file, where `watch` took it."""
    seats: NotRequired[list[str]]
    """Those that it was exported for, where the export named any."""
    preprocessing: NotRequired[Preprocessing]
    trained_on: NotRequired[str]
    """The id of its game in RL Zoo's files."""
    game_wrappers: NotRequired[list[Wrapper]]
    """Those that were around the game when it was exported."""
    mode: NotRequired[Mode]
    """How its trainer evaluates it. It plays so, unless a study says otherwise."""
    epsilon: NotRequired[Share]
    """For Q-values that are sampled: how often it takes a random action in place of its best."""
    roles: NotRequired[dict[str, str]]
    """What its inputs are, by name, where their names alone do not say."""
    value_output: NotRequired[str]
    """The output of its value head, which gives one number for a row."""


class ScriptEntry(TypedDict):
    name: str
    version: int
    parameters: dict[str, float]
    repeatable: bool
    """False where a time budget decides how far it searches."""


class Confinement(TypedDict):
    memory_mb: Megabytes


class CodeEntry(TypedDict):
    reference: str
    """FILE.py:name, by path from the project's root."""
    sources: dict[str, Sha256]
    move_seconds: NotRequired[Positive]
    """A decision that takes longer forfeits the match."""
    confined: NotRequired[Confinement]
    """It runs on a copy of its hashed files, and can reach nothing else of the author's."""
    trial: NotRequired[Trial]
    """Whether it played the same again, on a copy of only the hashed files and then in real
    matches. It is "declared" where the author says that it does not."""


class PlayerEntry(Declared):
    """A player as a protocol freezes it."""

    name: Name
    kind: Word
    mode: Mode
    seat: NotRequired[Seat]
    """It takes only seats with the spaces of this one, or else of the first. From format 2."""
    temperature: NotRequired[Positive]
    epsilon: NotRequired[Share]
    commit: NotRequired[bool]
    """The referee plays the setup's key move for it whenever that is legal and not in effect."""
    preprocessing: NotRequired[Preprocessing]
    path: NotRequired[str]
    """The model's file, from the project's root."""
    model: NotRequired[ModelEntry]
    script: NotRequired[ScriptEntry]
    code: NotRequired[CodeEntry]
    parameters: NotRequired[dict[str, Any]]
    files: NotRequired[dict[str, Sha256]]
    """Any further files that it rests on, by path from the project's root."""
    entrant: NotRequired[Literal[True]]
    """It is someone else's, in a class or on a leaderboard."""
    secret: NotRequired[Annotated[str, Fits(pattern="^[0-9a-f]{32}$")]]
    """Its luck is a hash with this key. In a study with entrants, every player has the same one."""


class PlayerSettings(Declared, Preprocessing):
    player: str
    """An ONNX path or pattern, a built-in name, or FILE.py:name."""
    name: NotRequired[Name]
    mode: NotRequired[Mode]
    temperature: NotRequired[Positive]
    epsilon: NotRequired[Share]
    output: NotRequired[OutputKind]
    output_name: NotRequired[str]
    value_name: NotRequired[str]
    inputs: NotRequired[dict[str, str]]
    """The role of each of a model's inputs that the file leaves in doubt, by its name."""
    parameters: NotRequired[dict[str, Any]]
    """Numbers, but for a Python player, which takes any values."""
    files: NotRequired[list[str]]
    """What a Python player reads without Python's `open`: paths, patterns or folders."""
    repeatable: NotRequired[bool]
    """False says that a Python player's decisions cannot be made again, and so not audited."""
    entrant: NotRequired[bool]
    """Whether it is someone else's. A Python player that a pattern enters is, by default."""
    confined: NotRequired[bool]
    """Whether a Python player is kept from the author's files. An entrant is, by default."""
    commit: NotRequired[bool]


PlayerRequest: TypeAlias = str | PlayerSettings


def mode_in_words(mode: Mode, epsilon: float = 0.0) -> str:
    return f"epsilon-greedy ({epsilon:g})" if mode == "greedy" and epsilon else mode


def player_files(entry: PlayerEntry) -> dict[str, str]:
    """The hash of each file that the player is made of, by path from the project's root."""
    found = entry.get("files", {}) | (entry["code"]["sources"] if "code" in entry else {})
    return found | ({entry.get("path", ""): entry["model"]["sha256"]} if "model" in entry else {})


def main_file(entry: PlayerEntry) -> str:
    """The path of its model, or of the Python file that it is named from. A built-in has none."""
    return (
        entry["code"]["reference"].rpartition(":")[0] if "code" in entry else entry.get("path", "")
    )


def confinement_of(entry: PlayerEntry) -> Confinement | None:
    return entry["code"].get("confined") if "code" in entry else None


def only(values: Mapping[str, object], keys: Iterable[str]) -> dict[str, object]:
    return {key: values[key] for key in keys if key in values}


def one_row_at_a_time(entry: PlayerEntry) -> PlayerEntry:
    return {**entry, "model": {**entry["model"], "batched": False}} if "model" in entry else entry
