"""Time and memory of a study of sixteen seats, as its decisions grow."""

import tempfile
from pathlib import Path

import numpy as np

from tests.benchmarks.measuring import cost, row
from tests.support.networks import random_model
from tests.support.projects import REPOSITORY, Project

SEEDS = (50, 200, 800)


def crowd(root, seeds):
    """Sixteen networks at one table, which goes round all the seats on each seed."""
    project = Project(root).add(
        "crowd.py", (REPOSITORY / "tests/support/crowd_rules.py").read_text()
    )
    for number in range(16):
        project.add(f"nets/{number}.onnx", random_model(number, 2, 3))
    return project.configure(
        game="crowd.py", kind="tables", cap=None, seeds=seeds, players=["nets/*.onnx"]
    )


def main(root):
    warm = crowd(root / "warm", 1)
    projects = [crowd(root / str(seeds), seeds) for seeds in SEEDS]
    for command in (["run"], ["verify", "--trust-game-code"]):
        cost(*command, warm.study)
        spent = [cost(*command, project.study, "--workers", 1) for project in projects]
        decisions = [project.json("analysis.json")["decisions"] for project in projects]
        detail = ", ".join(
            f"{count:,}: {one.cpu:.1f} s, {one.megabytes:.0f} MB"
            for count, one in zip(decisions, spent, strict=True)
        )
        print(f"{command[0]}, by decisions: {detail}")
        for what in ("cpu", "megabytes"):
            early, late = np.diff([getattr(one, what) for one in spent]) / np.diff(decisions)
            row(
                f"{command[0]}: {what} per added decision, later to earlier",
                late / early,
                "×",
                most=1.5,
            )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(folder).resolve())
