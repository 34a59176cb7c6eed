import shutil

import pytest

from tests.support.projects import Project
from tests.support.suites import played_suite


@pytest.fixture
def suite(tmp_path_factory, tmp_path, monkeypatch):
    """A copy of its own, as the current folder."""
    shutil.copytree(played_suite(tmp_path_factory.getbasetemp()).root, tmp_path / "suite")
    monkeypatch.chdir(tmp_path / "suite")
    return Project(tmp_path / "suite")
