import shutil

import pytest

from tests.kinds.benches.support import REPOSITORY


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    shutil.copytree(REPOSITORY / "models" / "battler", tmp_path / "models" / "battler")
    (tmp_path / "evidence").mkdir()
    monkeypatch.chdir(tmp_path)
    return tmp_path
