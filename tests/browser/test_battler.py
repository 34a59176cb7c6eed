import shutil
from pathlib import Path

import pytest

from matchproof import build_site, promote_candidate, recap_match
from matchproof.publish.starter.scaffold import write_site_sources
from matchproof.studies.stored import StoredStudy

MODEL = Path(__file__).parents[2] / "models/battler/gen4-run1.onnx"


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    root = tmp_path_factory.mktemp("battler")
    shutil.copy(MODEL, root / "new.onnx")
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(root)
        promote_candidate(
            "new.onnx", incumbent="planner", game="battler", seeds=2, name="p", workers=1
        )
    write_site_sources(root, "Battler")
    build_site(root, out=root / "out")
    return root


@pytest.mark.exhaustive
def test_a_person_who_clicks_the_recorded_moves_gets_the_recorded_battle(chromium, serve, root):
    study = StoredStudy(root / "evidence/p-ladder")
    line = next(at for at, one in enumerate(study.records) if one["seats"] == ["planner", "new"])
    record, moves = study.records[line], iter(study.logs(line)[0])
    story = recap_match(study.folder, line)["steps"]
    query = f"live=1&a=planner&b=new&seed={record['seed']}"
    chromium.open(f"{serve(root / 'out').url}studies/p-ladder/watch/?{query}")
    chromium.set("select[name=seat0]", "\tperson")
    chromium.click(".start")
    for step in (moment["step"] for moment in story if moment["choices"][0]):
        chromium.click(f'.arena[data-step="{step}"] .scene [data-action="{next(moves)}"]')
    winner = ("new", "You")[int(record["result"])]
    chromium.wait_text(f'.arena[data-step="{record["steps"]}"]', f"{winner} won")
