"""`matchproof build`."""

import logging
from collections.abc import Sequence
from pathlib import Path

from matchproof.api.result import Result
from matchproof.errors import InputError
from matchproof.pages.tables import Column, Table
from matchproof.publish.build import build
from matchproof.store.files import project_root
from matchproof.studies.stored import study_folder
from matchproof.verify.findings import INCOMPLETE

log = logging.getLogger(__name__)


def build_site(
    project: str | Path = ".",
    *,
    out: str | Path | None = None,
    partial: bool = False,
    studies: Sequence[str | Path] = (),
) -> Result:
    """Verify a project's evidence to depth `records`, and write its static site.

    If any does not verify, nothing is written, and the result is false and has the findings.
    `partial` admits studies with failed or unrun matches, under a banner. `studies` names the
    only ones to show.
    """
    if not Path(project).is_dir():
        raise InputError(f"{project} is not a folder. Name a project's, which holds evidence/.")
    chosen = [studies] if isinstance(studies, str | Path) else studies
    names = [study_folder(study).name for study in chosen]
    built = build(project_root(Path(project)), None if out is None else Path(out), partial, names)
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
    rows = [(one.name, one.labels.status, one.digest[:12]) for one in built.studies]
    columns = [Column("Study"), Column("Status"), Column("Protocol")]
    return Result(data, [Table("studies", f"Built {built.out}", columns, rows)])
