"""A panel study as its files record it."""

import hashlib
import json
from collections.abc import Sequence
from typing import Annotated, Any, Literal, NotRequired, TypeAlias, TypedDict

from matchproof.bounds import MAX_STEPS, Count, Fits, Name, Sha256, Share, Steps
from matchproof.engine.match import Slot, deal
from matchproof.games.panel_hooks import panel_hooks
from matchproof.games.scene import Shape
from matchproof.games.strata import MOST_FUTURES
from matchproof.players.entries import PlayerRequest, ScriptEntry, player_files
from matchproof.stats.interval import Interval
from matchproof.store.formats import Points, ProtocolOf, Record, Summary
from matchproof.studies.settings import Settings

POSITIONS, RETURNS, SCENES = "positions.jsonl", "returns.bin", "scenes.json"
PANEL_FILES = (POSITIONS, RETURNS, SCENES)
RANKINGS = "rankings.jsonl"
TIE_TOLERANCE = 1e-9
MAX_ACTIONS, MAX_POSITIONS, MAX_RETURNS, MAX_RANKERS = 64, 10_000, 50_000_000, 32

Metric: TypeAlias = Literal["top1", "pairwise", "regret"]
Verdict: TypeAlias = Literal["passed", "rejected", "inconclusive"]
TiedLabels: TypeAlias = Literal["half", "drop"]
Action = Annotated[int, Fits(minimum=0, maximum=MAX_ACTIONS - 1)]
PositionCount = Annotated[int, Fits(minimum=1, maximum=MAX_POSITIONS)]
FutureCount = Annotated[int, Fits(minimum=2, maximum=MOST_FUTURES)]
Horizon = Annotated[int, Fits(minimum=1, maximum=MAX_STEPS)]
METRICS: tuple[Metric, ...] = ("top1", "pairwise", "regret")


class Gates(TypedDict, total=False):
    """A candidate must pass all that are given."""

    top1_gain: float
    """Top-1 is at least the reference's plus this."""
    pairwise_gain: float
    regret_ratio: Annotated[float, Fits(minimum=0)]
    """Regret is at most this times the reference's."""
    stability: Share
    precision: Share
    recall: Share
    no_worse: Annotated[list[Metric], Fits(minItems=1)]
    """These are all as good as the reference's, in `folds` folds and in both ordered halves."""
    folds: Count
    played: bool
    """The played action's mean label is as high as the reference's in both ordered halves."""


class PanelSettings(Settings, total=False):
    origin: PlayerRequest
    """Plays one game on each seed, from which the positions are taken."""
    continuation: PlayerRequest
    """Plays the futures."""
    positions: PositionCount
    futures: FutureCount
    horizon: Horizon
    panel: str
    """The folder of a study whose panel to use, in place of the keys above and of seeds."""
    rankers: Annotated[list[PlayerRequest], Fits(maxItems=MAX_RANKERS)]
    reference: PlayerRequest
    candidates: list[Name]
    """The rankers that the gates judge, if not all."""
    gates: Gates
    tied_labels: TiedLabels


class Recipe(TypedDict):
    origin: Name
    continuation: Name
    positions: PositionCount
    futures: FutureCount
    horizon: Horizon


class Ties(TypedDict):
    order: list[Action]
    """Among tied values, the first of these actions is picked."""
    tolerance: Share
    tied_labels: TiedLabels
    """Whether a pair of actions with tied labels earns a half, or is left out."""


class RankerEntry(TypedDict):
    name: Name
    kind: Literal["player", "actor", "diagnostic"]
    about: NotRequired[str]
    futures: NotRequired[Literal[7, 21, 35, 63]]
    """How many each of an actor's two models learns from."""
    script: NotRequired[ScriptEntry]


class PanelDesign(TypedDict):
    recipe: Recipe
    lent_by: NotRequired[str]
    """The folder that holds the panel's files, where it is not this study's."""
    ties: Ties
    rankers: Annotated[list[RankerEntry], Fits(maxItems=MAX_RANKERS + 2)]
    """With the reference and the continuation; empty where the study only makes a panel."""
    reference: Name
    candidates: list[Name]
    gates: Gates
    read_before: list[str]
    """The studies that had read this panel when this one was frozen."""


PanelProtocol = ProtocolOf[PanelDesign]


class Position(TypedDict):
    """One line of positions.jsonl."""

    game: Count
    """A line of matches.jsonl, from 0."""
    step: Steps
    observation: list[Points]
    labels: Annotated[list[Points | None], Fits(maxItems=MAX_ACTIONS)]
    """Each action's mean return; null where it is not legal."""
    errors: Annotated[list[Points | None], Fits(maxItems=MAX_ACTIONS)]
    """The standard error of each label's distance from the highest, future by future."""


class SharedScene(TypedDict):
    width: float
    height: float
    shapes: list[Count]
    caption: NotRequired[str]


class Scenes(TypedDict):
    """How each position looks. Most shapes recur, so a scene gives them by index."""

    shapes: list[Shape]
    scenes: list[SharedScene]


class ActionValues(TypedDict):
    values: Annotated[list[Points | None], Fits(maxItems=MAX_ACTIONS)]
    """Null where the action is not legal, or the ranker gave no finite number."""
    played: Action
    halves: NotRequired[Annotated[list[Action], Fits(minItems=2, maxItems=2)]]
    """The pick from each half of the ranker's own samples."""


class RankerScores(TypedDict):
    top1: float
    pairwise: float
    regret: float
    played_label: float


class Gate(TypedDict):
    gate: str
    value: float | None
    needs: Literal["at least", "at most"]
    bar: float
    passed: bool


class RankerResult(RankerScores):
    name: str
    stability: float | None
    overrides: int
    precision: float
    recall: float
    valued: float
    """The share of positions in which every legal action got a value."""
    folds: list[RankerScores]
    halves: list[RankerScores]
    against_reference: dict[str, Interval]
    """For each metric, the mean over folds of its difference from the reference's."""
    gates: list[Gate]
    verdict: Verdict | None


class Fold(TypedDict):
    game: int
    seed: int
    positions: int


class PanelResults(TypedDict):
    panel: Sha256
    positions: int
    labelled_actions: int
    label_stability: float
    """How often the even and the odd futures pick the same action."""
    folds: list[Fold]
    rankers: list[RankerResult]
    verdict: Verdict | None
    labels: dict[str, str]


class PanelAnalysis(Summary, PanelResults):
    pass


def tie_order(game_id: str, actions: int) -> list[int]:
    return list(panel_hooks(game_id).tie_order or range(actions))


def schedule(protocol: PanelProtocol) -> list[Slot]:
    origin = protocol["design"]["recipe"]["origin"]
    return [Slot(seed, (origin,), deal(seed, protocol["setups"], 1)) for seed in protocol["seeds"]]


def featured(
    protocol: PanelProtocol, analysis: PanelAnalysis, records: Sequence[Record]
) -> dict[int, str]:
    return {0: "The first game that positions were taken from"}


def fingerprint(value: Any) -> str:
    """Blind to whether a whole number was stored as 1 or as 1.0."""
    alike = json.loads(json.dumps(value), parse_int=float)
    return hashlib.sha256(json.dumps(alike, sort_keys=True).encode()).hexdigest()


def panel_id(protocol: PanelProtocol) -> str:
    """Names a panel by what decides its contents, so that making it again makes nothing new."""
    recipe, game = protocol["design"]["recipe"], protocol["game"]
    players = {entry["name"]: entry for entry in protocol["players"]}
    keys = ("kind", "mode", "script", "temperature", "epsilon", "preprocessing")
    made_by = [
        [sorted(player_files(entry).values()), *map(entry.get, keys)]
        for entry in (players[recipe["origin"]], players[recipe["continuation"]])
    ]
    sizes = [recipe[key] for key in ("positions", "futures", "horizon")]
    return fingerprint([game["id"], game["cap"], protocol["seeds"], made_by, sizes])
