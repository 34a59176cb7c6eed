"""`matchproof promote`: decides whether a candidate should replace the incumbent."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Unpack

from matchproof.api.live import GivenGame, GivenPlayer, generators_kept
from matchproof.api.options import GAME_OPTIONS, GameOptions, given, given_seeds, spell_out
from matchproof.api.result import Result
from matchproof.api.saving import as_files
from matchproof.engine.workers.opening import open_executor
from matchproof.kinds.promotion import decision, solo_pages
from matchproof.kinds.promotion.promote import Candidacy, promote
from matchproof.pages.cautions import cap_note
from matchproof.store.files import path_from_root, project_root
from matchproof.studies.results import RankBy
from matchproof.studies.settings import parse_seeds


@spell_out
@generators_kept()
def promote_candidate(
    candidate: GivenPlayer,
    *,
    incumbent: GivenPlayer,
    game: GivenGame,
    against: Sequence[GivenPlayer] = (),
    checks: str | os.PathLike[str] | None = None,
    featured: str | None = None,
    margin: float | None = None,
    greedy_gap: bool = False,
    seeds: int | str | Sequence[int] | None = None,
    name: str | None = None,
    overwrite: bool = False,
    workers: int | None = None,
    rank_by: RankBy | None = None,
    **options: Unpack[GameOptions],
) -> Result:
    """Decide whether a candidate should replace the incumbent, and keep the evidence.

    In a game of two seats it runs a gate, an Elo ladder and a pilot bench. In a game of one seat it
    runs a gate, and compares scores on the same seeds. Networks in memory are first exported to the
    project's models/.

    Args:
        candidate: The new player: a name, a file or an object, as for `compare_players`.
        incumbent: The player that it would replace.
        game: A name such as "gymnasium:CartPole-v1", an environment, or a function that makes one.
        against: Earlier generations, which join the ladder.
        checks: A Python file of your own checks for the gate.
        featured: The setup that both players are dealt on the bench, or a tag to draw it from.
        margin: The loss to rule out. The default is 0.02 of the score or, with one seat, 5% of the
            incumbent's lead over random play.
        greedy_gap: Also show how the two do when they play greedily. The verdict ignores it.
        seeds: A count, a list or a range. The default is 2,000, or 100 with one seat.
        name: The folder to write in evidence/. The default is CANDIDATE-over-INCUMBENT.
        overwrite: Replace another decision of that name.
        workers: How many processes to use. The default is one for each core.
        rank_by: Whether "wins" or "points" count, in a game of two seats.
        **options: Keys of study.toml that set the game up: `mode`, `arguments`, `wrappers`, `cap`,
            `opening`, `outcome`, `setups` and `perfect_information`.

    Returns:
        A result that is true only if its `verdict` is "promote". Its `markdown` is a summary for a
            pull request.

    Raises:
        InputError: A player or the game cannot be loaded, the game's seats are not alike, or the
            folder holds another decision.

    Example:
        ```python
        result = matchproof.promote_candidate(
            "tactician", incumbent="centre", game="connect_four", seeds=100
        )
        print(result["verdict"])
        ```
    """
    root = project_root(Path.cwd())
    earlier = (
        against if isinstance(against, Sequence) and not isinstance(against, str) else [against]
    )
    players, settings = as_files([candidate, incumbent, *earlier], game, given(**options), root)
    # In the order of their declaration, so that the same promotion writes the same study.toml.
    shared = given(**dict.fromkeys(["game", *GAME_OPTIONS]) | settings)
    candidacy = Candidacy(
        players[0],
        players[1],
        players[2:],
        None if seeds is None else parse_seeds(given_seeds(seeds)),
        shared,
        gate=given(checks=checks and path_from_root(root, Path(checks).absolute())),
        pilot=given(featured=featured, margin=margin, greedy_gap=greedy_gap or None),
        measure=given(rank_by=rank_by),
    )
    with open_executor(workers) as executor:
        study = promote(root, candidacy, name, executor, overwrite)
    protocol, analysis = study.protocol, study.analysis
    explain = decision.explain if protocol["kind"] == "promotion" else solo_pages.explain
    explanation = explain(protocol, analysis)
    if capped := cap_note(protocol, analysis):
        explanation = explanation._replace(caveats=[*explanation.caveats, capped])
    data = {
        **analysis,
        **protocol["design"],
        "study": path_from_root(root, study.folder),
        "explanation": explanation.reasons,
        "markdown": decision.pull_request_summary(explanation),
    }
    verdict, *details = decision.tables_of(explanation)
    return Result(data, [*details, verdict], analysis["verdict"] == "promote")
