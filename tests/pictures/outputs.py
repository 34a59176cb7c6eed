"""The outputs that the manual prints under its commands and its notebook's cells."""

from tests.pictures.studio import picture
from tests.support.manual import PAGES, blocks, write_outputs
from tests.support.notebook import run_notebook, write_cells

FIRST_SITE = "tutorial/first-site.md"


@picture
def outputs(studio):
    for page in PAGES:
        if page != FIRST_SITE and any(block.language == "output" for block in blocks(page)):
            write_outputs(page, studio.run(page).outputs)


@picture
def first_site(studio):
    """The whole tutorial, since its outputs and pictures must come from one training run."""
    folder, printed = studio.run(FIRST_SITE)
    write_outputs(FIRST_SITE, printed)
    studio.page.resize(1200)
    studio.shoot(studio.example(FIRST_SITE), wait_for=".scene", height=860)
    write_cells(run_notebook(folder)[0])
