"""Every option of `verify`, and the forgeries that fit any study, on every kind."""

import contextlib
import shutil

import pytest

from matchproof.engine.workers.pool import Pool
from matchproof.store.records import result_of
from tests.support.projects import Project, command
from tests.verify.forger import Forger
from tests.verify.test_honest import RELEASED

pytestmark = pytest.mark.slow
STUDIES = {f"{path.parts[-4]}-{path.parts[-2]}": path.parent for path in RELEASED}
OPTIONS = {
    "--sample 1": {0},
    "--sample 100000 --sample-seed 3": {0},
    "--depth bytes": {0},
    "--depth replay --trust-game-code": {0, 1},
    "--fresh 2 --sample 1": {0, 2},
    "--depth records --expect 0123456789ab": {1},
}


@pytest.mark.parametrize("name", STUDIES)
def test_no_option_ends_in_a_traceback(name, monkeypatch):
    in_process = contextlib.nullcontext(Pool(1))
    monkeypatch.setattr("matchproof.api.verify.open_executor", lambda *_, **__: in_process)
    for options, statuses in OPTIONS.items():
        ended = command("verify", STUDIES[name], *options.split())
        assert ended.status in statuses, (options, ended)
        assert "Traceback" not in ended.err
        if "100000" in options and not name.endswith("imported"):
            assert ended.out.startswith("Verified")


@pytest.mark.parametrize(
    "name", [name for name, folder in STUDIES.items() if (folder / "actions").exists()]
)
def test_an_unused_python_file_hides_no_invented_result(name, tmp_path):
    folder = STUDIES[name]
    project = Project(shutil.copytree(folder.parents[1], tmp_path / "copy"), folder.name)
    forger = Forger(project)
    forger.add_source("unused.py")
    record = forger.records[-1]
    record["points"][0] = max(record["points"]) + 1
    if "result" in record:
        record["result"] = result_of(record["points"], ())
    if "panel" in name:
        figures = project.json("analysis.json")
        forger.edit("analysis.json", lambda found: found.update({**figures, **found}))
    forger.write(careful=True)
    assert set(project.check().counts) == {"replay.outcome"}
