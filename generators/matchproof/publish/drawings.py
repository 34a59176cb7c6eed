"""Has a site's matches drawn, puts the drawings on it, and says what could not be drawn."""

import logging
import shutil
from collections.abc import Sequence
from pathlib import Path

from matchproof.drawing.cache import DRAWINGS, Cached
from matchproof.drawing.gallery import DrawingBudget, Gallery, fill_galleries
from matchproof.drawing.sketch import write_sketch
from matchproof.games.load import is_builtin
from matchproof.pages.study import Study
from matchproof.publish.browser_needs import browser_needs
from matchproof.publish.runtime import live_objection
from matchproof.publish.site.drawings import drawing_path
from matchproof.studies.stored import StoredStudy

log = logging.getLogger(__name__)


def draw_matches(
    studies: Sequence[Study], stored: Sequence[StoredStudy], budget: DrawingBudget, spare: Path
) -> dict[str, dict[int, Cached]]:
    """Each study's drawings, by line. `spare` is a folder to work in."""
    galleries = {
        study.name: Gallery(one, _replays_in_a_browser(one), spare)
        for study, one in zip(studies, stored, strict=True)
        if study.watchable and not is_builtin(study.protocol["game"]["id"])
    }
    fill_galleries([*galleries.values()], budget)
    for study in studies:
        if study.name in galleries:
            _warn_of_gaps(study, galleries[study.name])
    return {name: gallery.drawn for name, gallery in galleries.items()}


def _replays_in_a_browser(study: StoredStudy) -> bool:
    """A robot runs there, but under its recorded actions it soon parts from its episode."""
    return not live_objection(study) and not browser_needs(study).needs["mujoco"]


def place_drawings(site: Path, study: Study, drawn: dict[int, Cached]) -> None:
    opening = [entry["match"] for entry in study.catalog["matches"][:1]] if study.catalog else []
    for line, cached in drawn.items():
        file = site / drawing_path(study, line)
        file.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(cached.file, file)
        for other in filter(None, (cached.video, cached.world)):
            if not (beside := file.with_name(other.name)).exists():
                shutil.copyfile(other, beside)
        if cached.world and line in opening:
            write_sketch(file, cached.world)


def _warn_of_gaps(study: Study, gallery: Gallery) -> None:
    wanted = len(gallery.wanted)
    missing, causes = wanted - len(gallery.drawn), []
    if gallery.trouble:
        causes.append(f"Drawing failed: {gallery.trouble}.")
    if gallery.strayed:
        causes.append(
            f"{gallery.strayed:,} went otherwise here than they were recorded. Build on the "
            f"machine that played them, and commit {DRAWINGS}/. If this is that machine, the "
            "game's render changes its play."
        )
    if missing:
        over = "They are over the budget: see --draw-minutes and --draw-megabytes."
        counts = f"{missing:,} of {wanted:,} matches of {study.folder} were not drawn."
        log.warning("%s %s", counts, " ".join(causes) or over)
    if gallery.without_pixels and not gallery.trouble and gallery.drawn:
        log.warning(
            "%s is drawn as text, since %s. Once that is mended, delete %s/%s and build again.",
            *(study.folder, gallery.without_pixels, DRAWINGS, study.name),
        )
