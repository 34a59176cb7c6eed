"""The gate: named checks on behaviour, over a fixed battery of seeded matches.

A record's `notes` hold what each check made of that match.
"""

from collections.abc import Mapping, Sequence
from typing import Annotated, Literal, NotRequired, TypedDict, cast

from matchproof.bounds import Count, Fits
from matchproof.engine.lineup import Lineup
from matchproof.engine.match import Slot
from matchproof.errors import InputError
from matchproof.stats.estimate import NOISE
from matchproof.stats.quantiles import Quantiles
from matchproof.store.formats import Protocol, Record, Summary
from matchproof.store.records import slot_of
from matchproof.studies import benches
from matchproof.studies.benches import Names, Roster, Trial
from matchproof.studies.gating import (
    MAX_CHECKS,
    NO_FORFEIT,
    CheckEntry,
    CheckError,
    Note,
    describe_check,
    judge,
    load_checks,
    watch,
)
from matchproof.studies.kind import Kind, Planner, require_slots
from matchproof.studies.settings import PlayerRequest, Settings


class GateSettings(Settings):
    players: list[PlayerRequest]
    checks: NotRequired[str]
    """A Python file of checks, which run after any that come with the game."""
    field: NotRequired[PlayerRequest]
    """The opponent; each player itself, unless given."""


class GateDesign(TypedDict):
    policies: Names
    field: str | None
    file: str | None
    checks: Annotated[list[CheckEntry], Fits(maxItems=MAX_CHECKS)]
    greedy: dict[str, str]


class Failure(TypedDict):
    match: Count
    seat: int
    step: int | None


class CheckResult(TypedDict):
    name: str
    each: Literal["match", "decision"]
    at_least: float
    blocking: bool
    applied: Count
    held: Count
    passed: bool
    failure: Failure | None
    """The first case in which it did not hold."""


class Reading(TypedDict):
    """A match worth a person's time, since checks catch only what someone thought of."""

    match: Count
    seat: int
    setup: str | None
    check: str | None
    """The behaviour that this setup leans on most."""


class Gated(TypedDict):
    name: str
    passed: bool
    checks: list[CheckResult]
    reading: Reading


class GateResults(TypedDict):
    policies: list[Gated]


class GateAnalysis(Summary, GateResults):
    pass


def plan(settings: GateSettings, planner: Planner) -> GateDesign:
    if "field" in settings and len(planner.game.entry["seats"]) == 1:
        raise InputError(f"{planner.game.entry['id']} has one seat, so no field. Remove it.")
    if not settings.get("checks", ".py").endswith(".py"):
        raise InputError(f"{settings['checks']} is not a Python file. Name a FILE.py of checks.")
    file = planner.add_code(settings["checks"]) if "checks" in settings else None
    checks = load_checks(planner.game.entry, planner.root, file)
    roster = Roster(planner)
    policies = roster.enter(settings["players"], "players")
    needs_greedy = any(check.greedy for check in checks)
    return {
        "policies": policies,
        "field": roster.one(settings["field"], "field") if "field" in settings else None,
        "file": file,
        "checks": [describe_check(check, planner.setups) for check in checks],
        "greedy": {name: roster.greedy(name) for name in policies if needs_greedy},
    }


def battery(protocol: Protocol, seeds: Sequence[int]) -> dict[str, dict[str, list[Trial]]]:
    """By policy and check, a trial for each seed. Checks that deal alike share their matches."""
    design, corpus, first = _design(protocol), protocol["setups"], protocol["seeds"][0]
    seats, everyone = len(protocol["game"]["seats"]), benches.pool(corpus, None)
    require_slots(len(seeds) * len(design["policies"]) * (len(design["checks"]) + 1))

    def trials(policy: str, player: str, tag: str | None, leaning: str | None) -> list[Trial]:
        players, names, found = (player, design["field"] or policy), benches.pool(corpus, tag), []
        for seed in seeds:
            own = (leaning,) if leaning and seed == first else benches.pick(seed, names, 0)
            dealt = own + benches.pick(seed, everyone, 1)
            found.append(benches.trial(seed, seed % seats, players[:seats], dealt[:seats]))
        return found

    found = {
        policy: {NO_FORFEIT: trials(policy, policy, None, None)} for policy in design["policies"]
    }
    for policy, own in found.items():
        for check in design["checks"]:
            player = design["greedy"][policy] if check["greedy"] else policy
            own[check["name"]] = trials(policy, player, check["tag"], check["leaning"])
    return found


def schedule(protocol: Protocol) -> list[Slot]:
    design = _design(protocol)
    benches.require_variants(protocol, design["greedy"], benches.greedy_self)
    # A verifier asks leave to run code only where the protocol's sources show that there is any.
    if (file := design["file"]) and not (
        file.endswith(".py") and file in protocol.get("sources", ())
    ):
        raise InputError(f"Its checks are in {file}, which is not among its Python sources.")
    groups = (
        trials for own in battery(protocol, protocol["seeds"]).values() for trials in own.values()
    )
    return list(dict.fromkeys(one.slot for trials in groups for one in trials))


def annotate(
    protocol: Protocol, lineup: Lineup, slot: Slot, logs: Sequence[bytes]
) -> dict[str, Note]:
    design = _design(protocol)
    checks = load_checks(protocol["game"], lineup.root, design["file"])
    if slot.seed == protocol["seeds"][0] and design["checks"] != [
        describe_check(check, protocol["setups"]) for check in checks
    ]:
        raise CheckError("The protocol misstates the checks of this gate. Run the gate again.")
    due = {
        name: one.seat
        for own in battery(protocol, [slot.seed]).values()
        for name, (one,) in own.items()
        if one.slot == slot and name != NO_FORFEIT
    }
    if not due:
        return {}
    match = watch(lineup, slot, logs, next(iter(due.values())))
    return {check.name: judge(check, match, slot.seed) for check in checks if check.name in due}


def analyse(protocol: Protocol, records: Sequence[Record], quantiles: Quantiles) -> GateResults:
    checks, played = _design(protocol)["checks"], {slot_of(record): record for record in records}
    lines = {slot: line for line, slot in enumerate(schedule(protocol))}
    policies: list[Gated] = []
    for policy, trials in battery(protocol, protocol["seeds"]).items():
        everything = dict.fromkeys(one for own in trials.values() for one in own)
        sound = {one: _soundness(policy, one, played.get(one.slot)) for one in everything}
        rule = cast(
            CheckEntry, {"name": NO_FORFEIT, "each": "match", "at_least": 1, "blocking": True}
        )
        results = [_result(rule, sound, lines)]
        for check in checks:
            whole = (one for one in trials[check["name"]] if one.slot in played)
            notes = {one: _note(played[one.slot], check["name"]) for one in whole}
            results.append(_result(check, notes, lines))
        leaned = [check for check in checks if check["leaning"]]
        chosen = [*leaned, *(check for check in checks if check["tag"]), rule][0]["name"]
        slot, seat = trials[chosen][0]
        policies.append(
            {
                "name": policy,
                "passed": all(result["passed"] or not result["blocking"] for result in results),
                "checks": results,
                "reading": {
                    "match": lines[slot],
                    "seat": seat,
                    "setup": slot.setups[seat] if slot.setups else None,
                    "check": chosen if leaned else None,
                },
            }
        )
    return {"policies": policies}


def _soundness(policy: str, trial: Trial, record: Record | None) -> Note:
    """A match that could not be played counts against it. Another policy's forfeit does not."""
    if record is None:
        return {"applied": 1, "held": 0}
    faults = zip(record["seats"], record.get("forfeits", ()), strict=False)
    own = (policy, trial.slot.seats[trial.seat])
    return {"applied": 1, "held": int(not any(fault and name in own for name, fault in faults))}


def _note(record: Record, check: str) -> Note:
    return cast(Note, record.get("notes", {}).get(check, {"applied": 0, "held": 0}))


def _result(
    check: CheckEntry, notes: Mapping[Trial, Note], lines: Mapping[Slot, int]
) -> CheckResult:
    applied, held = (sum(note[key] for note in notes.values()) for key in ("applied", "held"))
    failures = (
        Failure(match=lines[one.slot], seat=one.seat, step=note.get("step"))
        for one, note in notes.items()
        if note["held"] < note["applied"]
    )
    return {
        "name": check["name"],
        "each": check["each"],
        "at_least": check["at_least"],
        "blocking": check["blocking"],
        "applied": applied,
        "held": held,
        # A check that never applied has shown nothing.
        "passed": applied > 0 and held / applied >= check["at_least"] - NOISE,
        "failure": next(failures, None),
    }


def featured(
    protocol: Protocol, analysis: GateAnalysis, records: Sequence[Record]
) -> dict[int, str]:
    first = analysis["policies"][0]
    reasons = {first["reading"]["match"]: f"The match of {first['name']} to read"}
    for gated in analysis["policies"]:
        for check in gated["checks"]:
            if check["failure"] and not check["passed"]:
                reason = f'{gated["name"]} fails "{check["name"]}"'
                reasons.setdefault(check["failure"]["match"], reason)
    left_out = analysis["left_out"]
    return {line: why for line, why in reasons.items() if records[line]["seed"] not in left_out}


def _design(protocol: Protocol) -> GateDesign:
    return cast(GateDesign, protocol["design"])


KIND = Kind(
    seats=(1, 2),
    settings=GateSettings,
    design=GateDesign,
    analysis=GateAnalysis,
    plan=plan,
    schedule=schedule,
    analyse=analyse,
    featured=featured,
    annotate=annotate,
)
