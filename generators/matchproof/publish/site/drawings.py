"""Where a site keeps its drawings, which are illustrations: no hash of the evidence covers them."""

from matchproof.pages.study import Study


def drawing_path(study: Study, line: int) -> str:
    """The path of a match's drawing from the site's root. A video lies beside the drawing."""
    return f"matchproof/drawings/{study.name}/{line}.json"


def world_paths(study: Study) -> list[str]:
    return [f"matchproof/drawings/{study.name}/{name}" for name in study.abilities.worlds]
