"""What a suite found, and what it leaves out, in sentences computed from its analysis."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from matchproof.games.atari import CREDIT
from matchproof.games.time_limits import is_own_limit
from matchproof.kinds.suite.analysis import MethodResult, SuiteAnalysis, TaskResult
from matchproof.kinds.suite.scores import ShortRun, describe_short_runs, find_short_runs
from matchproof.pages.cautions import mode_note
from matchproof.pages.markup import counted
from matchproof.pages.table_view import bounds
from matchproof.pages.tables import Caveat, amount
from matchproof.stats.interval import above

HEADINGS = {"iqm": "IQM", "mean": "Mean", "median": "Median", "optimality_gap": "Optimality gap"}
ENOUGH_RUNS = 3
_RAW = (
    "These scores are raw and came with no references, so each task has its own scale, and "
    "nothing is summed up over tasks."
)
_SOURCES = {
    "random": "random play",
    "published random": "random play",
    "human": "human play",
    "best run": "the best run",
    "given": "the author's reference",
}


def label(method: MethodResult) -> str:
    return method["name"] if method["audited"] else f"{method['name']} (unaudited)"


def labels(analysis: SuiteAnalysis) -> dict[str, str]:
    return {method["name"]: label(method) for method in analysis["methods"]}


def methods_with_every_task(analysis: SuiteAnalysis) -> list[MethodResult]:
    """Those that have every task."""
    return [method for method in analysis["methods"] if method["iqm"]]


def is_raw(analysis: SuiteAnalysis) -> bool:
    return analysis["tasks"][0]["low"]["source"] == "none"


def _run_counts(methods: Iterable[MethodResult]) -> list[int]:
    return [len(task["runs"]) for method in methods for task in method["tasks"] if task] or [0]


def fewest_runs(methods: Iterable[MethodResult]) -> int:
    return min(_run_counts(methods))


def runs_in_words(methods: Sequence[MethodResult]) -> str:
    least, most = fewest_runs(methods), max(_run_counts(methods))
    return f"{f'{least} to ' if least < most else ''}{counted(most, 'training run')} a task"


def interval_note(methods: Sequence[MethodResult]) -> str:
    if max(_run_counts(methods)) < 2:
        return "One run gives no interval over training."
    return "Intervals are 95%, over runs; one run, or runs that all agree, give none."


def reference_note(analysis: SuiteAnalysis) -> str:
    groups: dict[str, list[str]] = {}
    for at, task in enumerate(analysis["tasks"]):
        if task["low"]["source"] == "as imported":
            return "The scores were imported as normalised already."
        low = _SOURCES.get(task["low"]["source"], "losing every match")
        high = _SOURCES.get(task["high"]["source"], "winning every match")
        if low == high:
            low, high = "the author's low reference", "the author's high reference"
        mixed = len({one["audited"] for one in analysis["methods"] if one["tasks"][at]}) > 1
        if mixed and task["high"]["source"] == "best run":
            high = "the best audited run"
        groups.setdefault(f"0 is {low} and 1 is {high}", []).append(task["name"])
    note = " ".join(f"On {_and(tasks)}, {ends}." for ends, tasks in groups.items())
    if len(groups) == 1:
        note = f"On each task, {next(iter(groups))}."
    if is_human_normalised(analysis):
        note = f"Scores are human-normalised. {note}"
    return " ".join([note, *credit_note(analysis)])


def is_human_normalised(analysis: SuiteAnalysis) -> bool:
    return all(_sources(task) == ("published random", "human") for task in analysis["tasks"])


def credit_note(analysis: SuiteAnalysis) -> list[str]:
    if any({"published random", "human"} & {*_sources(task)} for task in analysis["tasks"]):
        return [
            f"Atari's random and human scores, for human-normalised results, are from {CREDIT}."
        ]
    return []


def _sources(task: TaskResult) -> tuple[str, str]:
    return task["low"]["source"], task["high"]["source"]


def mode_notes(analysis: SuiteAnalysis) -> list[str]:
    """How the models chose their actions, by task or by method, whichever tells it."""
    played = analysis.get("played", [])
    who: dict[str, list[tuple[str, str]]] = {}
    for one in played:
        for mode, methods in one["modes"].items():
            who.setdefault(mode, []).extend((method, one["task"]) for method in methods)

    def apart(side: int) -> bool:
        groups = [{pair[side] for pair in pairs} for pairs in who.values()]
        return sum(map(len, groups)) == len(set().union(*groups))

    words = "{1}" if apart(1) else "{0}" if apart(0) else "{0} on {1}"
    named = {mode: [*dict.fromkeys(words.format(*pair) for pair in who[mode])] for mode in who}
    return [*filter(None, [mode_note({mode: _and(names) for mode, names in named.items()})])]


def omissions(analysis: SuiteAnalysis) -> list[str]:
    lacking: dict[str, list[str]] = {}
    for method in analysis["methods"]:
        pairs = zip(analysis["tasks"], method["tasks"], strict=True)
        if missing := [task["name"] for task, own in pairs if not own]:
            lacking.setdefault(_and(missing, "or"), []).append(label(method))
    notes = [_RAW] if is_raw(analysis) else []
    if lacking and not is_raw(analysis):
        gaps = "; ".join(f"{_and(names)} (no {tasks})" for tasks, names in lacking.items())
        notes.append(f"A method that lacks a task has no score over all tasks: {gaps}.")
    unused = {"methods": analysis["unused_methods"], "imported tasks": analysis["unused_tasks"]}
    for what, names in unused.items():
        if names:
            notes.append(f"The author left out these {what}: {_and(names)}.")
    return notes


def caveats(analysis: SuiteAnalysis) -> list[Caveat]:
    """Each way in which a score is not that of whole training and whole matches."""
    return [
        *map(Caveat, [*_version_notes(analysis), *_cap_notes(analysis), *_training_notes(analysis)])
    ]


def _version_notes(analysis: SuiteAnalysis) -> Iterator[str]:
    played = analysis.get("played", [])
    pairs = {f"{one['game']} for {one['replaces']}": None for one in played if one["replaces"]}
    if pairs:
        yield f"Played in place of retired games: {_and([*pairs], most=len(pairs))}."


def _cap_notes(analysis: SuiteAnalysis) -> Iterator[str]:
    if "capped" not in analysis and (count := analysis["endings"].get("cap")):
        yield f"A cap on their length ended {count:,} of the matches, at their scores so far."
    capped = [
        one for one in analysis.get("capped", ()) if not is_own_limit(one["task"], one["cap"])
    ]
    if capped:
        tasks = [
            f"{one['task']} at {one['cap']:,} steps ({counted(one['matches'], 'match', 'matches')} "
            f"of {_and(one['players'])})"
            for one in capped
        ]
        yield f"The cap ended matches at their scores so far: on {_and(tasks)}."


def _training_notes(analysis: SuiteAnalysis) -> Iterator[str]:
    kept, uneven = list[ShortRun](), list[str]()
    for at, task in enumerate(analysis["tasks"]):
        lengths: dict[str, int | None] = {}
        for method in analysis["methods"]:
            own = method["tasks"][at]
            last = {run["run"]: run["step"] for run in own["runs"]} if own else {}
            kept += find_short_runs(method["name"], task["name"], last)
            lengths[method["name"]] = max(filter(None, last.values()), default=None)
        if shorter := find_short_runs("", "", lengths):
            steps = _and([f"{one['run']} {one['step']:,}" for one in shorter], most=3)
            uneven.append(f"{task['name']} ({steps}, against {shorter[0]['longest']:,})")
    if kept:
        yield f"Stopped early, and counted at the last step reached: {describe_short_runs(kept)}."
    if dropped := analysis.get("dropped_runs"):
        yield f"Stopped early, and left out: {describe_short_runs(dropped)}."
    if uneven:
        yield f"Some methods trained for fewer steps than others, on {_and(uneven, most=3)}."


def finding(analysis: SuiteAnalysis) -> tuple[str, str]:
    """A sentence, and then how sure it is."""
    methods, name = methods_with_every_task(analysis), labels(analysis)
    tasks = counted(len(analysis["tasks"]), "task")
    if is_raw(analysis):
        return _task_by_task(analysis), _RAW
    if not methods:
        return (
            "No method has a score on every task, so none is ranked over them.",
            "The table shows each method on the tasks that it has.",
        )
    first, rivals = methods[0], methods[1:]
    iqm, top = first["iqm"], label(first)
    assert iqm is not None
    score = amount(iqm["value"])
    if iqm["low"] is not None:
        score += f" (95% interval {bounds(iqm['low'], iqm['high'], amount)})"
    scale = "human-normalised " if is_human_normalised(analysis) else ""
    detail = (
        f"The {scale}interquartile mean (IQM) of {top} is {score}, from {runs_in_words([first])}."
    )
    if not rivals:
        which = "has a score on all" if analysis["methods"][1:] else "was tried on the"
        return f"Only {top} {which} {tasks}, so nothing is compared over them.", detail
    if single := [label(method) for method in methods if fewest_runs([method]) < 2]:
        who = "Every method" if len(single) == len(methods) else _and(single)
        verb = "have" if 1 < len(single) < len(methods) else "has"
        return (
            f"The runs are too few to say which method is best over {tasks}.",
            f"{who} {verb} only one run on some task, which cannot show what training again would "
            f"give. None scored above {top}. {detail}",
        )
    if fewest_runs(methods) < ENOUGH_RUNS:
        detail += " With two runs on a task, a method's rare failures are easily missed."
    pairs = [pair for pair in analysis["pairs"] if pair["first"] == first["name"]]
    level = [name[pair["second"]] for pair in pairs if not above(pair["iqm_difference"], 0)]
    if not level:
        others = label(rivals[0]) if len(rivals) == 1 else f"the other {len(rivals)} methods"
        others += (
            " that have every task" if rivals[1:] and analysis["methods"][len(methods) :] else ""
        )
        return f"{top} is clearly ahead of {others}, over {tasks}.", detail
    if behind := [label(method) for method in rivals if label(method) not in level]:
        detail += f" It is clearly ahead of {_and(behind)}."
    return f"The runs are too few to tell {top} from {_and(level, 'or')}, over {tasks}.", detail


def _task_by_task(analysis: SuiteAnalysis) -> str:
    name, tasks = labels(analysis), counted(len(analysis["tasks"]), "task")
    leads = Counter(name[task["best"]] for task in analysis["tasks"] if task["best"]).most_common()
    if len(name) == 1:
        return f"Only {label(analysis['methods'][0])} was tried on the {tasks}."
    if not leads:
        return f"Of {tasks}, none has a method that is clearly ahead."
    (top, count), *others = leads
    parts = [f"{top} is clearly ahead on {count}", *(f"{one} on {some}" for one, some in others)]
    return f"Of {tasks}, {_and(parts)}."


def _and(names: Sequence[str], word: str = "and", most: int = 6) -> str:
    items = list(names)
    if len(items) > most:
        items = [*items[: most - 1], f"{len(items) - most + 1:,} more"]
    return f" {word} ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))
