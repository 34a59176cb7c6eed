"""`matchproof.check_game`: tests that a game keeps the contract that studies rely on."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, cast

from matchproof.api.live import GivenGame, generators_kept, take_game
from matchproof.api.options import given
from matchproof.api.result import Result
from matchproof.errors import InputError
from matchproof.games.contract import Setup
from matchproof.games.load import load_game
from matchproof.games.user_code import split_reference
from matchproof.pages.tables import Column, Table
from matchproof.store.schema import require_schema
from matchproof.verify.contract.breach import Breach
from matchproof.verify.contract.review import Review, review_game


@generators_kept()
def check_game(
    game: GivenGame,
    *,
    arguments: Mapping[str, Any] | None = None,
    outcome: str | None = None,
    setups: Sequence[Mapping[str, Any]] | None = None,
    matches: int = 20,
) -> Result:
    """Play a game at random, and report whatever would keep its matches from being verified.

    A rules file is played both as plain Python and compiled, and the two must agree.

    Args:
        game: A name as in study.toml, with paths from the current folder. It may also be an
            environment, or a function that makes one.
        arguments: Keyword arguments for the game's constructor.
        outcome: Where a match's points come from.
        setups: What the seats may be dealt, as in study.toml.
        matches: How many matches to play. Fewer are played if they are long.

    Returns:
        A result that is false if there are `findings`. Each has a `code` and a `message`.

    Raises:
        InputError: `matches` is below 1, or the object is no game. A fault of the game itself is
            a finding.

    Example:
        ```python
        report = matchproof.check_game("gymnasium:CartPole-v1")
        assert report.ok, report["findings"]
        ```
    """
    if matches < 1:
        raise InputError("check_game needs at least one match. Raise `matches`.")
    taken = take_game(game, given(arguments=arguments))
    label, arguments = taken.settings["game"], taken.settings.get("arguments")
    name, root = _rooted(label)
    try:
        loaded = load_game(
            name, root, arguments=arguments, outcome=outcome, cap=taken.settings.get("cap")
        )
        corpus = cast(list[Setup], list(loaded.corpus() if setups is None else setups))
        require_schema("setups", corpus, "The list of setups")
        if objection := loaded.setups_objection(corpus):
            raise InputError(objection)
    except (InputError, KeyError, TypeError) as error:
        review = Review([Breach("load", " ".join(str(error).split()))])
    else:
        review = review_game(loaded, root, corpus, matches)
    data = {
        "ok": not review.breaches,
        "game": label,
        "matches": len(review.matches),
        "steps": sum(match.outcome.steps for match in review.matches),
        "compiled": review.compiled,
        "findings": [breach._asdict() for breach in review.breaches],
        "notes": review.notes,
    }
    return Result(data, [_table(data, review)], ok=not review.breaches)


def _rooted(game: str) -> tuple[str, Path]:
    """A file outside the current folder is loaded from its own."""
    file, rest = split_reference(game)
    path, here = Path(file).resolve(), Path.cwd().resolve()
    if not file:
        return game, here
    root = here if path.is_relative_to(here) else path.parent
    return path.relative_to(root).as_posix() + rest, root


def _table(data: Mapping[str, Any], review: Review) -> Table:
    if review.breaches:
        title = f"{data['game']} breaks the contract"
        return Table("check", title, [Column("Code"), Column("Finding")], review.breaches)
    columns = [Column("Matches", "{:,}".format), Column("Steps", "{:,}".format), Column("Played")]
    row = [data["matches"], data["steps"], "plain and compiled" if review.compiled else "plain"]
    return Table("check", f"{data['game']} keeps the contract", columns, [row], review.notes)
