"""A visitor's experiment: its frozen plan, and what it found beside what the study found."""

import secrets
from typing import Any, cast

from matchproof.bounds import MAX_SEED
from matchproof.browser.quantiles import site_quantiles
from matchproof.browser.source import SiteSource
from matchproof.browser.visit import Visit
from matchproof.engine.canary import canary
from matchproof.engine.match import Ending, unplayed
from matchproof.errors import InputError
from matchproof.kinds import find_kind
from matchproof.players.entries import only
from matchproof.store.experiment import MAX_SEEDS, Experiment
from matchproof.store.formats import Protocol, Record
from matchproof.store.records import make_record, slot_of
from matchproof.store.versions import other_mujoco, run_versions
from matchproof.studies.results import measure_of
from matchproof.verify.findings import Stop
from matchproof.verify.verdict import check_stated_result, contenders, verdict_of
from matchproof.verify.verification import runs_authors_code


async def warm(visit: Visit) -> str:
    """Imports what an experiment needs, ahead of one."""
    find_kind("arena")
    return visit.game.entry["title"]


async def freeze(
    visit: Visit, uses: dict[str, str], names: list[str], count: int, seeds: list[int]
) -> dict[str, object]:
    """Plan an experiment, and freeze its protocol.

    `uses` is the study's folder with its hash. Fresh seeds, none of them the study's, make up the
    `count`.
    """
    taken = {*visit.protocol["seeds"], *seeds}
    while len(seeds) < count:
        if (seed := secrets.randbelow(MAX_SEED + 1)) not in taken:
            taken.add(seed)
            seeds.append(seed)
    return _plan(_protocol(visit.protocol, uses, names, seeds))


async def reopen(
    visit: Visit, uses: dict[str, str], experiment: Experiment, name: str
) -> dict[str, object]:
    """Open an exported experiment again.

    Only the names and seeds are taken from the file. All else must be this study's own.
    """
    stated = experiment["protocol"]
    if not {*uses.values()} & {*stated.get("uses", {}).values()}:
        raise InputError(f"{name} tests another study. Open it on that study's page.")
    foreign = f"The protocol in {name} is not one that this study's page froze."
    contest = find_kind(visit.protocol["kind"]).contest
    players = [entry["name"] for entry in stated["players"]]
    names = stated["design"].get(contest.key) if contest else players
    kinds = (visit.protocol["kind"],) if contest else ("arena", "solo")
    if stated["kind"] not in kinds or not isinstance(names, list):
        raise InputError(foreign)
    seeds = list(dict.fromkeys(stated["seeds"]))[:MAX_SEEDS]
    protocol = _protocol(visit.protocol, uses, names[:2], seeds)
    # An exported experiment keeps the analysis that gave its result.
    if stated["analysis_version"] in find_kind(protocol["kind"]).analysis.versions:
        protocol["analysis_version"] = stated["analysis_version"]
    if not seeds or protocol != stated:
        raise InputError(foreign)
    try:
        check_stated_result(find_kind(protocol["kind"]), experiment, name, await site_quantiles())
    except Stop as stop:
        return {**_plan(protocol), "edited": stop.finding.message}
    return _plan(protocol)


def _protocol(
    study: Protocol, uses: dict[str, str], names: list[str], seeds: list[int]
) -> Protocol:
    entries, seats = {entry["name"]: entry for entry in study["players"]}, study["game"]["seats"]
    kind = find_kind(study["kind"])
    known, what = contenders(kind, study), kind.contest.noun if kind.contest else "player"
    if strangers := [name for name in names if name not in known]:
        raise InputError(f"This study has no {what} called {strangers[0]}.")
    if len(set(names)) < max(len(names), min(len(seats), 2)):
        raise InputError(f"Pick two different {what}s.")
    paired = len(seats) == 2
    design: dict[str, Any] = {
        "baselines": [],
        **({"ranked": names, "anchor": None} if paired else {}),
    }
    if measure_of(study["design"]) == "points":
        design["rank_by"] = "points"
    own_kind = kind if kind.contest else find_kind("arena" if paired else "solo")
    protocol: Protocol = {
        "format": study["format"],
        "title": " against ".join(names)[:200],
        "kind": own_kind.name,
        "origin": "experiment",
        "game": study["game"],
        "canary": study["canary"],
        "players": [] if kind.contest else [entries[name] for name in names],
        "seeds": seeds,
        "setups": study["setups"],
        "design": design,
        "analysis_version": own_kind.analysis.versions[-1],
        "logs_per_file": study["logs_per_file"],
        "uses": uses,
    }
    if kind.contest:
        keys = ("players", "design")
        return kind.contest.narrow(cast(Protocol, {**protocol, **only(study, keys)}), names)
    return protocol


def _plan(protocol: Protocol) -> dict[str, object]:
    kind = find_kind(protocol["kind"])
    unrun = [{**slot._asdict(), "state": "unrun"} for slot in kind.design.schedule(protocol)]
    return {
        "protocol": protocol,
        "contenders": contenders(kind, protocol),
        "slots": unrun,
        "needsTrust": runs_authors_code(protocol),
    }


async def judge(
    visit: Visit,
    protocol: Protocol,
    played: list[Record | None],
    endings: list[Ending],
    recorded: list[Record],
) -> dict[str, object]:
    """Work out an experiment's verdict.

    `endings` says what became of each slot that has no record.

    `recorded` are the study's matches among the same players. They give the official verdict only
    if they are what this experiment would have played on the study's seeds.
    """
    quantiles, kind = await site_quantiles(), find_kind(protocol["kind"])
    records = [
        record or make_record(protocol["game"], slot, unplayed(slot, ending))
        for slot, record, ending in zip(
            kind.design.schedule(protocol), played, endings, strict=True
        )
    ]
    official: Protocol = {**protocol, "seeds": visit.protocol["seeds"]}
    wanted = set(kind.design.schedule(official))
    if kind.contest:
        recorded = [record for record in recorded if slot_of(record) in wanted]
    comparable = sorted(wanted) == sorted(map(slot_of, recorded))
    return {
        "records": records,
        "yours": verdict_of(kind, protocol, records, quantiles),
        "official": verdict_of(kind, official, recorded, quantiles) if comparable else None,
        "same": canary(visit.game, protocol["setups"]) == protocol.get("canary"),
        "release": await _other_release(visit, next(iter(protocol["uses"]))),
    }


async def _other_release(visit: Visit, folder: str) -> str | None:
    """A sentence, if MuJoCo simulates the game and the study does not name the browser's."""
    if not (here := getattr(visit.game, "mujoco", None)):
        return None
    return other_mujoco(here, (await run_versions(SiteSource(), folder)).get("mujoco"))
