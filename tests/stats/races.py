"""How often a race picks wrongly, and what it costs, on synthetic games whose truth is known.

`python -m tests.stats.races` prints the table that the manual quotes.
"""

import sys
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.optimize import brentq
from scipy.special import expit

from matchproof.stats.elo import ELO_PER_LOG_ODDS
from matchproof.stats.race import Race, RaceField, RaceGoal
from matchproof.studies.racing import final_seeds
from tests.stats.arenas import QUANTILES

MARGIN, PLAYERS, ENDLESS = 0.02, 40, 10**9


@dataclass
class Duels:
    """Bradley–Terry results. On a share of seeds, `collapses`, a player loses every game."""

    elo: np.ndarray
    collapses: np.ndarray | float = 0.0
    within = MARGIN

    @cached_property
    def field(self):
        return RaceField(len(self.elo))

    @cached_property
    def chances(self):
        return expit(np.subtract.outer(self.elo, self.elo) / ELO_PER_LOG_ODDS)

    @cached_property
    def truths(self):
        down = np.broadcast_to(self.collapses, self.elo.shape)
        both_up, only_mine = np.outer(1 - down, 1 - down), np.outer(1 - down, down)
        means = both_up * self.chances + only_mine + np.outer(down, down) / 2
        return (means.sum(axis=1) - 0.5) / (len(self.elo) - 1)

    def play(self, generator, sweeps, met):
        luck = generator.random((2, sweeps, len(met.player)), np.float32)
        scores = (luck < self.chances[met.player, met.opponent]).mean(axis=0)
        if np.any(self.collapses):
            down = generator.random((sweeps, self.field.seeds, len(self.elo))) < self.collapses
            mine, theirs = down[:, met.place, met.player], down[:, met.place, met.opponent]
            scores = np.where(mine | theirs, 0.5 + (theirs.astype(float) - mine) / 2, scores)
        return np.stack([scores, 1 - scores], axis=-1)


@dataclass
class Solos:
    """Ten players, of whom the last is ahead by the margin. `noise` has a mean of 0."""

    noise: object
    within = 0.2
    field = RaceField(10, alone=True, lineups=1)
    truths = np.array([0.0] * 9 + [within])

    def play(self, generator, sweeps, met):
        return (self.truths[met.player] + self.noise(generator, (sweeps, len(met.player))))[
            ..., None
        ]


def run_race(game, find, generator):
    """The picks, and the matches that it took, those on fresh seeds included."""
    field = game.field
    race = Race(field, RaceGoal(find, game.within, ENDLESS, ENDLESS, not field.alone))
    while sweeps := race.next_sweeps():
        race.observe(game.play(generator, sweeps, field.meetings(race.contenders)))
    return race.leaders, race.matches + final_seeds(field, find, ENDLESS) * field.matches(find)


def run_round_robin(game, find, generator):
    """The matches of an arena that starts at 5 seeds, and grows by half until its band settles
    the same question. It pays nothing for looking so often."""
    count, met = game.field.ranked, game.field.meetings(game.field.starters)
    seats, blocks = np.eye(count), np.zeros((0, count))
    while True:
        results = game.play(generator, len(blocks) // 2 or 5, met)
        totals = results[..., 0] @ seats[met.player] + results[..., 1] @ seats[met.opponent]
        blocks = np.vstack([blocks, totals / (count - 1)])
        seeds, means, covariance = len(blocks), blocks.mean(axis=0), np.cov(blocks.T)
        variances = np.add.outer(covariance.diagonal(), covariance.diagonal()) - 2 * covariance
        usual = variances.sum() / (count * (count - 1))
        floor = max(usual / 2, min(1, 10 / seeds) / (2 * (count - 1)) ** 2)
        critical = QUANTILES.studentized_range(0.95, count, seeds - 1) / np.sqrt(2)
        reach = critical * np.sqrt(np.maximum(variances, floor) / seeds)
        order = np.argsort(-means)
        bounds = (np.subtract.outer(means, means) + reach)[np.ix_(order[find:], order[:find])]
        if bounds.max() < game.within:
            return seeds * game.field.matches(count)


def is_wrong(game, picks):
    """Whether a player that was left out is ahead of a pick by the margin or more."""
    return np.delete(game.truths, picks).max() - game.truths[picks].min() >= game.within - 1e-9


def race_rates(game, find, repetitions):
    """The share of wrong picks, and the mean number of matches."""
    generator = np.random.default_rng(0)
    races = [run_race(game, find, generator) for _ in range(repetitions)]
    return np.mean([(is_wrong(game, picks), matches) for picks, matches in races], axis=0)


def round_robin_matches(game, find, repetitions):
    generator = np.random.default_rng(1)
    return np.mean([run_round_robin(game, find, generator) for _ in range(repetitions)])


def just_ahead(players=PLAYERS, ahead=1, collapses=0.0):
    """All are equal, but for the last few, who are ahead by exactly the margin, and collapse."""
    best = np.arange(players) >= players - ahead
    return _ahead_by_the_margin(lambda elo: Duels(best * elo, best * collapses))


def _ahead_by_the_margin(game):
    return game(brentq(lambda elo: np.diff(game(elo).truths[[0, -1]])[0] - MARGIN, 0, 400))


def staircase():
    """The best is ahead of most by the margin, and of three by less. Any of those three could drop
    it, and then lose to one of the rest."""
    steps = np.pad([0.25, 0.5, 0.75, 1], (PLAYERS - 4, 0))
    return _ahead_by_the_margin(lambda elo: Duels(steps * elo))


def levelling(checkpoints):
    """Each so many checkpoints close 63% of what is left of the way to 800 Elo."""
    return Duels(800 * (1 - np.exp(-np.arange(1, PLAYERS + 1) / checkpoints)))


RISING = Duels(np.linspace(0, 1000, PLAYERS))
LEVELLING = levelling(15)
ARENAS = {
    "rising by 1,000 Elo": (RISING, 1),
    "rising by 1,000 Elo, top three": (RISING, 3),
    "levelling off at 800 Elo": (LEVELLING, 1),
    "levelling off at 800 Elo, top three": (LEVELLING, 3),
    "levelling off twice as fast": (levelling(7.5), 1),
    "all equal": (Duels(np.zeros(PLAYERS)), 1),
    "all equal, but one ahead by the margin": (just_ahead(), 1),
    "all equal, but three ahead by the margin": (just_ahead(ahead=3), 3),
    "one ahead by the margin, with three in between": (staircase(), 1),
    "one ahead by the margin, that collapses on 8% of seeds": (just_ahead(collapses=0.08), 1),
    "two players, one ahead by the margin": (just_ahead(2), 1),
}
SOLOS = {
    "normal": Solos(lambda generator, size: generator.normal(size=size)),
    "lognormal": Solos(lambda generator, size: generator.lognormal(size=size) - np.exp(0.5)),
    "10% collapse": Solos(lambda generator, size: 0.3 - 3.0 * (generator.random(size) < 0.1)),
    "2% jackpot": Solos(lambda generator, size: 7.0 * (generator.random(size) < 0.02) - 0.14),
}

if __name__ == "__main__":
    times = int(sys.argv[1]) if sys.argv[1:] else 1000
    for name, (game, find) in ARENAS.items():
        wrong, matches = race_rates(game, find, times)
        whole = round_robin_matches(game, find, times // 5)
        print(
            f"{matches:9,.0f} of {whole:9,.0f} ({matches / whole:.2f}), {wrong:.1%} wrong: {name}"
        )
    for name, game in SOLOS.items():
        wrong, matches = race_rates(game, 1, times)
        print(f"{matches:9,.0f} games, {wrong:.1%} wrong: one seat, {name}")
