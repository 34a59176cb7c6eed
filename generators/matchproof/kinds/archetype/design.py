"""The design: which setups each policy is dealt."""

from typing import Annotated, Literal, NotRequired, TypeAlias, TypedDict

from matchproof.bounds import Fits, SomeNames
from matchproof.engine.match import Slot
from matchproof.errors import InputError
from matchproof.players.entries import PlayerRequest
from matchproof.store.formats import ProtocolOf
from matchproof.studies import benches
from matchproof.studies.benches import Layout, Roster
from matchproof.studies.kind import Planner
from matchproof.studies.settings import Settings

Stance: TypeAlias = Literal["attack", "defend"]
STANCES: tuple[Stance, ...] = ("attack", "defend")
MAX_ARCHETYPES = 50


class ArchetypeSettings(Settings):
    players: list[PlayerRequest]
    """With two, the first is compared with the second."""
    field: NotRequired[PlayerRequest]
    """The opposing policy; the last player, unless given."""
    archetypes: NotRequired[list[str]]
    """Tags; all of the corpus's, unless given."""
    commit: NotRequired[bool]
    """False leaves the archetype's key move to its pilot."""


class ArchetypeDesign(TypedDict):
    policies: SomeNames
    field: str
    archetypes: Annotated[list[str], Fits(minItems=1, maxItems=MAX_ARCHETYPES, uniqueItems=True)]
    committed: dict[str, str]
    """The player that stands for each of the others on an archetype's side."""


ArchetypeProtocol = ProtocolOf[ArchetypeDesign]


class Encounter(TypedDict):
    stance: Stance
    archetype: str | None
    """None for setups drawn from the whole corpus."""


def plan(settings: ArchetypeSettings, planner: Planner) -> ArchetypeDesign:
    archetypes = list(dict.fromkeys(settings.get("archetypes", benches.tags_of(planner.setups))))
    if not 0 < len(archetypes) <= MAX_ARCHETYPES:
        raise InputError(
            f"An archetype bench takes from 1 to {MAX_ARCHETYPES} tags of setups, and has "
            f"{len(archetypes)}. Choose them with `archetypes`, or give a tagged corpus as "
            "`setups`."
        )
    for tag in archetypes:
        benches.pool(planner.setups, tag)
    roster = Roster(planner)
    policies = roster.enter(settings["players"], "players")
    field = roster.one(settings.get("field", policies[-1]), "field")
    wrapped = [*policies, field] if settings.get("commit", True) else []
    committed = {name: roster.committed(name) for name in wrapped}
    return {"policies": policies, "field": field, "archetypes": archetypes, "committed": committed}


def columns(design: ArchetypeDesign) -> list[Encounter]:
    tags = [*design["archetypes"], None]
    return [{"stance": stance, "archetype": tag} for stance in STANCES for tag in tags]


def sides(design: ArchetypeDesign, policy: str, column: Encounter) -> tuple[str, str]:
    """Who has the archetype's setup, and who faces it."""
    pair = (policy, design["field"])
    pilot, rival = pair if column["stance"] == "attack" else pair[::-1]
    return design["committed"].get(pilot, pilot) if column["archetype"] else pilot, rival


def layout(protocol: ArchetypeProtocol) -> Layout:
    """Policy by policy, column by column. Attack and defence share each deal."""
    design = protocol["design"]
    pools = {tag: benches.pool(protocol["setups"], tag) for tag in (*design["archetypes"], None)}
    cells = [
        (sides(design, policy, column), column["archetype"], column["stance"] == "defend")
        for policy in design["policies"]
        for column in columns(design)
    ]

    def trials(seed: int) -> list[benches.SeatedSlot]:
        other = benches.pick(seed, pools[None], 1)
        dealt = {tag: benches.pick(seed, names, 0) + other for tag, names in pools.items()}
        return [
            benches.SeatedSlot(
                benches.trial(seed, seed % 2, pair, dealt[tag]).slot, (seed + defends) % 2
            )
            for pair, tag, defends in cells
        ]

    return trials


def schedule(protocol: ArchetypeProtocol) -> list[Slot]:
    design = protocol["design"]
    if design["committed"] and design["committed"].keys() != {*design["policies"], design["field"]}:
        raise InputError("It has the key move made for some of its players, and not for others.")
    benches.require_variants(protocol, design["committed"], benches.committed_self)
    return benches.schedule_of(protocol["seeds"], layout(protocol))
