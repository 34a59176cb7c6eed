"""Depth `records`, first half: the protocol makes sense, and names the files that came with it."""

from collections.abc import Iterator, Mapping
from pathlib import Path

from matchproof.errors import InputError
from matchproof.games.load import is_builtin, restore_game
from matchproof.games.seats import entry_at
from matchproof.players.entries import confinement_of, player_files
from matchproof.players.kind import PARTS, kind_of, misnaming
from matchproof.players.preprocessing import check_preprocessing
from matchproof.store.formats import (
    FORMAT,
    PROTOCOL,
    Protocol,
    outside_files,
    played_elsewhere,
    published_files,
)
from matchproof.verify.findings import Stop
from matchproof.verify.integrity import Evidence
from matchproof.verify.verification import Host


async def read_protocol(evidence: Evidence) -> Protocol:
    protocol: Protocol = await evidence.json(PROTOCOL, "protocol")
    path = evidence.path(PROTOCOL)
    check_protocol(evidence.host, protocol, path)
    if protocol["origin"] not in evidence.host.find_kind(protocol["kind"]).origins:
        raise Stop("protocol.invalid", path, f"{path} misstates its origin.")
    named = published_files(protocol)
    evidence.set_apart(named)
    for file in sorted(named.keys() | evidence.outside.keys()):
        if named.get(file) != evidence.outside.get(file):
            raise Stop("protocol.files", file, f"{file} is not the file that {path} names.")
    check_sizes(protocol, evidence.sizes, path)
    return protocol


def check_sizes(protocol: Protocol, sizes: Mapping[str, int], path: str) -> None:
    for entry in protocol["players"]:
        size = sizes.get(entry.get("path", ""))
        if "model" in entry and size not in (None, entry["model"]["bytes"]):
            message = f"{entry['path']} has {size:,} bytes, and {path} states another size."
            raise Stop("protocol.files", entry["path"], message)


def check_protocol(host: Host, protocol: Protocol, path: str) -> None:
    """Stop unless the protocol makes sense for its kind. It must already fit its schema."""
    try:
        kind = host.find_kind(protocol["kind"])
        if problem := host.schema_problem(f"{protocol['kind']}.design", protocol["design"]):
            raise Stop("records.schema", path, f"The design in {path} {problem}")
        if (
            not 1 <= protocol["format"] <= FORMAT
            or protocol["analysis_version"] not in kind.analysis.versions
        ):
            raise InputError("Its format or analysis is unknown here. Upgrade matchproof.")
        if len(protocol["game"]["seats"]) not in kind.design.seats:
            raise InputError("Its game has the wrong number of seats for its kind.")
        if "spaces" in protocol["game"] and not kind.design.unlike_seats:
            raise InputError("Its game's seats differ, which does not suit its kind.")
        for problem in _problems(protocol):
            raise InputError(problem)
    except (InputError, KeyError, IndexError, ValueError) as error:
        raise Stop("protocol.invalid", path, f"{path} cannot be followed: {error}") from None


def _problems(protocol: Protocol) -> Iterator[str]:
    for what, values in (
        ("seed", protocol["seeds"]),
        ("player", [entry["name"] for entry in protocol["players"]]),
        ("setup", [setup["name"] for setup in protocol["setups"]]),
    ):
        if len(set(values)) < len(values):
            yield f"It names a {what} twice."
    if len({one["code"].get("move_seconds") for one in protocol["players"] if "code" in one}) > 1:
        yield "Its Python players have different time limits."
    if len({one["memory_mb"] for one in map(confinement_of, protocol["players"]) if one}) > 1:
        yield "Its confined players have different memory limits."
    if len({entry.get("secret") for entry in protocol["players"]}) > 1:
        yield "Its players do not all have the same secret."
    if "closed" in protocol and any(
        one.keys() & {"added", "replaced"} for one in protocol.get("extends", ())
    ):
        yield "It is called closed, but took entries after its secret was published."
    if "closed" in protocol and not any("secret" in entry for entry in protocol["players"]):
        yield "It is called closed, but has no secret."
    named = (published_files(protocol) | outside_files(protocol)).items()
    parts = [protocol["game"].get("sources", {}), protocol.get("sources", {})]
    if not protocol.get("private_entries"):
        parts += [one["files"] for one in protocol.get("refused", ())]
    for entry in protocol["players"]:
        parts += [entry.get("files", {}), player_files(entry)]
    if not all(part.items() <= named for part in parts):
        yield "It gives one file two hashes."
    played = not played_elsewhere(protocol)
    if played:
        yield from _game_problems(protocol)
    for entry in protocol["players"]:
        kind = kind_of(entry)
        if entry.keys() & PARTS != kind.parts:
            yield f"{entry['name']} lacks a part that its kind needs, or has one too many."
        if kind.plays != played:
            yield f"{entry['name']} does not suit the study's origin, {protocol['origin']}."
        if "preprocessing" in entry and not kind.takes_preprocessing:
            yield f"It gives preprocessing to {entry['name']}, which takes none."
        game = entry_at(protocol["game"], entry.get("seat", 0))
        if played:
            check_preprocessing(entry["name"], game, entry.get("preprocessing", {}))
        yield from kind.problems(entry, game)
        yield from filter(None, [misnaming(entry)])


def _game_problems(protocol: Protocol) -> Iterator[str]:
    entry = protocol["game"]
    if "spaces" in entry and (
        len(entry["spaces"]) != len(entry["seats"]) or entry_at(entry, 0) != entry
    ):
        yield "Its game's spaces do not go with its seats."
    stem, own_file, _ = entry["id"].partition(".py")
    if own_file and f"{stem}.py" not in entry.get("sources", {}) and ":" not in stem:
        yield f"It names {stem}.py, whose hash it does not give."
    if is_builtin(entry["id"]):
        game = restore_game(entry, Path())
        if game.entry != entry:
            yield f"Its game is not version {entry.get('version')} of {entry['id']}."
        if objection := game.setups_objection(protocol["setups"]):
            yield objection
