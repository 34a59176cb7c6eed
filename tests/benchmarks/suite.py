"""A suite of 6 methods, 57 tasks and 10 runs, beside rliable at as many resamples."""

import tempfile
from functools import partial
from pathlib import Path
from unittest import mock

import numpy as np

from matchproof.kinds.suite.imported import imported_suite
from matchproof.kinds.suite.reading.paths import LogFiles
from matchproof.kinds.suite.reading.scores import ScoreReader
from matchproof.stats.suite import RESAMPLES
from tests.benchmarks.measuring import cost, in_turn, row, use_one_core

METHODS, TASKS, RUNS = 6, 57, 10


def with_rliable(scores):
    # rliable's pinned arch calls this decorator as pandas 2 had it.
    with mock.patch("pandas.util._decorators.deprecate_kwarg", lambda *_: lambda plain: plain):
        from rliable import library, metrics

    def aggregates(runs):
        names = ("iqm", "mean", "median", "optimality_gap")
        return np.array([getattr(metrics, f"aggregate_{name}")(runs) for name in names])

    return partial(library.get_interval_estimates, scores, aggregates, reps=RESAMPLES)


def main():
    use_one_core()
    chance = np.random.default_rng(0)
    scores = {f"m{at}": chance.lognormal(at / 9 - 1, 1, (RUNS, TASKS)) for at in range(METHODS)}
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "scores.npz")
        np.savez(file, **scores)
        whole = cost("import", file, "--name", "main", "--scale", "normalised", cwd=folder)
        reader = ScoreReader()
        reader.read(LogFiles([file], {}))
        found = reader.found
    analyses = partial(imported_suite, found, "Bench", None, "normalised"), with_rliable(scores)
    # This first round also takes each side's imports out of its time.
    (_, evidence), (points, _) = (analyse() for analyse in analyses)
    ours, theirs = in_turn(*analyses)
    for method in evidence.analysis["methods"]:
        assert abs(method["iqm"]["value"] - points[method["name"]][0]) < 1e-9
    work = "A suite's whole analysis, beside rliable's four aggregates"
    row(work, theirs / ours, "×", least=10, detail=f"{ours:.2f} s and {theirs:.1f} s")
    row("The whole import's memory", whole.megabytes, "MB", most=500, detail=f"{whole.cpu:.1f} s")


if __name__ == "__main__":
    main()
