"""The design: each pilot against each field."""

from typing import Annotated, NotRequired, TypedDict

from matchproof.bounds import Fits, SomeNames
from matchproof.engine.match import Slot
from matchproof.errors import InputError
from matchproof.players.entries import PlayerRequest
from matchproof.store.formats import ProtocolOf
from matchproof.studies import benches
from matchproof.studies.benches import Layout, Roster
from matchproof.studies.kind import Planner
from matchproof.studies.settings import Settings

MARGIN = 0.02
Margin = Annotated[float, Fits(minimum=0.001, maximum=0.5)]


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
    """The loss that "at least as good" must rule out."""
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
    return {
        "pilots": pilots,
        "incumbent": incumbent,
        "field": field,
        "featured": settings.get("featured"),
        "field_setups": settings.get("field_setups"),
        "margin": settings.get("margin", MARGIN),
        "greedy": {name: twin for name, twin in greedy.items() if twin != name},
        "paired_runs": settings.get("paired_runs", False),
    }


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
    return benches.schedule_of(protocol["seeds"], layout(protocol))


def seated_pilots(design: PilotDesign) -> list[str]:
    greedy = design["greedy"]
    return [*design["pilots"], *(greedy[name] for name in design["pilots"] if name in greedy)]
