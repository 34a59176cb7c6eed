"""Depth `records`, first half: the protocol makes sense, and names the files that came with it."""

from collections.abc import Iterator
from pathlib import Path

from matchproof.errors import InputError
from matchproof.games.load import is_builtin, restore_game
from matchproof.players.binding import bind
from matchproof.players.entries import PlayerEntry, Tensor
from matchproof.players.load import find_script
from matchproof.players.preprocessing import check_preprocessing
from matchproof.store.formats import FORMAT, PROTOCOL, Protocol, outside_files
from matchproof.studies.kind import load_kind
from matchproof.verify.findings import Stop
from matchproof.verify.inquiry import Host
from matchproof.verify.integrity import Evidence

_PARTS = {"onnx": {"path", "model"}, "script": {"script"}, "python": {"code"}}


async def read_protocol(evidence: Evidence) -> Protocol:
    protocol: Protocol = await evidence.json(PROTOCOL, "protocol")
    path = evidence.path(PROTOCOL)
    check_protocol(evidence.host, protocol, path)
    named = outside_files(protocol)
    for file in sorted(named.keys() | evidence.outside.keys()):
        if named.get(file) != evidence.outside.get(file):
            raise Stop("protocol.files", file, f"{file} is not the file that {path} names.")
    return protocol


def check_protocol(host: Host, protocol: Protocol, path: str) -> None:
    """For a protocol that fits its schema."""
    try:
        kind = load_kind(protocol["kind"])
        if problem := host.schema_problem(f"{protocol['kind']}.design", protocol["design"]):
            raise Stop("records.schema", path, f"The design in {path} {problem}")
        if protocol["format"] != FORMAT or protocol["analysis_version"] not in kind.versions:
            raise InputError("Its format or analysis is unknown here. Upgrade matchproof.")
        if len(protocol["game"]["seats"]) not in kind.seats:
            raise InputError("Its game has the wrong number of seats for its kind.")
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
    for entry in protocol["players"]:
        if entry.keys() & {"path", "model", "script", "code"} != _PARTS.get(entry["kind"], set()):
            yield f"{entry['name']} lacks a part that its kind needs, or has one too many."
        if (entry["kind"] == "imported") != (protocol["origin"] == "imported"):
            yield f"{entry['name']} does not suit the study's origin, {protocol['origin']}."
    if protocol["origin"] != "imported":
        yield from _game_problems(protocol)
        for entry in protocol["players"]:
            yield from _player_problems(protocol, entry)


def _game_problems(protocol: Protocol) -> Iterator[str]:
    entry = protocol["game"]
    code = [(entry["id"].partition(".py")[0], entry.get("sources", {}))] * (".py" in entry["id"])
    code += [
        (player["code"]["reference"].partition(".py:")[0], player["code"]["sources"])
        for player in protocol["players"]
        if "code" in player
    ]
    for stem, sources in code:
        if f"{stem}.py" not in sources and ":" not in stem:
            yield f"It names {stem}.py, whose hash it does not give."
    if not is_builtin(entry["id"]):
        return
    game = restore_game(entry, Path())
    if game.entry != entry:
        yield f"It describes a game that is not version {entry.get('version')} of {entry['id']}."
    if objection := game.setups_objection(protocol["setups"]):
        yield objection
    for player in protocol["players"]:
        if wanted := player.get("script"):
            script = find_script(game, wanted)
            if objection := script.objection(wanted["parameters"]):
                yield objection
            if wanted["repeatable"] == bool(script.clock and wanted["parameters"][script.clock]):
                yield f"It misstates whether {player['name']} can be repeated."


def _player_problems(protocol: Protocol, entry: PlayerEntry) -> Iterator[str]:
    steps = entry.get("preprocessing", {})
    check_preprocessing(entry["name"], protocol["game"], steps)
    if model := entry.get("model"):
        inputs: list[Tensor] = [
            {"name": tensor["name"], "dtype": tensor["dtype"], "shape": tensor["shape"]}
            for tensor in model["inputs"]
        ]
        binding, _ = bind(
            entry["name"], inputs, model["outputs"], protocol["game"], steps, model["output"]
        )
        if (binding["inputs"], binding["outputs"]) != (model["inputs"], model["outputs"]):
            yield f"It feeds {entry['name']} something other than what the game observes."
