"""From a suite's parts to one score for each task, method, run and step."""

import math
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypedDict

from matchproof.errors import InputError, suggest
from matchproof.games.atari import atari_game, atari_game_in_table
from matchproof.games.contract import GameEntry
from matchproof.kinds.suite.design import (
    MAX_METHODS,
    MAX_RUNS,
    MAX_SCORES,
    Scale,
    Score,
    SuiteDesign,
    Task,
    task_studies,
)
from matchproof.players.entries import PlayerEntry, player_files
from matchproof.players.kind import kind_of, modes_of
from matchproof.store.formats import SUMS, Protocol, Record, outside_files
from matchproof.studies.kind import Kind
from matchproof.studies.results import broken_seeds, measure_of

RANDOM = "random"
# Runs of one length still log their last score at slightly different steps.
_FINISHED = 0.95


class SuitePart(NamedTuple):
    """A study that a suite rests on. It has records if it was played, and scores if imported."""

    kind: Kind
    protocol: Protocol
    analysis: Any
    records: Sequence[Record] = ()
    scores: Sequence[Score] = ()


class ScoredStep(NamedTuple):
    score: float
    player: str | None = None


class ShortRun(TypedDict):
    """A run that stopped well before the longest of its method on its task."""

    method: str
    task: str
    run: str
    step: int
    longest: int


class Capped(TypedDict):
    """A task whose scores the cap on a match's length cut short."""

    task: str
    cap: int
    matches: int
    """Those that the cap ended."""
    players: list[str]
    """The methods and baselines that played them."""


class TaskConditions(TypedDict):
    """How a task's matches were played."""

    task: str
    game: str
    replaces: str | None
    """The retired id that the game stands in for."""
    modes: dict[str, list[str]]
    """The methods whose models play in each."""


@dataclass
class TaskScores:
    task: Task
    """With any references that came with imported scores."""
    methods: dict[str, dict[str, dict[int | None, ScoredStep]]] = field(default_factory=dict)
    """By method, run and step."""
    random: float | None = None
    baselines: dict[str, float] = field(default_factory=dict)
    shares: bool = False
    """Its scores are shares of matches won."""
    capped: Capped | None = None
    played: TaskConditions | None = None
    atari: str | None = None
    """Which of the 57 games it is, where their published scores are its references."""

    def add(self, method: str, run: str, step: int | None, point: ScoredStep) -> None:
        steps = self.methods.setdefault(method, {}).setdefault(run, {})
        if step in steps or (steps and (step is None or None in steps)):
            other = steps.get(step) or next(iter(steps.values()))
            both = f" ({other.player} and {point.player})" if point.player else ""
            raise InputError(
                f"On {self.task['name']}, run {run} of {method} has two scores that no step tells "
                f"apart{both}. Give each its own method, run or step."
            )
        steps[step] = point

    def last(self, method: str) -> dict[str, tuple[int | None, ScoredStep]]:
        """Each run's last step, and what it scored there."""
        runs = self.methods.get(method, {})
        return {run: max(runs[run].items(), key=lambda item: item[0] or 0) for run in runs}


@dataclass
class SuiteScores:
    tasks: list[TaskScores]
    audited: dict[str, bool]
    """By method."""
    unused_tasks: list[str]
    unused_methods: list[str]
    scale: Scale | None
    """Of imported scores, for where they have no references. None if nobody has said."""
    short_runs: list[ShortRun]


def find_short_runs(method: str, task: str, last: Mapping[str, int | None]) -> list[ShortRun]:
    """`last` has the last step of each of a method's runs on a task."""
    longest = max((step or 0 for step in last.values()), default=0)
    return [
        {"method": method, "task": task, "run": run, "step": step, "longest": longest}
        for run, step in last.items()
        if step is not None and step < _FINISHED * longest
    ]


def describe_short_runs(runs: Sequence[ShortRun], most: int = 3) -> str:
    named = [
        f"run {one['run']} of {one['method']} on {one['task']} at step {one['step']:,} of "
        f"{one['longest']:,}"
        for one in runs[:most]
    ]
    if runs[most:]:
        named.append(f"and {len(runs) - most:,} more")
    return "; ".join(named)


def require_word_on_short_runs(found: SuiteScores, design: SuiteDesign, option: str) -> None:
    """`option` is how the author gives that word, with {} in its place."""
    if found.short_runs and "short_runs" not in design:
        raise InputError(
            f"Some training stopped early: {describe_short_runs(found.short_runs)}. To count such "
            f"runs at their last step, as when success ends training, give {option.format('keep')}"
            f". To leave them out, as when they were interrupted, give {option.format('drop')}. "
            "Either way the tables name them."
        )


def scale_in(analysis: Any) -> Scale | None:
    """How a suite's analysis took its scores. None if they had references."""
    scales: dict[str, Scale] = {"none": "raw", "as imported": "normalised"}
    return next((scales.get(task["low"]["source"]) for task in analysis["tasks"]), None)


def require_task(folder: str, kind: Kind, protocol: Protocol) -> None:
    if protocol["origin"] != "run" or kind.own_evidence:
        is_suite = kind.own_evidence and kind.own_evidence.parts
        way_out = "List it under imports." if is_suite else "Remove it from tasks."
        what = "holds imported results" if protocol["origin"] != "run" else f"is a {kind.name}"
        raise InputError(f"{folder} {what}, which cannot be a task. {way_out}")


def require_import(folder: str, protocol: Protocol) -> None:
    if (protocol["kind"], protocol["origin"]) != ("suite", "imported"):
        raise InputError(f"{folder} holds no imported scores. Remove it from imports.")


def pinned_files(folder: str, sums: str, protocol: Protocol) -> dict[str, str]:
    """What a suite hashes of a part: its sums, and any code that a browser must load first."""
    models = {entry.get("path") for entry in protocol["players"]}
    code = {path: one for path, one in outside_files(protocol).items() if path not in models}
    return {f"{folder}/{SUMS}": sums, **code}


def gather(
    design: SuiteDesign, parts: Mapping[str, SuitePart], own: Sequence[Score]
) -> SuiteScores:
    """`own` are the scores of a suite that was itself imported."""
    _require_distinct(design, parts)
    tasks = {task["name"].casefold(): TaskScores(task.copy()) for task in design["tasks"]}
    for scores in tasks.values():
        if folder := scores.task.get("study"):
            _add_played(scores, folder, parts[folder])
    audited = {method: True for scores in tasks.values() for method in scores.methods}
    imports, unused = [parts[folder] for folder in design["imports"]], dict[str, None]()
    played = {method.casefold() for method in audited}
    for row in [*own, *(row for part in imports for row in part.scores)]:
        if row["task"].casefold() not in tasks:
            unused[row["task"]] = None
        elif row["method"].casefold() in played:
            raise InputError(
                f"{row['method']} is both played here and imported, and one name cannot be audited "
                'and not. Import it under another, such as "' + row["method"] + ' (paper)".'
            )
        else:
            point = ScoredStep(float(row["score"]))
            tasks[row["task"].casefold()].add(row["method"], row["run"], row["step"], point)
    for scores in tasks.values():
        _take_references(scores, imports)
        audited |= {method: False for method in scores.methods if method not in audited}
    if design.get("human_references"):
        for scores, game in zip(tasks.values(), atari_games(design, parts), strict=True):
            scores.atari = game
    wanted = design.get("methods", list(audited))
    for method in wanted:
        if method not in audited:
            raise InputError(f'No task has the method "{method}". {suggest(method, audited)}')
    others = [method for method in audited if method not in wanted]
    short = [run for one in tasks.values() for run in _short_runs(one, wanted)]
    if design.get("short_runs") == "drop":
        for run in short:
            del tasks[run["task"].casefold()].methods[run["method"]][run["run"]]
    chosen, scale = {one: audited[one] for one in wanted}, _scale(design, parts)
    found = SuiteScores([*tasks.values()], chosen, [*unused], others, scale, short)
    _require_sizes(found)
    return found


def atari_games(design: SuiteDesign, parts: Mapping[str, SuitePart]) -> list[str | None]:
    """Which of the 57 Atari games each task is. Tasks that were only imported go by their names,
    if all of them have such names, since Pong or Tennis alone could be any game."""
    tasks = design["tasks"]
    named = {one["name"]: atari_game_in_table(one["name"]) for one in tasks if "study" not in one}
    if not all(named.values()):
        named.clear()
    return [
        _played_atari(parts[one["study"]].protocol["game"])
        if "study" in one
        else named.get(one["name"])
        for one in tasks
    ]


def _played_atari(game: GameEntry) -> str | None:
    """The published scores are the game's own, in its usual mode."""
    given = [
        game.get("arguments", {}),
        *(one.get("arguments", {}) for one in game.get("wrappers", ())),
    ]
    changed = any(
        one.get(key) for one in given for key in ("mode", "difficulty", "terminal_on_life_loss")
    )
    return None if changed or game["outcome"] != "return" else atari_game(game["title"])


def _short_runs(scores: TaskScores, methods: Iterable[str]) -> Iterable[ShortRun]:
    for method in methods:
        last = {run: step for run, (step, _) in scores.last(method).items()}
        yield from find_short_runs(method, scores.task["name"], last)


def _scale(design: SuiteDesign, parts: Mapping[str, SuitePart]) -> Scale | None:
    """A suite's own, or that of its imports. Scores on two scales do not compare."""
    imports = {folder: parts[folder] for folder in design["imports"]}
    scales = {scale_in(part.analysis) for part in imports.values()}
    referenced = any(task.keys() & {"study", "low", "high"} for task in design["tasks"])
    for folder, part in imports.items():
        if part.protocol["design"].get("scale") == "normalised" and (referenced or len(scales) > 1):
            raise InputError(
                f"The scores of {folder} are normalised already, and the suite's others are raw. "
                "Import its raw scores, with --scale raw."
            )
    return design.get("scale") or (scales.pop() if len(scales) == 1 and not referenced else None)


def _require_distinct(design: SuiteDesign, parts: Mapping[str, SuitePart]) -> None:
    names = Counter(task["name"].casefold() for task in design["tasks"])
    for name, count in names.most_common(1):
        if count > 1:
            raise InputError(
                f'Two tasks have the name "{name}". Rename one: {{ study = "…", name = "…" }}.'
            )
    seen: dict[str, str] = {}
    for folder in (*task_studies(design), *design["imports"]):
        if (digest := parts[folder].analysis["protocol"]) in seen:
            raise InputError(
                f"{seen[digest]} and {folder} are one study, which would count twice. Remove one."
            )
        seen[digest] = folder


def _add_played(scores: TaskScores, folder: str, part: SuitePart) -> None:
    if broken_seeds(part.records):
        raise InputError(f"{folder} has matches that failed or are unrun. Run it to its end.")
    players = {entry["name"]: entry for entry in part.protocol["players"]}
    if part.kind.adaptive:
        raise InputError(
            f"{folder} is a {part.kind.name}, which measures only its leaders closely. Remove it "
            "from tasks, or remove its find."
        )
    # From the records, which are exact: an analysis may be off by enough to break a tie.
    analysis = part.kind.analysis
    blocks = (analysis.even_scores or analysis.block_scores)(part.protocol, part.records)
    if not blocks and analysis.even_scores:
        raise InputError(
            f"The players of {folder} met different opponents, so their scores do not compare. "
            "Remove its opponents, or set that to 0 and name baselines."
        )
    if not blocks or not blocks.keys() <= players.keys():
        raise InputError(
            f"{folder} is a {part.kind.name} study, which gives its players no score. Remove it "
            "from tasks."
        )
    if part.protocol["design"].get("sides", ())[1:]:
        raise InputError(
            f"{folder} ranks its sides apart, so its scores make no one task. Remove it from tasks."
        )
    by_wins = measure_of(part.protocol["design"]) == "wins"
    scores.shares = by_wins and all(record["seats"][1:] for record in part.records)
    for name, own in blocks.items():
        entry, mean = players[name], _mean(own)
        if kind_of(entry).by_chance and "method" not in entry:
            scores.random = mean if scores.random is None else scores.random
            scores.baselines[name] = mean
        elif name in part.protocol["design"].get("baselines", ()):
            scores.baselines[name] = mean
        else:
            method, run = entry.get("method", name), entry.get("run", "1")
            scores.add(method, run, entry.get("step"), ScoredStep(mean, name))
    for method in scores.methods:
        last = [players[point.player or ""] for _, point in scores.last(method).values()]
        _require_different(folder, method, last)
    game = part.protocol["game"]
    scores.played = {
        "task": scores.task["name"],
        "game": game["title"],
        "replaces": game.get("replaces"),
        "modes": modes_of(players.values(), "method"),
    }
    cut = [record for record in part.records if record["ending"] == "cap"]
    if cut and not scores.shares:
        seated = {players[name].get("method", name) for one in cut for name in one["seats"]}
        scores.capped = {
            "task": scores.task["name"],
            "cap": part.protocol["game"]["cap"],
            "matches": len(cut),
            "players": sorted(seated),
        }


def _mean(values: Sequence[float]) -> float:
    """Rounded, so that runs which did equally well tie."""
    return float(f"{math.fsum(values) / len(values):.13g}")


def _require_different(folder: str, method: str, runs: Sequence[PlayerEntry]) -> None:
    seen: dict[str, str] = {}
    for entry in runs:
        parts = [entry.get(key) for key in ("script", "parameters")]
        same = repr([sorted(player_files(entry).values()), entry.get("code"), parts])
        if seen.setdefault(same, entry["name"]) != entry["name"]:
            raise InputError(
                f"In {folder}, {seen[same]} and {entry['name']} are the same player, but stand as "
                f"two runs of {method}. Remove one."
            )


def _take_references(scores: TaskScores, imports: Sequence[SuitePart]) -> None:
    """An imported method called random is a reference. The suite's own come first."""
    for method in [one for one in scores.methods if one.casefold() == RANDOM]:
        points = [point for _, point in scores.last(method).values()]
        if not any(point.player for point in points):
            del scores.methods[method]
            if scores.random is None:
                scores.random = _mean([point.score for point in points])
                scores.baselines[f"{method} (unaudited)"] = scores.random
    name = scores.task["name"]
    theirs = [task for part in imports for task in part.protocol["design"]["tasks"]]
    for end in ("low", "high"):
        given = {
            one[end] for one in theirs if end in one and one["name"].casefold() == name.casefold()
        }
        if given and end not in scores.task:
            if len(given) > 1:
                raise InputError(f"The imports differ on the {end} of {name}. Give it in tasks.")
            scores.task[end] = given.pop()


def _require_sizes(found: SuiteScores) -> None:
    for scores in found.tasks:
        if not scores.methods.keys() & found.audited.keys():
            raise InputError(
                f"No method has a score on {scores.task['name']}. Correct its name, or remove it "
                "from tasks."
            )
    if len(found.audited) > MAX_METHODS:
        raise InputError(
            f"There are {len(found.audited):,} methods, over the limit of {MAX_METHODS}. Name some "
            "under methods, and see that each player declares its method."
        )
    total = 0
    for method in found.audited:
        runs = [
            steps for scores in found.tasks for steps in scores.methods.get(method, {}).values()
        ]
        total += sum(map(len, runs))
        if len(runs) > MAX_RUNS:
            raise InputError(
                f"{method} has {len(runs):,} runs over its tasks, and the limit is {MAX_RUNS:,}. "
                "Give one score for each training run, and not for each episode."
            )
    if total > MAX_SCORES:
        raise InputError(f"There are over {MAX_SCORES:,} scores, the limit. Use fewer steps.")
