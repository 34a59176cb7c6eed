"""`matchproof verify`."""

from pathlib import Path

from matchproof.api.result import Result
from matchproof.engine.executors import open_executor
from matchproof.engine.lineup import complete
from matchproof.publish.tables import Column, Table
from matchproof.store.files import project_root
from matchproof.studies.stored import study_folder
from matchproof.verify.check import check_study
from matchproof.verify.findings import Depth
from matchproof.verify.inquiry import Request
from matchproof.verify.native import NativeHost


def verify_study(
    target: str | Path,
    *,
    depth: Depth | None = None,
    trust_game_code: bool = False,
    workers: int | None = None,
) -> Result:
    folder = study_folder(target)
    root = project_root(folder)
    with open_executor(workers, guarded=True) as executor:
        host = NativeHost(root, executor)
        report = complete(
            check_study(host, folder.relative_to(root).as_posix(), Request(depth, trust_game_code))
        )
    table = Table(
        "findings",
        "Findings",
        [Column("Code"), Column("File"), Column("Message")],
        report.findings,
        report.notes,
    )
    return Result(report.to_json(), [table], report.ok)
