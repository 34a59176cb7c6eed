"""The files of a study. The JSON Schemas and the TypeScript types are generated from these."""

from typing import Annotated, Any, Generic, Literal, NotRequired, TypeAlias, TypedDict, TypeVar

from matchproof.bounds import (
    MAX_PLAYERS,
    MAX_POINTS,
    MAX_SLOTS,
    PER_SEAT,
    Count,
    Fits,
    Name,
    Names,
    Seat,
    Seed,
    Sha256,
    Size,
    Steps,
    Word,
)
from matchproof.engine.match import Ending, Fault
from matchproof.engine.trace import Positions
from matchproof.games.contract import GameEntry, Setup
from matchproof.games.world import Motion, World
from matchproof.players.entries import ModelEntry, PlayerEntry, player_files

FORMAT = 3
"""The newest. Every earlier one is read, and only this one is written."""

SETTINGS = "study.toml"
PROTOCOL = "protocol.json"
MATCHES = "matches.jsonl"
CATALOG = "catalog.json"
ANALYSIS = "analysis.json"
STATES = "states.jsonl"
SUMS = "SHA256SUMS"
SIGNATURE = "SHA256SUMS.sig"
RUN = "run.json"
UNHASHED = (SUMS, SIGNATURE, RUN)

NO_GAME: GameEntry = {
    "id": "none:",
    "title": "A set of tasks",
    "outcome": "points",
    "seats": ["none"],
    "observation": [],
    "actions": {"kind": "discrete", "sizes": [1]},
    "cap": 0,
    "opening": 0,
}
"""The game of a study whose parts each have their own."""

Points = Annotated[float, Fits(minimum=-MAX_POINTS, maximum=MAX_POINTS)]
Message = Annotated[str, Fits(maxLength=1000)]
Design = TypeVar("Design")


class Published(TypedDict):
    source: Name
    url: NotRequired[Annotated[str, Fits(pattern="^https?://[^\\s<>\"'()]+$")]]
    figures: dict[str, dict[str, float]]
    """By player or ranker, then by the name that the analysis gives the figure."""


class Earlier(TypedDict):
    """A protocol that this one extends: its size, and from format 3 what its successor changed."""

    protocol: Sha256
    players: Count
    seeds: Count
    added: NotRequired[Names]
    replaced: NotRequired[Names]
    """Players that kept their names, with other files or options."""
    withdrawn: NotRequired[Names]
    renamed: NotRequired[dict[str, Name]]
    dropped_seeds: NotRequired[Count]
    dropped_matches: NotRequired[Count]
    """Its finished matches that were not kept."""


class Refusal(TypedDict):
    """An entrant's entry that could not play, and was left out."""

    name: Name
    path: Annotated[str, Fits(maxLength=20_000)]
    """The file that a pattern matched, or that its folder lacks."""
    reason: Message
    files: dict[str, Sha256]
    """What was handed in, so that a verifier can try it. Empty if that cannot be published."""
    seat: NotRequired[Seat]
    """The seat that it was tried in, unless that is the first."""
    seed: NotRequired[Seed]
    """Of the match that it failed, if it did load."""


class ProtocolOf(TypedDict, Generic[Design]):
    """Frozen before the first match. The SHA-256 of its canonical form names the study."""

    format: int
    title: Name
    description: NotRequired[str]
    kind: Word
    origin: Literal["run", "imported", "experiment"]
    game: GameEntry
    canary: NotRequired[Sha256]
    """A hash of three matches of random play, by which a verifier knows it has the same game."""
    players: Annotated[list[PlayerEntry], Fits(maxItems=MAX_PLAYERS)]
    seeds: Annotated[list[Seed], Fits(maxItems=MAX_SLOTS)]
    setups: list[Setup]
    design: Design
    """What this kind of study needs, under its own schema."""
    analysis_version: int
    logs_per_file: Size
    extends: NotRequired[list[Earlier]]
    uses: NotRequired[dict[str, Sha256]]
    """The protocols of the studies that this one rests on."""
    sources: NotRequired[dict[str, Sha256]]
    """Files of the project that it rests on, besides those of the game and the players."""
    unhashed: NotRequired[bool]
    """In a trial, the game played otherwise on a copy of only the hashed files."""
    published: NotRequired[Published]
    declared: NotRequired[dict[str, str]]
    """Labels that the author gave the study."""
    refused: NotRequired[Annotated[list[Refusal], Fits(maxItems=MAX_PLAYERS)]]
    private_entries: NotRequired[Literal[True]]
    """Entrants' files are hashed here, but are no part of the published evidence."""
    closed: NotRequired[Literal[True]]
    """By its author's word, its secret was drawn after the last entry was handed in."""


Protocol: TypeAlias = ProtocolOf[Any]
"""For code that serves every kind of study, and leaves the design alone."""


class Record(TypedDict):
    """One slot of the schedule. Lists go by seat."""

    seed: Seed
    seats: Annotated[list[Name], PER_SEAT]
    setups: NotRequired[Annotated[list[Name], PER_SEAT]]
    points: Annotated[list[Points], PER_SEAT]
    result: NotRequired[Annotated[float, Fits(enum=[0, 0.5, 1])]]
    """The first seat's score, where there are two."""
    ending: Ending
    truncated: NotRequired[Literal[True]]
    """An outside game cut it short, before the cap. From format 2."""
    forfeits: NotRequired[Annotated[list[Fault | None], PER_SEAT]]
    steps: Steps
    decisions: Annotated[list[Steps], PER_SEAT]
    metrics: NotRequired[Annotated[list[dict[str, Points]], PER_SEAT]]
    player_metrics: NotRequired[Annotated[list[dict[str, Points]], PER_SEAT]]
    notes: NotRequired[dict[str, Any]]
    """What the kind of study saw in a replay."""
    marks: NotRequired[Annotated[str, Fits(pattern="^[A-Za-z0-9+/]*$")]]
    """In base64, where an outside game observes fractions (games/adapters/marks.py). From
    format 2."""
    actions: Sha256
    """Of the seats' action logs, end to end."""


class CatalogEntry(TypedDict):
    match: Count
    """A line of matches.jsonl, from 0."""
    reason: str
    trace: str
    record: Record


class Catalog(TypedDict):
    protocol: Sha256
    matches: Annotated[list[CatalogEntry], Fits(maxItems=10)]


class Trace(Positions):
    protocol: Sha256
    match: Count
    record: Record


class Video(TypedDict):
    file: Annotated[str, Fits(pattern="^[0-9a-f]{24}\\.mp4$")]
    """Beside the drawing."""
    sha256: Sha256
    stride: Size
    """Frame n shows the position after n × stride steps; the last frame shows the end."""
    rate: Annotated[float, Fits(exclusiveMinimum=0)]
    """Frames to a second."""


class Drawing(Positions):
    """A match as `build` drew it from its log. It is an illustration, and not evidence."""

    actions: Sha256
    """As the match's record has it."""
    seconds: Annotated[float, Fits(minimum=0)]
    """The processor time that drawing it took."""
    video: NotRequired[Video]
    """In place of shapes."""
    motion: NotRequired[Motion]
    """In place of shapes, for a robot."""
    world: NotRequired[Sha256]
    """Of the file with the robot's `World`, which its matches share. It lies beside the drawing."""


class Summary(TypedDict):
    """What every analysis begins with."""

    protocol: Sha256
    matches: Count
    steps: Count
    decisions: Count
    endings: dict[str, Count]
    blocks: Count
    left_out: list[Seed]
    """Seeds with a failed or unrun slot, which count toward nothing."""


class EarlierState(TypedDict):
    """A line of states.jsonl: what it takes to write SHA256SUMS again as it was before the study
    grew, or was brought up to date."""

    players: Count
    files: dict[str, Sha256]
    """Those that do not follow from the start of the protocol, the records and the logs."""
    protocol: NotRequired[dict[str, Any]]
    """Each key that its protocol had otherwise than the next, or null if it lacked the key."""


class Manifest(TypedDict):
    format: int
    game: str
    models: dict[str, ModelEntry]
    incoming: NotRequired[dict[str, ModelEntry]]
    """Models that are being written. Each counts once its file has its hash."""


class Thinking(TypedDict):
    """By the clock."""

    decisions: Size
    seconds: Annotated[float, Fits(minimum=0, maximum=1e12)]
    longest: Annotated[float, Fits(minimum=0, maximum=1e12)]


class ForfeitMessage(TypedDict):
    """What an entrant's error said, and a match in which it did."""

    player: Name
    fault: Fault
    message: Message
    seed: Seed
    seats: Annotated[list[Name], PER_SEAT]


class Run(TypedDict):
    """When and on what a study ran. It is not hashed."""

    finished: str
    seconds: float
    platform: str
    processor: str
    versions: dict[str, str]
    thinking: NotRequired[dict[str, Thinking]]
    """Of each Python player, over the matches that this run played."""
    errors: NotRequired[list[ForfeitMessage]]


def played_elsewhere(protocol: Protocol) -> bool:
    """Whether a study's results were imported. They then come with no moves, models or code, so
    nothing of them can be played, replayed or audited."""
    return protocol["origin"] == "imported"


def outside_files(protocol: Protocol) -> dict[str, str]:
    """The hash of every model and source file, by path from the project's root."""
    found = protocol["game"].get("sources", {}) | protocol.get("sources", {})
    for player in protocol["players"]:
        found |= player_files(player)
    return found


def private_players(protocol: Protocol) -> list[PlayerEntry]:
    """The entrants whose files the author keeps off the site, so that no reader can audit them."""
    entries = protocol["players"] if protocol.get("private_entries") else []
    return [entry for entry in entries if "entrant" in entry and player_files(entry)]


def published_files(protocol: Protocol) -> dict[str, str]:
    """The files of the project that SHA256SUMS lists, and that go wherever the evidence does."""
    if protocol.get("private_entries"):
        others = [entry for entry in protocol["players"] if "entrant" not in entry]
        return outside_files({**protocol, "players": others})
    refused = (one["files"].items() for one in protocol.get("refused", ()))
    return {path: digest for own in refused for path, digest in own} | outside_files(protocol)


SCHEMAS: dict[str, object] = {
    "protocol": Protocol,
    "record": Record,
    "catalog": Catalog,
    "trace": Trace,
    "drawing": Drawing,
    "world": World,
    "state": EarlierState,
    "manifest": Manifest,
    "run": Run,
    "setups": list[Setup],
}
