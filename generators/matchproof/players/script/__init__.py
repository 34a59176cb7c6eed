"""A scripted player that comes with a built-in game."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from matchproof.errors import InputError, suggest
from matchproof.folders import Deferred
from matchproof.games.contract import Game, GameEntry
from matchproof.games.load import is_builtin, restore_game
from matchproof.games.panel_hooks import panel_hooks
from matchproof.games.scripts import Script
from matchproof.players.entries import PlayerEntry, PlayerSettings, ScriptEntry
from matchproof.players.kind import Cost, Intake, PlayerKind, Resources, Trait
from matchproof.players.player import Player
from matchproof.players.script.player import ScriptPlayer

_COMPILED = Deferred[type[ScriptPlayer]](f"{__name__}.compiled:CompiledScript")


def script_entry(script: Script, given: Mapping[str, float]) -> ScriptEntry:
    parameters = {**script.parameters, **given}
    if objection := script.objection(parameters):
        raise InputError(objection)
    return {
        "name": script.name,
        "version": script.version,
        "parameters": parameters,
        "repeatable": not (script.clock and parameters[script.clock]),
    }


def find_script(scripts: Sequence[Script], wanted: ScriptEntry) -> Script:
    for script in scripts:
        if (script.name, script.version) == (wanted["name"], wanted["version"]):
            return script
    raise InputError(
        f"This matchproof has no version {wanted['version']} of the player {wanted['name']}. "
        "Upgrade matchproof."
    )


def open_script(entry: PlayerEntry, game: Game, script: Script, resources: Resources) -> Player:
    plain = ScriptPlayer(entry, game.entry, script)
    return _COMPILED(plain, resources.compile) if resources.compile else plain


def _script_of(entry: PlayerEntry, game: GameEntry) -> Script:
    scripts = restore_game(game, Path()).scripts if is_builtin(game["id"]) else ()
    return find_script(scripts, entry["script"])


class ScriptKind(PlayerKind):
    name, title, parts, precedence = "script", "built-in script", frozenset({"script"}), 0
    takes_parameters = True

    def claims(self, request: PlayerSettings) -> bool:
        return True

    def enter(self, request: PlayerSettings, intake: Intake) -> PlayerEntry:
        name, game = request["player"].lower(), intake.game.entry["id"]
        scripts = {script.name: script for script in intake.game.scripts}
        if any(script.name == name for script in panel_hooks(game).diagnostics):
            raise InputError(
                f"{name} is a diagnostic: it sees the future, so it may not play. "
                'Name it among the rankers of a study with kind = "panel".'
            )
        if name not in scripts:
            raise InputError(
                f'{game} has no built-in player "{request["player"]}". '
                f"{suggest(name, ['random', *scripts])} Others are FILE.onnx or FILE.py:name."
            )
        return {
            "name": name,
            "kind": self.name,
            "mode": "greedy",
            "about": scripts[name].about,
            "script": script_entry(scripts[name], request.get("parameters", {})),
        }

    async def open(self, entry: PlayerEntry, game: Game, resources: Resources) -> Player:
        return open_script(entry, game, find_script(game.scripts, entry["script"]), resources)

    def problems(self, entry: PlayerEntry, game: GameEntry) -> Iterator[str]:
        if script_entry(_script_of(entry, game), entry["script"]["parameters"]) != entry["script"]:
            yield f"It misstates the parameters of {entry['name']}, or whether it can be repeated."

    def cost(self, entry: PlayerEntry, game: GameEntry) -> Cost:
        script = _script_of(entry, game)
        return Cost(searching=script.seconds(entry["script"]["parameters"]), scratch=script.scratch)

    def repeatable(self, entry: PlayerEntry) -> bool:
        return entry["script"]["repeatable"]

    def traits(self, entry: PlayerEntry) -> Iterator[Trait]:
        script, checked = entry["script"], self.repeatable(entry)
        yield Trait("Script", [script["name"]], f", version {script['version']}", checked=checked)
        if settings := [f"{key} = {value:g}" for key, value in script["parameters"].items()]:
            yield Trait("Parameters", settings, checked=checked)


KIND = ScriptKind()
