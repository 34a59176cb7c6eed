"""A panel study: its matches are the games that the positions come from."""

from collections.abc import Sequence
from typing import Any

from matchproof.engine.match import Slot, deal
from matchproof.store.formats import Protocol, Record
from matchproof.studies.kind import Kind, Planner
from matchproof.studies.panel.entries import (
    PanelAnalysis,
    PanelDesign,
    PanelSettings,
    Position,
    Ranking,
    Scenes,
)


def plan(settings: PanelSettings, planner: Planner) -> PanelDesign:
    # Planning reads the project's files, which a browser has no means of doing.
    from matchproof.studies.panel import planning

    return planning.plan(settings, planner)


def schedule(protocol: Protocol) -> list[Slot]:
    origin = protocol["design"]["recipe"]["origin"]
    return [Slot(seed, (origin,), deal(seed, protocol["setups"], 1)) for seed in protocol["seeds"]]


def featured(protocol: Protocol, analysis: Any, records: Sequence[Record]) -> dict[int, str]:
    return {0: "The first game that positions were taken from"}


KIND = Kind(
    seats=(1,),
    settings=PanelSettings,
    design=PanelDesign,
    analysis=PanelAnalysis,
    plan=plan,
    schedule=schedule,
    # The figures come from the positions and rankings: see `panel.judgement`.
    analyse=lambda protocol, records, quantiles: {},
    featured=featured,
    schemas={"position": Position, "scenes": Scenes, "rankings": dict[str, Ranking]},
)
