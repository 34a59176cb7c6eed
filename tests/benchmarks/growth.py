"""Time per match and memory, at ten times the showcase and at 100 players, beside the showcase."""

import tempfile
from pathlib import Path

from tests.benchmarks.measuring import cost, row, warm_up, zoo_sized_arena
from tests.browser.harness import open_browser
from tests.browser.server import Site

BASELINES = ["idle", "random", "chaser", "jumper", "predictor"]
SIZES = {
    "18 players, 4,860 matches": (18, 10, BASELINES),
    "18 players, 48,600 matches": (18, 100, BASELINES),
    "100 players, 101,000 matches": (100, 10, ["random"]),
}


def first_view(project):
    site = Site(project.root / "site")
    with open_browser("chromium") as page:
        page.open(site.url)
        page.find(".scene")
    site.close()
    return site.compressed_bytes()


def main(root):
    warm_up(root)
    cost("run", zoo_sized_arena(root / "scripts", 1, 1, baselines=BASELINES).study)
    base = {}
    for number, (size, (players, seeds, baselines)) in enumerate(SIZES.items()):
        project = zoo_sized_arena(root / str(number), players, seeds, baselines=baselines)
        for command in (
            ["run", project.study],
            ["verify", project.study],
            ["build", "--out", "site"],
        ):
            spent = cost(*command, cwd=project.root)
            each = spent.wall / project.json("analysis.json")["matches"]
            detail = f"{spent.wall:.0f} s, {spent.megabytes:.0f} MB"
            growth = each / base.setdefault(command[0], each)
            row(f"{command[0]}, {size}: time per match", growth, "×", most=1, detail=detail)
        largest = max(path.stat().st_size for path in (project.root / "site").rglob("*"))
        row(f"the site's largest file, {size}", largest / 1e6, "MB", most=25)
        row(f"its first view, compressed, {size}", first_view(project) / 1000, "KB", most=150)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(folder).resolve())
