import pytest

from matchproof import build_site, run_study
from matchproof.publish.starter.scaffold import write_site_sources
from matchproof.studies.stored import StoredStudy

SEED, CAP = 3, 6


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    root = tmp_path_factory.mktemp("drop7")
    folder = root / "evidence/solo"
    folder.mkdir(parents=True)
    settings = f'game = "drop7"\nseeds = [{SEED}]\ncap = {CAP}\nplayers = ["d1"]'
    (folder / "study.toml").write_text(settings)
    run_study(folder, workers=1)
    write_site_sources(root, "Drop7")
    build_site(root, out=root / "out")
    return StoredStudy(folder)


@pytest.mark.exhaustive
def test_d1_and_a_person_who_copies_it_both_get_the_recorded_score(chromium, serve, study):
    score = f"Final score {study.records[0]['points'][0]:,}"
    chromium.open(f"{serve(study.root / 'out').url}studies/solo/watch/?live=1&a=d1&seed={SEED}")
    chromium.click(".start")
    chromium.wait_text(".arena", score)

    chromium.set("select[name=seat0]", "\tperson")
    for step, column in enumerate(study.logs(0)[0]):
        chromium.click(f'.arena[data-step="{step}"] .scene [data-action="{column}"]')
    chromium.wait_text(f'.arena[data-step="{CAP}"]', score)
