"""A promotion: the verdict that follows from a gate, a ladder and a pilot bench."""

from collections import Counter
from collections.abc import Mapping
from typing import Any, NamedTuple, TypedDict, cast

from matchproof.errors import InputError
from matchproof.players.entries import PlayerEntry
from matchproof.stats.estimate import Estimate
from matchproof.stats.experiments import NonInferiority
from matchproof.stats.promotion import Reason, decide
from matchproof.stats.sequential import Verdict
from matchproof.store.formats import ANALYSIS, Protocol, Summary
from matchproof.studies.kind import Kind, Planner
from matchproof.studies.kinds.gate import Gated
from matchproof.studies.kinds.ladder import Rung
from matchproof.studies.kinds.pilot import Effects, Pilot, PilotGap
from matchproof.studies.kinds.smoke import Smoke
from matchproof.studies.settings import Settings
from matchproof.studies.standings import Rating

STAGES = ("gate", "ladder", "pilot")
ELO_MARGIN = 15.0


class PromotionSettings(Settings):
    candidate: str
    """Its name in the three studies."""
    gate: str
    """Their folders, from the project's root."""
    ladder: str
    pilot: str


class PromotionDesign(TypedDict):
    candidate: str
    incumbent: str
    studies: dict[str, str]
    """The folder of each stage."""


class PromotionAnalysis(Summary):
    """The summary totals the three studies."""

    verdict: Verdict
    reasons: list[Reason]
    labels: dict[str, str]
    gate: Gated
    rungs: list[Rung]
    elo: Rating
    """The candidate's, above the incumbent."""
    elo_margin: float
    games_a_pairing: int
    too_few_games: bool
    smoke: list[Smoke]
    pilots: list[Pilot]
    gap: PilotGap
    margin: float
    pilot_seeds: int
    featured: str | None
    effects: Effects | None
    repeats: bool


class Stage(NamedTuple):
    protocol: Protocol
    analysis: Any


def plan(settings: PromotionSettings, planner: Planner) -> PromotionDesign:
    # Only planning reads from disk, which a browser has no libraries for.
    from matchproof.store.files import path_from_root
    from matchproof.studies.stored import StoredStudy

    written = cast(Mapping[str, str], settings)
    folders = {stage: path_from_root(planner.root, written[stage]) for stage in STAGES}
    stages = {}
    for stage, folder in folders.items():
        study = StoredStudy(planner.root / folder)
        stages[stage] = Stage(study.protocol, study.analysis)
        planner.uses[folder] = study.digest
        planner.sources[f"{folder}/{ANALYSIS}"] = study.hashes[ANALYSIS]
    design: PromotionDesign = {
        "candidate": settings["candidate"],
        "incumbent": stages["pilot"].protocol["design"].get("incumbent", ""),
        "studies": folders,
    }
    planner.players |= contenders(design, planner.game.entry, stages)
    planner.setups = stages["pilot"].protocol["setups"]
    return design


def contenders(
    design: PromotionDesign, game: object, stages: Mapping[str, Stage]
) -> dict[str, PlayerEntry]:
    """The candidate and the incumbent, once it is plain that all three studies are about them."""
    candidate, incumbent, found = design["candidate"], design["incumbent"], dict[str, PlayerEntry]()
    for stage, judged in zip(STAGES, ("policies", "ranked", "pilots"), strict=True):
        protocol, analysis = stages[stage]
        faults = {
            f"is not a study of the kind {stage}": protocol["kind"] != stage,
            "is of another game, or other settings of it": protocol["game"] != game,
            "has other setups than the pilot bench": protocol["setups"]
            != stages["pilot"].protocol["setups"],
            "has matches that failed or are unrun": bool(analysis.get("left_out")),
            f"does not try {candidate} as a candidate": candidate == incumbent
            or candidate not in protocol["design"].get(judged, ()),
            f"does not have {incumbent} as its incumbent": stage != "gate"
            and protocol["design"].get("incumbent") != incumbent,
        }
        for entry in protocol["players"]:
            if entry["name"] in (candidate, incumbent):
                other = f"has another player under the name {entry['name']}"
                faults[other] = found.setdefault(entry["name"], entry) != entry
        for fault in filter(faults.get, faults):
            raise InputError(
                f"{design['studies'][stage]} {fault}, so no promotion can rest on it. "
                "`matchproof promote` makes three studies that fit together."
            )
    return {name: found[name] for name in (candidate, incumbent)}


def conclude(protocol: Protocol, digest: str, stages: Mapping[str, Stage]) -> PromotionAnalysis:
    """The whole of analysis.json."""
    design = cast(PromotionDesign, protocol["design"])
    if protocol["players"] != list(contenders(design, protocol["game"], stages).values()):
        raise InputError("The promotion names other players than its studies tried.")
    gate, ladder, pilot = analyses = [stages[stage].analysis for stage in STAGES]

    def own(rows: list[Any]) -> Any:
        return {row["name"]: row for row in rows}[design["candidate"]]

    gated, elo, gap = (
        own(gate["policies"]),
        own(ladder["rungs"])["above_incumbent"],
        own(pilot["gaps"]),
    )
    bench = stages["pilot"].protocol["design"]
    paired = NonInferiority(Estimate(**gap["difference"]), bench["margin"], gap["at_least_as_good"])
    decision = decide(gated["passed"], Estimate(**elo["elo"]), paired, ELO_MARGIN)
    endings = sum((Counter(analysis["endings"]) for analysis in analyses), Counter[str]())
    return {
        "protocol": digest,
        "matches": sum(analysis["matches"] for analysis in analyses),
        "steps": sum(analysis["steps"] for analysis in analyses),
        "decisions": sum(analysis["decisions"] for analysis in analyses),
        "endings": dict(sorted(endings.items())),
        "blocks": len({seed for stage in stages.values() for seed in stage.protocol["seeds"]}),
        "left_out": [],
        "verdict": decision.verdict,
        "reasons": list(decision.reasons),
        "labels": {"status": "rejected"} if decision.verdict == "reject" else {},
        "gate": gated,
        "rungs": ladder["rungs"],
        "elo": elo,
        "elo_margin": ELO_MARGIN,
        "games_a_pairing": ladder["games_a_pairing"],
        "too_few_games": ladder["too_few_games"],
        "smoke": ladder["smoke"],
        "pilots": pilot["pilots"],
        "gap": gap,
        "margin": bench["margin"],
        "pilot_seeds": pilot["blocks"],
        "featured": bench["featured"],
        "effects": pilot["effects"],
        "repeats": pilot["repeats"],
    }


KIND = Kind(
    seats=(2,),
    settings=PromotionSettings,
    design=PromotionDesign,
    analysis=PromotionAnalysis,
    plan=plan,
    schedule=lambda protocol: [],
    analyse=lambda protocol, records, quantiles: {},
)
