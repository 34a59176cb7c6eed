"""`matchproof close`: gives a class or a leaderboard its final standings."""

from pathlib import Path

from matchproof.api.result import Result
from matchproof.api.run import run_result
from matchproof.engine.workers.opening import open_executor
from matchproof.errors import InputError
from matchproof.kinds import find_kind
from matchproof.store.files import project_root
from matchproof.store.formats import SETTINGS
from matchproof.studies.keys import check_keys
from matchproof.studies.runner import run
from matchproof.studies.settings import is_seed_count
from matchproof.studies.stored import read_settings, stored_in, study_folder
from matchproof.studies.submissions import find_submissions


def close_study(
    study: str | Path,
    *,
    overwrite: bool = False,
    workers: int | None = None,
    cluster: str | None = None,
) -> Result:
    """Play every entry again with new seeds and a new secret, and mark the standings as final.

    The seeds and the luck of provisional standings are published, so an entry that was handed in
    afterwards could have learnt them by heart. This replaces those standings and their matches.

    Args:
        study: The folder of a study with entrants.
        overwrite: Close it again though it is closed already, which replaces its final standings.
        workers: How many processes to use. The default is one for each core.
        cluster: The address of a Dask scheduler that does the work.

    Returns:
        A result with the final ranking, and any entries that were left out as `refused`.

    Raises:
        InputError: The study has no entrants, lists its seeds, or is closed already.

    Example:
        ```python
        matchproof.init_project("board", game="connect_four", leaderboard=True)
        matchproof.run_study("board/evidence/main")
        matchproof.close_study("board/evidence/main")
        ```
    """
    folder = study_folder(study)
    label = f"{Path(study).as_posix().removesuffix(SETTINGS).rstrip('/')}/{SETTINGS}"
    settings = read_settings(folder, label)
    check_keys(find_kind, settings, label)
    if not find_submissions(project_root(folder), settings):
        raise InputError(
            f"{label} has no entrants, so there is nothing to close. Enter them with a pattern, "
            'such as "students/*/agent.py:Agent", or play it with `matchproof run`.'
        )
    if not is_seed_count(settings.get("seeds", 1)):
        raise InputError(
            f"{label} lists its seeds, and closing needs new ones. Give their number instead, as "
            "in seeds = 30."
        )
    if (stored := stored_in(folder)) and "closed" in stored.protocol and not overwrite:
        raise InputError(
            f"{study} is closed already. To play everyone once more and replace its final "
            "standings, add --overwrite."
        )
    with open_executor(workers, cluster) as executor:
        return run_result(run(find_kind, folder, executor, close=True))
