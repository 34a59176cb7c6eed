"""`matchproof run`: plays a study and stores its evidence."""

from pathlib import Path

from matchproof.api.result import Result
from matchproof.engine.workers.opening import open_executor
from matchproof.kinds import find_kind
from matchproof.publish.reports import study_data, study_exhibit, study_tables
from matchproof.studies.runner import run
from matchproof.studies.stored import StoredStudy, study_folder


def run_study(
    study: str | Path,
    *,
    extend: bool = False,
    overwrite: bool = False,
    partial: bool = False,
    workers: int | None = None,
    cluster: str | None = None,
) -> Result:
    """Play the matches that a study.toml describes, write the evidence, and return the analysis.

    An interrupted run resumes. A finished study that has not changed is left alone. The result is
    false if a match failed.

    Args:
        study: The study's folder, such as "evidence/main".
        extend: After a change of players or seeds, keep every stored match that is still scheduled
            and play only the others. It also brings old evidence up to date.
        overwrite: Play everything anew, and replace the evidence.
        partial: Play nothing more, and write what is finished.
        workers: How many processes to use. The default is one for each core.
        cluster: The address of a Dask scheduler that does the work.

    Raises:
        InputError: The settings, a player or the game cannot be used; or the settings have changed
            since the evidence was written, and neither `extend` nor `overwrite` is given.

    Example:
        ```python
        result = matchproof.run_study("evidence/main")
        for row in result["ranking"]:
            print(row["name"], row["score"]["value"])
        ```
    """
    with open_executor(workers, cluster) as executor:
        stored = run(
            find_kind, study_folder(study), None if partial else executor, extend, overwrite
        )
    return run_result(stored)


def run_result(stored: StoredStudy) -> Result:
    tables = study_tables(stored.protocol, stored.analysis)[:1]
    data = study_data(stored.protocol, stored.analysis)
    if "refused" in stored.protocol:
        data = {**data, "refused": stored.protocol["refused"]}
    ok = not stored.analysis.get("left_out")
    return Result(data, tables, ok, exhibit=study_exhibit(stored, tables))
