"""A first study.toml, fitted to its game."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

from matchproof.errors import InputError
from matchproof.games.contract import Game, GameEntry, Wrapper
from matchproof.games.load import is_builtin
from matchproof.publish.starter.seating import first_kind, sides_of
from matchproof.studies.kind import ONE_SEAT_SEEDS
from matchproof.verify.contract.review import ignores_seed

ENTRIES, MOVE_SECONDS = "submissions", 2
_SEEDS = 30
_UNRANKED = "# These take part, but are not ranked."
_CHEAP_SECONDS = 1e-4
_TITLES = {
    "solo": "scores",
    "arena": "arena",
    "sides": "cross-play",
    "partners": "partners",
    "tables": "free-for-all",
}
_BY_WINS = (
    "",
    "# Mean points rank. For the share of rivals finished ahead of:",
    '# rank_by = "wins"',
)
_MEASURES = {
    "arena": ("", "# Wins rank. Where the margin matters, as in poker:", '# rank_by = "points"'),
    "sides": _BY_WINS,
    "tables": _BY_WINS,
}
_TIMED = (
    "",
    "# An agent that takes longer over one decision forfeits the match.",
    f"move_seconds = {MOVE_SECONDS}",
)
_GAUNTLET = (
    "# Players meet only these, so that no run's score depends on another.",
    "opponents = 0",
)
_SAMPLED = (
    "# Models of RL Zoo play as it evaluates them, and others sample their actions where they can.",
    "# For their first choice each time:",
    '# mode = "greedy"',
)
_GREEDY = (
    '# Models take their first choice, as RL Zoo evaluates them. The other mode is "sampled".',
    'mode = "greedy"',
)


def study_text(
    game: Game,
    folder: str,
    outcome: str | None,
    demo: bool = False,
    task: bool = False,
    greedy: bool = False,
    files: Sequence[str] = (),
    leaderboard: bool = False,
) -> str:
    """A `demo` ranks the game's scripted players, and so runs before anything is exported. A `task`
    is one of a suite's. `files` are those that the game reads without Python's `open`. A
    `leaderboard` ranks what entrants hand in."""
    entry, kind = game.entry, first_kind(game)
    seeds = ONE_SEAT_SEEDS if kind == "solo" else _SEEDS
    own = _entries("agent", "model") if leaderboard else [f"{folder}/*.onnx"]
    lines = [
        _pair("title", f"{entry['title']} {'leaderboard' if leaderboard else _TITLES[kind]}"),
        _pair("kind", kind),
        *_game(entry),
        *([_pair("arguments", entry["arguments"])] if "arguments" in entry else []),
        *([wrappers_line(entry["wrappers"])] if "wrappers" in entry else []),
        *([_pair("outcome", outcome)] if outcome else []),
        *([_pair("files", files)] if files else []),
        *([] if kind == "sides" else _players(game, kind, own, demo)),
        *(_GAUNTLET if task and kind == "arena" else ()),
        *_MEASURES.get(kind, ()),
        "",
        "# So many seeds are drawn. More give narrower intervals."
        if leaderboard
        else f'# Seeds 1 to {seeds}. More give narrower intervals. A list or "101-200" works too.',
        _pair("seeds", seeds),
        *(_TIMED if leaderboard else ()),
        "",
        *(_GREEDY if greedy else _SAMPLED),
        "",
        "# A match ends after this many steps, on the points so far.",
        f"# cap = {entry['cap']}",
    ]
    outside = kind == "arena" and not is_builtin(entry["id"]) and not entry["opening"]
    # It must be long enough that two random steps do not decide it.
    if outside and ignores_seed(game, game.corpus(), least_steps=5):
        lines += [
            "",
            "# This game ignores its seed, so greedy players would repeat one match. These first",
            "# steps are random instead, and the same from both seats.",
            _pair("opening", 2),
        ]
    for name, seats in sides_of(entry).items():
        lines += ["", f"[sides.{_key(name)}]", _pair("seats", seats)]
        if leaderboard:
            lines += [_pair("players", [*_entries(name, name), "random"])]
        else:
            lines += [f"# `matchproof export --seat {name}` puts models here."]
            lines += [_pair("players", [f"{folder}/{name}/*.onnx", "random"])]
    return "\n".join(lines) + "\n"


def suite_text(title: str, tasks: Mapping[str, str], skipped: Sequence[str]) -> str:
    """`tasks` has each one's study, by its name."""
    listed = (f"  {_value({'study': study, 'name': name})}," for name, study in tasks.items())
    lines = [
        _pair("title", title),
        _pair("kind", "suite"),
        "",
        "# On each task, 0 is random play and 1 is the best run; with two seats, the score is the",
        "# share of matches won. For references of your own, add them: low = -1200, high = -150.",
        *("tasks = [", *listed, "]"),
        "",
        "# Only a method that has every task is ranked over them. To show only some methods:",
        '# methods = ["ppo", "a2c"]',
        *(["", "# Left out when this project was made:"] if skipped else []),
        *(f"# {_value(reason)[1:-1]}" for reason in skipped),
    ]
    return "\n".join(lines) + "\n"


def wrappers_line(wrappers: Sequence[Wrapper]) -> str:
    return _pair("wrappers", [one if "arguments" in one else one["name"] for one in wrappers])


def _game(entry: GameEntry) -> list[str]:
    if "replaces" not in entry:
        return [_pair("game", entry["id"])]
    return [
        f"# Gymnasium has retired this id, so {entry['title']} is played. Every table says so.",
        _pair("game", f"gymnasium:{entry['replaces']}"),
    ]


def _entries(agent: str, model: str) -> list[str]:
    return [f"{ENTRIES}/*/{agent}.py:Agent", f"{ENTRIES}/*/{model}.onnx"]


def _players(game: Game, kind: str, models: list[str], demo: bool) -> list[str]:
    scripts = [one.name for one in game.scripts if one.seconds(one.parameters) < _CHEAP_SECONDS]
    lines = ["", "# Paths start from the project's root. A Python player is FILE.py:name."]
    if kind in ("partners", "tables"):
        return [*lines, _pair("players", [*models, "random", *scripts])]
    return [
        *lines,
        *([f"# To rank your own models, add {_value(models[0])}."] if demo else []),
        _pair("players", scripts if demo else models),
        "# These play too, for comparison." if kind == "solo" else _UNRANKED,
        _pair("baselines", ["random"] if demo else ["random", *scripts]),
    ]


def _key(key: str) -> str:
    return key if key.isascii() and key.isidentifier() else _value(key)


def _pair(key: str, value: Any) -> str:
    return f"{key} = {_value(value)}"


def _value(value: Any) -> str:
    if isinstance(value, Mapping):
        return f"{{ {', '.join(map(_pair, map(_key, value), value.values()))} }}"
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(_value, value))}]"
    if not isinstance(value, str | int | float):
        raise InputError(f"study.toml cannot hold the argument {value!r}. Set it in FILE.py:make.")
    # JSON writes text, numbers and truth as TOML does, but for this one character.
    return json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")
