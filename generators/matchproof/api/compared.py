"""What `compare_players` returns: its main numbers, a video, and a way to keep it as a study."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from matchproof.api.comparing import Comparison
from matchproof.api.live import Cast, generators_kept
from matchproof.api.result import Result
from matchproof.errors import InputError
from matchproof.pages.tables import Table
from matchproof.publish.exhibits import Exhibit
from matchproof.stats.interval import Interval


class Estimated(NamedTuple):
    """A value with its 95% interval. A bound is None where the matches support none."""

    value: float
    low: float | None
    high: float | None


def estimate(found: Interval, less: float = 0.0, sign: int = 1) -> Estimated:
    """Of sign × (the quantity − less)."""
    low, high = (
        end if end is None else sign * (end - less) for end in (found["low"], found["high"])
    )
    return Estimated(sign * (found["value"] - less), *((low, high) if sign > 0 else (high, low)))


class MainNumbers(NamedTuple):
    means: dict[str, Estimated]
    win_rate: Estimated | None
    difference: Estimated | None
    better: str | None


class ComparisonResult(Result):
    """What `compare_players` found. Its attributes are about the first two players.

    Each estimate has a `value`, and the `low` and `high` ends of its 95% interval.

    Example:
        ```python
        result = matchproof.compare_players("tactician", "random", game="connect_four")
        print(result.better, result.difference.low, result.difference.high)
        ```
    """

    players: list[str]
    """Their names, in the order given."""
    seeds: list[int]
    """Those that were played."""
    means: dict[str, Estimated]
    """Each player's mean points, on a game with one seat. Otherwise it is empty."""
    win_rate: Estimated | None
    """The first player's against the second, with a draw as half, on a game with two seats."""
    difference: Estimated | None
    """The first player's lead over the second, so 0 is level. It is in points, or where wins
    count, the win rate less one half. None if there is only one player."""
    better: str | None
    """The name of whichever is clearly better, or None if these seeds do not tell."""

    def __init__(
        self,
        data: Mapping[str, Any],
        tables: Sequence[Table],
        ok: bool,
        numbers: MainNumbers,
        played: Comparison,
        cast: Cast,
        exhibit: Exhibit | None = None,
    ) -> None:
        super().__init__(data, tables, ok, exhibit=exhibit)
        self.players = [entry["name"] for entry in played.protocol["players"]]
        self.seeds = list(played.protocol["seeds"])
        self.means, self.win_rate, self.difference, self.better = numbers
        self._played, self._cast = played, cast

    def scores(self, player: str) -> dict[int, float]:
        """Give a player's result on each seed: its points or, where wins count, its share of them.

        Args:
            player: One of the names in `players`.

        Raises:
            InputError: There is no such player.

        Example:
            ```python
            result = matchproof.compare_players("tactician", "random", game="connect_four")
            by_seed = result.scores("tactician")
            ```
        """
        if player not in self.players:
            raise InputError(f'There is no player "{player}". Name one of {self.players}.')
        return self._played.scores(player)

    def video(
        self,
        out: str | os.PathLike[str] | None = None,
        *,
        players: Sequence[str] = (),
        seed: int | None = None,
        overwrite: bool = False,
    ) -> Result:
        """Show two players side by side on one seed. A notebook plays the result.

        Args:
            out: Also keep the video in this file, which ends in .mp4, .webm or .gif.
            players: Whom to show. The default is the first two.
            seed: The seed to show. The default is the first.
            overwrite: Replace the file if it exists.

        Raises:
            InputError: The game cannot be drawn here, or the extra `video` is not installed.

        Example:
            ```python
            result = matchproof.compare_players("tactician", "random", game="connect_four")
            result.video("duel.gif", seed=3)
            ```
        """
        from matchproof.api.video import Footage, film_players

        played, names = self._played, players or self.players[:2]
        footage = Footage(
            "The comparison", self._cast.spec(played.protocol), played.records, played.logs
        )
        return film_players(footage, names, seed, out, overwrite)

    def save(
        self,
        study: str | os.PathLike[str],
        *,
        game: str | None = None,
        players: Mapping[str, str] | None = None,
        overwrite: bool = False,
        workers: int | None = None,
    ) -> Result:
        """Keep the comparison as a study, which can be built into a site and verified.

        Networks in memory are exported to the project's models/. Every match is then played again
        from the files, and the result's "replayed" says how each player's points differ.

        Args:
            study: The folder to write, such as "evidence/main".
            game: Where a game of your own is defined, as in "game.py:make".
            players: Where each Python player is defined, as in {"mine": "agents.py:act"}.
            overwrite: Replace a study that is in that folder.
            workers: How many processes to use. The default is one for each core.

        Raises:
            InputError: A player or the game is Python that is in no file of the project, or the
                comparison was sequential.

        Example:
            ```python
            result = matchproof.compare_players("tactician", "random", game="connect_four")
            result.save("evidence/duel")
            ```
        """
        from matchproof.api.saving import save_comparison

        if not self._cast.players:
            raise InputError("A league's confirmation is no study. Compare the models' files.")
        folder = Path(study).expanduser().resolve()
        with generators_kept():
            return save_comparison(
                self._cast, self._played, folder, game, players or {}, overwrite, workers
            )
