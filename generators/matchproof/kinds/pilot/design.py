"""The design: each pilot against each field."""

from typing import Annotated, Literal, NotRequired, TypedDict

from matchproof.bounds import MAX_POINTS, Fits, SomeNames
from matchproof.engine.match import Slot
from matchproof.errors import InputError
from matchproof.players.entries import PlayerRequest
from matchproof.store.formats import ProtocolOf
from matchproof.studies import benches
from matchproof.studies.benches import Layout, Roster
from matchproof.studies.kind import Planner
from matchproof.studies.results import RankBy, measure_of
from matchproof.studies.settings import Settings

MARGIN = 0.02
Margin = Annotated[float, Fits(minimum=1e-6, maximum=MAX_POINTS)]


class PilotSettings(Settings):
    players: list[PlayerRequest]
    incumbent: NotRequired[PlayerRequest]
    """The pilot that the others are compared with; the last player, unless given."""
    field: NotRequired[list[PlayerRequest]]
    """The opposing policies. With two pilots, both, which makes a 2×2; else the incumbent."""
    featured: NotRequired[str]
    """The pilot's setup, or a tag to draw it from; any setup, unless given."""
    field_setups: NotRequired[str]
    margin: NotRequired[Margin]
    """The loss that "at least as good" must rule out: of score, or of points if they count."""
    rank_by: NotRequired[RankBy]
    greedy_gap: NotRequired[bool]
    paired_runs: NotRequired[bool]
    """Runs of the same name share their training seed, from one method to another."""


class PilotDesign(TypedDict):
    pilots: SomeNames
    incumbent: str
    field: SomeNames
    featured: str | None
    field_setups: str | None
    margin: Margin
    greedy: dict[str, str]
    """The player that is each pilot's greedy self."""
    paired_runs: bool
    rank_by: NotRequired[Literal["points"]]


PilotProtocol = ProtocolOf[PilotDesign]


def plan(settings: PilotSettings, planner: Planner) -> PilotDesign:
    roster = Roster(planner)
    pilots = roster.enter(settings["players"], "players")
    incumbent = roster.one(settings.get("incumbent", pilots[-1]), "incumbent")
    pilots = [*(name for name in pilots if name != incumbent), incumbent]
    if len(pilots) < 2:
        raise InputError("A pilot bench compares pilots, and has only one. Add a player.")
    for wanted in (settings.get("featured"), settings.get("field_setups")):
        benches.pool(planner.setups, wanted)
    field = roster.enter(
        settings.get("field", pilots if len(pilots) == 2 else [incumbent]), "field"
    )
    greedy = {name: roster.greedy(name) for name in pilots if settings.get("greedy_gap")}
    design: PilotDesign = {
        "pilots": pilots,
        "incumbent": incumbent,
        "field": field,
        "featured": settings.get("featured"),
        "field_setups": settings.get("field_setups"),
        "margin": settings.get("margin", MARGIN),
        "greedy": {name: twin for name, twin in greedy.items() if twin != name},
        "paired_runs": settings.get("paired_runs", False),
    }
    if measure_of(settings) == "points":
        design["rank_by"] = "points"
        if "margin" not in settings:
            raise InputError(
                "No margin suits the points of every game. Give one: the mean loss a match that "
                '"at least as good" must rule out.'
            )
    _require_margin(design)
    return design


def _require_margin(design: PilotDesign) -> None:
    if "rank_by" not in design and not 0.001 <= design["margin"] <= 0.5:
        raise InputError(
            f"The margin is {design['margin']:g}, and must be a share of wins from 0.001 to 0.5."
        )


def layout(protocol: PilotProtocol) -> Layout:
    """Each pilot, then each greedy self, against each field. The seed's parity sets the seat."""
    design = protocol["design"]
    own = benches.pool(protocol["setups"], design["featured"])
    other = benches.pool(protocol["setups"], design["field_setups"])
    pairings = [(pilot, rival) for pilot in seated_pilots(design) for rival in design["field"]]

    def trials(seed: int) -> list[benches.SeatedSlot]:
        dealt = benches.pick(seed, own, 0) + benches.pick(seed, other, 1)
        return [benches.trial(seed, seed % 2, pairing, dealt) for pairing in pairings]

    return trials


def schedule(protocol: PilotProtocol) -> list[Slot]:
    design = protocol["design"]
    if design["pilots"][-1] != design["incumbent"]:
        raise InputError("Its incumbent is not the last of its pilots.")
    benches.require_variants(protocol, design["greedy"], benches.greedy_self)
    _require_margin(design)
    return benches.schedule_of(protocol["seeds"], layout(protocol))


def seated_pilots(design: PilotDesign) -> list[str]:
    greedy = design["greedy"]
    return [*design["pilots"], *(greedy[name] for name in design["pilots"] if name in greedy)]
