"""Pictures of a class and of a leaderboard, from their guides' own examples."""

import matchproof
from tests.pictures.studio import picture
from tests.support.manual import blocks
from tests.support.projects import Project


def _as_first_written(page, project):
    """The guides end with closed studies of mended entries, and these pictures come before that."""
    for block in reversed(blocks(page)):
        if block.file:
            project.add(block.file, block.text)
    return project.run().root


@picture
def entrant_page(studio):
    root = _as_first_written("guides/class.md", Project(studio.folder / "class", "class"))
    studio.page.open(f"{studio.serve(root)}studies/class/players/hasty/")
    studio.shoot(selector="section.lessons", height=520)


@picture
def leaderboard(studio):
    matchproof.init_project(studio.folder / "board", game="connect_four", leaderboard=True)
    root = _as_first_written("guides/leaderboard.md", Project(studio.folder / "board"))
    studio.shoot(studio.serve(root), wait_for="matchproof-match", height=700)
