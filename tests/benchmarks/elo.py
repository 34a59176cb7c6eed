"""Elo with intervals for 100 players and a million matches, beside evalica's bootstrap."""

import evalica
import numpy as np
from scipy.special import expit

from matchproof.stats.elo import elo
from matchproof.stats.native import NativeQuantiles
from matchproof.stats.tally import tally
from tests.benchmarks.measuring import cpu_seconds, row, use_one_core

PLAYERS, MATCHES, BLOCKS = 100, 10**6, 100
# Its default is 1,000, which would only widen the gap.
RESAMPLES = 20


def main():
    use_one_core()
    chance = np.random.default_rng(0)
    first = chance.integers(PLAYERS, size=MATCHES)
    second = (first + chance.integers(1, PLAYERS, size=MATCHES)) % PLAYERS
    strengths = chance.normal(size=PLAYERS)
    won = chance.random(MATCHES) < expit(strengths[first] - strengths[second])
    blocks = np.arange(MATCHES) % BLOCKS
    ours, _ = cpu_seconds(
        lambda: elo(tally(range(PLAYERS), blocks, first, second, won), 0, NativeQuantiles())
    )
    columns = (
        first.tolist(),
        second.tolist(),
        [evalica.Winner.X if one else evalica.Winner.Y for one in won],
    )
    theirs, _ = cpu_seconds(
        lambda: evalica.bootstrap(
            evalica.bradley_terry,
            *columns,
            n_resamples=RESAMPLES,
            bootstrap_method="percentile",
            random_state=0,
        )
    )
    detail = f"{ours:.2f} s and {theirs:.1f} s"
    row(
        f"Elo with intervals, beside evalica's bootstrap of {RESAMPLES}",
        theirs / ours,
        "×",
        least=10,
        detail=detail,
    )


if __name__ == "__main__":
    main()
