"""Two workers on one study, beside two independent one-worker runs at once."""

import tempfile
from pathlib import Path

from tests.benchmarks.measuring import cost, finish, row, start, warm_up, zoo_sized_arena

SEEDS = 600


def main(root):
    warm_up(root)
    shared = cost("run", zoo_sized_arena(root / "shared", 18, SEEDS).study, "--workers", 2)
    halves = [zoo_sized_arena(root / name, 18, SEEDS // 2) for name in ("one", "two")]
    started = [start("run", project.study, "--workers", 1) for project in halves]
    apart = max(finish(one).wall for one in started)
    detail = f"{shared.wall:.0f} s and {apart:.0f} s"
    row(
        "Two workers, beside two independent runs of half",
        100 * apart / shared.wall,
        "%",
        least=90,
        detail=detail,
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(folder).resolve())
