"""Derives a promotion's verdict from the analyses of its three studies."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any, Literal, NamedTuple, NotRequired, cast

from matchproof.errors import InputError
from matchproof.kinds.arena.ladder import Rung
from matchproof.kinds.arena.smoke import Smoke
from matchproof.kinds.gate.analysis import Gated
from matchproof.kinds.pilot.analysis import Pilot, PilotGap
from matchproof.kinds.promotion.design import PromotionDesign, PromotionProtocol
from matchproof.players.entries import PlayerEntry
from matchproof.stats.elo import Rating
from matchproof.stats.experiments import Effects
from matchproof.stats.interval import Interval
from matchproof.stats.promotion import ELO_MARGIN, Reason, decide
from matchproof.stats.sequential import Verdict
from matchproof.store.formats import Protocol, Summary
from matchproof.studies.identity import without
from matchproof.studies.results import measure_of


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
    rank_by: NotRequired[Literal["points"]]
    ladder_points: NotRequired[Interval]
    """The candidate's less the incumbent's. They then take Elo's place in the rule."""


class Stage(NamedTuple):
    protocol: Protocol
    analysis: Any


def incumbent_of(protocol: Protocol) -> str:
    """The player that a study compares the others with."""
    if protocol["kind"] == "solo":
        return protocol["players"][0]["name"]
    return str(protocol["design"].get("incumbent", ""))


def _candidates_of(protocol: Protocol) -> Sequence[str]:
    if protocol["kind"] == "solo":
        return [entry["name"] for entry in protocol["players"]]
    key = {"gate": "policies", "ladder": "ranked"}.get(protocol["kind"], "pilots")
    return [*protocol["design"].get(key, ())]


def contenders(
    design: PromotionDesign, game: object, stages: Mapping[str, Stage]
) -> dict[str, PlayerEntry]:
    """The candidate and the incumbent, once it is plain that all the studies are about them."""
    candidate, incumbent, found = design["candidate"], design["incumbent"], dict[str, PlayerEntry]()
    last = [*stages][-1]
    for stage, (protocol, analysis) in stages.items():
        faults = {
            f"is not a study of the kind {stage}": protocol["kind"] != stage,
            "is of another game, or other settings of it": protocol["game"] != game,
            f"has other setups than {design['studies'][last]}": protocol["setups"]
            != stages[last].protocol["setups"],
            "counts wins where the other stage counts points": stage != "gate"
            and measure_of(protocol["design"]) == "wins"
            and any(measure_of(other.protocol["design"]) == "points" for other in stages.values()),
            "has matches that failed or are unrun": bool(analysis.get("left_out")),
            f"does not try {candidate} as a candidate": candidate == incumbent
            or candidate not in _candidates_of(protocol),
            f"does not have {incumbent} as its incumbent": stage != "gate"
            and incumbent_of(protocol) != incumbent,
        }
        for entry in protocol["players"]:
            if entry["name"] in (candidate, incumbent):
                # Each stage that has entrants draws its own secret.
                entry = cast(PlayerEntry, without(entry, ("secret", "entrant")))
                other = f"has another player under the name {entry['name']}"
                faults[other] = found.setdefault(entry["name"], entry) != entry
        for fault in filter(faults.get, faults):
            raise InputError(
                f"{design['studies'][stage]} {fault}, so no promotion can rest on it. "
                "`matchproof promote` makes studies that fit together."
            )
    return {name: found[name] for name in (candidate, incumbent)}


def require_contenders(
    players: Sequence[PlayerEntry],
    design: PromotionDesign,
    game: object,
    stages: Mapping[str, Stage],
) -> None:
    if players != list(contenders(design, game, stages).values()):
        raise InputError("The promotion names other players than its studies tried.")


def totals(digest: str, stages: Mapping[str, Stage]) -> Summary:
    analyses = [stage.analysis for stage in stages.values()]
    endings = sum((Counter(analysis["endings"]) for analysis in analyses), Counter[str]())
    return {
        "protocol": digest,
        "matches": sum(analysis["matches"] for analysis in analyses),
        "steps": sum(analysis["steps"] for analysis in analyses),
        "decisions": sum(analysis["decisions"] for analysis in analyses),
        "endings": dict(sorted(endings.items())),
        "blocks": len({seed for stage in stages.values() for seed in stage.protocol["seeds"]}),
        "left_out": [],
    }


def conclude(
    protocol: PromotionProtocol, digest: str, stages: Mapping[str, Stage]
) -> PromotionAnalysis:
    """The whole of analysis.json."""
    design = protocol["design"]
    require_contenders(protocol["players"], design, protocol["game"], stages)
    gate, ladder, pilot = (stages[stage].analysis for stage in ("gate", "ladder", "pilot"))

    def own(rows: list[Any]) -> Any:
        return {row["name"]: row for row in rows}[design["candidate"]]

    gated, elo, gap = (
        own(gate["policies"]),
        own(ladder["rungs"])["above_incumbent"],
        own(pilot["gaps"]),
    )
    bench = stages["pilot"].protocol["design"]
    lead = own(ladder["rungs"]).get("points_above_incumbent")
    guard, margin = (lead, bench["margin"]) if lead else (elo["elo"], ELO_MARGIN)
    verdict, reasons = decide(gated["passed"], guard, gap, margin)
    found: PromotionAnalysis = {
        **totals(digest, stages),  # type: ignore[typeddict-item]
        "verdict": verdict,
        "reasons": reasons,
        "labels": {"status": "rejected"} if verdict == "reject" else {},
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
    if lead:
        found["rank_by"], found["ladder_points"] = "points", lead
    return found
