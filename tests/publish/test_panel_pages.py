from pathlib import Path

import pytest

from matchproof.engine.play import complete
from matchproof.pages.study import read_study
from matchproof.publish.outline import Outline
from matchproof.publish.site.files import site_files
from matchproof.store.sources import FolderSource

NAMES = ("drop7-panel", "drop7-depth", "drop7-actor", "drop7-dual")


@pytest.fixture(scope="module")
def overviews():
    source = FolderSource(Path(__file__).parents[2])
    studies = [complete(read_study(source, name)) for name in NAMES]
    files = dict(site_files(Outline("0", "", "", NAMES[0], [*NAMES], {}, {}, ""), studies))
    return {name: files[f"studies/{name}/index.html"] for name in NAMES}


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
