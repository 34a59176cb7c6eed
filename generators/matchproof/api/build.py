"""`matchproof build`."""

import logging
import textwrap
from collections.abc import Sequence
from itertools import groupby
from pathlib import Path, PurePosixPath

from matchproof.api.result import Result
from matchproof.drawing.gallery import MEGABYTES, MINUTES, DrawingBudget
from matchproof.errors import InputError
from matchproof.pages.tables import Column, Table
from matchproof.publish.anonymous import Remnant
from matchproof.publish.build import Built, build
from matchproof.publish.outgoing import ALLOWING
from matchproof.store.files import project_root
from matchproof.studies.stored import StoredStudy, study_folder
from matchproof.studies.submissions import warn_of_unplayed
from matchproof.verify.findings import INCOMPLETE

log = logging.getLogger(__name__)
_LISTED_ALIKE = 12


def build_site(
    project: str | Path = ".",
    *,
    out: str | Path | None = None,
    partial: bool = False,
    studies: Sequence[str | Path] = (),
    bundle: str | Path | None = None,
    anonymous: bool = False,
    draw_minutes: float = MINUTES,
    draw_megabytes: float = MEGABYTES,
) -> Result:
    """Write a project's static site, after verifying its evidence to depth `records`.

    Matches of a game that a browser cannot run are drawn, and kept in the project's drawings/.

    Args:
        project: The folder that holds evidence/.
        out: Where to write the site. The default is build/site.
        partial: Admit studies that have failed or unrun matches, under a banner.
        studies: Show only these studies, and those that they rest on.
        bundle: Write this zip file instead of a folder. It opens with no server.
        anonymous: Leave out the site's name, signatures and times. The result lists, as
            `remaining`, what could still name an author.
        draw_minutes: The processor time that drawing matches may take.
        draw_megabytes: The room that drawings may take on the site.

    Returns:
        A result that lists your files that were `published` besides the evidence, those `withheld`
            as private, and those `kept` in the output folder. If any evidence does not verify,
            nothing is written, and the result is false and has the `findings`.

    Raises:
        InputError: MkDocs cannot build your own pages, or building would overwrite a file of yours
            or publish a private one.

    Example:
        ```python
        matchproof.build_site(out="public")
        ```
    """
    if not Path(project).is_dir():
        raise InputError(f"{project} is not a folder. Name a project's, which holds evidence/.")
    chosen = [studies] if isinstance(studies, str | Path) else studies
    names = [study_folder(study).name for study in chosen]
    if out is not None and bundle is not None:
        raise InputError("--bundle writes a zip in place of a folder. Leave out --out.")
    if not (draw_minutes >= 0 and draw_megabytes >= 0):
        raise InputError("--draw-minutes and --draw-megabytes take a number from 0 up.")
    # An infinite budget cannot be shared out.
    budget = DrawingBudget(min(60 * draw_minutes, 1e15), min(1e6 * draw_megabytes, 1e15))
    folder, file = (None if one is None else Path(one).expanduser() for one in (out, bundle))
    root = project_root(Path(project))
    built = build(root, folder, partial, names, budget, file, anonymous)
    data = {
        "ok": not built.findings,
        "out": str(built.out),
        "studies": {study.name: study.digest for study in built.studies},
        "findings": [finding._asdict() for finding in built.findings],
    }
    if built.findings:
        unfinished = all(finding.code == INCOMPLETE for finding in built.findings)
        log.warning(
            "No site was built, because evidence does not verify. %s",
            "Finish it with `matchproof run`, or publish it under a banner with --partial."
            if unfinished
            else "Restore it, or run the study again.",
        )
        columns = [Column("Code"), Column("File"), Column("Message")]
        return Result(data, [Table("findings", "Findings", columns, built.findings)], ok=False)
    for study in built.studies:
        warn_of_unplayed(StoredStudy(root / study.folder))
    rows = [(one.name, one.labels.status, one.digest[:12]) for one in built.studies]
    columns = [Column("Study"), Column("Status"), Column("Protocol")]
    tables = [Table("studies", f"Built {built.out}", columns, rows)]
    data |= {"published": built.published, "withheld": built.withheld, "kept": built.kept}
    if built.published or built.withheld or built.kept:
        tables.append(_files(built))
    if anonymous:
        data["remaining"] = [one._asdict() for one in built.remnants]
        tables.append(_remaining(built.remnants))
    return Result(data, tables)


def _files(built: Built) -> Table:
    rows = [(path, "published") for path in _shortened(built.published)]
    for reason in sorted(set(built.withheld.values())):
        paths = [path for path, why in built.withheld.items() if why == reason]
        rows += [(path, f"left out: it {reason}") for path in _shortened(paths)]
    kept = [f"{built.out.name}/{path}" for path in built.kept]
    rows += [(path, "yours, and still in the site's folder") for path in _shortened(kept)]
    notes = []
    if built.withheld:
        notes.append(f"To publish one that is left out, list it under {ALLOWING}.")
    columns = [Column("File"), Column("")]
    return Table("files", "Your files, besides the evidence", columns, rows, notes)


def _shortened(paths: Sequence[str]) -> list[str]:
    """Many files of one folder and ending take one line, so that an odd one stands out."""
    groups: dict[str, list[str]] = {}
    for path in sorted(paths):
        pattern = PurePosixPath(path).with_name(f"*{PurePosixPath(path).suffix}")
        groups.setdefault(str(pattern), []).append(path)
    lines = []
    for shared_pattern, group in groups.items():
        lines += (
            [f"{shared_pattern} ({len(group):,} files)"] if len(group) > _LISTED_ALIKE else group
        )
    return lines


def _remaining(remnants: Sequence[Remnant]) -> Table:
    rows = []
    for (where, likely), group in groupby(remnants, lambda one: (one.where, one.likely)):
        lines = textwrap.wrap(" | ".join(one.text for one in group), 90, break_on_hyphens=False)
        rows += [
            ("!" if likely else "", "" if at else where, line) for at, line in enumerate(lines)
        ]
    notes = [
        "! marks what looks like an address, a home folder or a credit, or has the site's name.",
        "What a study hashes cannot be taken out. Change it at its source, and run the study "
        "again with --overwrite.",
    ]
    columns = [Column(""), Column("Where"), Column("Text")]
    return Table("remaining", "What could still name an author", columns, rows, notes)
