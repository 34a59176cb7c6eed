import shutil
from pathlib import Path

import pytest

from matchproof import run_study

RECIPE = 'seeds = 4\norigin = "random"\npositions = 30\nfutures = 6\nhorizon = 5\n'


@pytest.fixture
def project(tmp_path):
    (tmp_path / "evidence").mkdir()
    for name in ("dial.py", "rankers.py"):
        shutil.copy(Path(__file__).with_name(name), tmp_path)
    return tmp_path


@pytest.fixture
def run_panel(project):
    """Makes its own panel, unless the settings name one."""

    def run(name, settings="", game="dial.py", **options):
        folder = project / "evidence" / name
        folder.mkdir(exist_ok=True)
        recipe = "" if "panel =" in settings or "origin =" in settings else RECIPE
        (folder / "study.toml").write_text(f'kind = "panel"\ngame = "{game}"\n{recipe}{settings}')
        return run_study(folder, **{"workers": 1, **options})

    return run
