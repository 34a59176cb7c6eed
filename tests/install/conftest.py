import shutil
import sys

import pytest

from tests.install.support import copy_sources, run
from tests.support.projects import REPOSITORY, shared_by_workers

ASSETS, MODULES = "generators/matchproof/publish/assets", "site/app/node_modules"


@pytest.fixture(scope="session")
def wheel(tmp_path_factory):
    """Built once for all workers, with the downloads that this checkout already has."""
    with shared_by_workers(tmp_path_factory.getbasetemp(), "wheel") as home:
        if not (home / "dist").exists():
            copy_sources(source := home / "source")
            (source / MODULES).symlink_to(REPOSITORY / MODULES)
            shutil.copytree(REPOSITORY / ASSETS, source / ASSETS)
            run(sys.executable, "-m", "build", "-w", "-n", "-o", home / "dist", cwd=source)
            shutil.rmtree(source)
    return next(home.glob("dist/*.whl"))
