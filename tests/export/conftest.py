import shutil
from pathlib import Path

import pytest


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    """An empty project to work in, with the tiny games of envs.py."""
    (tmp_path / "evidence").mkdir()
    shutil.copy(Path(__file__).with_name("envs.py"), tmp_path)
    monkeypatch.chdir(tmp_path)
    return tmp_path
