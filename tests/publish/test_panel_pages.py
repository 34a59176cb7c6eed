from pathlib import Path

import pytest

from matchproof.engine.play import complete
from matchproof.pages.study import read_study
from matchproof.publish.site.frame import Frame
from matchproof.store.sources import FolderSource

NAMES = ("drop7-panel", "drop7-depth", "drop7-actor", "drop7-dual")


@pytest.fixture(scope="module")
def overviews():
    source = FolderSource(Path(__file__).parents[2])
    studies = [complete(read_study(source, name)) for name in NAMES]
    for study in studies:
        study.others.update({other.digest: other for other in studies})
    frames = {study.name: Frame(study) for study in studies}
    return {name: frame.sheet.render(frame.pages[0].blocks) for name, frame in frames.items()}


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("drop7-panel", "This panel is spent."),
        ("drop7-depth", "This study spent the panel."),
        ("drop7-actor", "The panel was already spent."),
        ("drop7-actor", "<h2>actor-63 is rejected"),
        ("drop7-dual", "b0 is a diagnostic."),
        ("drop7-dual", "keshavsaharia/drop7-bench"),
    ],
)
def test_a_page_says_what_a_reader_must_know(overviews, name, words):
    assert words in overviews[name]
