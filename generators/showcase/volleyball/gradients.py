"""Recipes that follow a gradient: PPO against three kinds of rival, and imitation."""

from collections.abc import Callable, Sequence

import numpy as np

from showcase.volleyball import court
from showcase.volleyball.court import Courts, Progress, buttons
from showcase.volleyball.kernels import INPUTS, WIDE
from showcase.volleyball.network import Adam, Floats, Network, sigmoid

COURTS, LENGTH, MINIBATCH = 64, 256, 1024
STRETCH = COURTS * LENGTH
EPOCHS, RATE, CLIP, ENTROPY = 2, 3e-3, 0.2, 0.003
DISCOUNT, TRACE = 0.985, 0.92
LEAGUE_INTERVAL = 25
IMITATION_RATE = 1e-2


def ppo_script(rng: np.random.Generator, budget: int) -> Progress:
    return _ppo(rng, budget, lambda history: [court.PREDICTOR])


def ppo_self(rng: np.random.Generator, budget: int) -> Progress:
    return _ppo(rng, budget, lambda history: history[-1:])


def ppo_league(rng: np.random.Generator, budget: int) -> Progress:
    return _ppo(
        rng,
        budget,
        lambda history: [*court.SCRIPTS, *history[len(history) // 3 :: LEAGUE_INTERVAL]],
    )


def ppo_reply(rng: np.random.Generator, budget: int, frozen: Floats, start: Floats) -> Progress:
    """Against one frozen player, from the weights of a policy that already plays well."""
    return _ppo(rng, budget, lambda history: [frozen], start)


def imitation(rng: np.random.Generator, budget: int) -> Progress:
    """DAgger (Ross et al., 2011): the pupil plays, and learns what the predictor would do."""
    pupil = Network(WIDE).randomise(rng)
    adam, courts = Adam(pupil.weights), Courts(COURTS, LENGTH, rng)
    for used in range(0, budget, STRETCH):
        seen = courts.collect(pupil.weights, court.SCRIPTS).seen[:, :-1].reshape(-1, INPUTS)
        wanted = buttons(court.compiled().label(court.PREDICTOR, seen))
        for rows in rng.permutation(STRETCH).reshape(-1, MINIBATCH // 2):
            signals = pupil.forward(seen[rows])
            slope = (sigmoid(signals[-1]) - wanted[rows]) / len(rows)
            adam.descend(pupil.gradient(signals, slope), IMITATION_RATE * (1 - used / budget))
        yield used + STRETCH, pupil.weights


def _ppo(
    rng: np.random.Generator,
    budget: int,
    rivals: Callable[[list[Floats]], Sequence[Floats]],
    start: Floats | None = None,
) -> Progress:
    """Schulman et al. (2017). `rivals` picks whom to meet, given every policy so far."""
    actor, critic = Network(WIDE).randomise(rng, 0.1), Network(WIDE, 1).randomise(rng, 0.1)
    if start is not None:
        actor.weights[:] = start
    actor_adam, critic_adam = Adam(actor.weights), Adam(critic.weights)
    courts, history = Courts(COURTS, LENGTH, rng), []
    for used in range(0, budget, STRETCH):
        history.append(actor.weights.copy())
        stretch = courts.collect(actor.weights, rivals(history))
        values = critic.forward(stretch.seen.reshape(-1, INPUTS))[-1].reshape(COURTS, -1)
        gains = court.compiled().advantages(stretch.rewards, values, DISCOUNT, TRACE)
        returns = (gains + values[:, :-1]).reshape(-1, 1)
        gains = ((gains - gains.mean()) / (gains.std() + 1e-8)).ravel()
        seen, pressed = stretch.seen[:, :-1].reshape(-1, INPUTS), buttons(stretch.actions)
        before = likelihood(sigmoid(actor.forward(seen)[-1]), pressed)
        rate = RATE * (1 - used / budget)
        for _ in range(EPOCHS):
            for rows in rng.permutation(STRETCH).reshape(-1, MINIBATCH):
                signals = actor.forward(seen.take(rows, axis=0))
                slope = ppo_slope(
                    signals[-1], pressed.take(rows, axis=0), before[rows], gains[rows]
                )
                actor_adam.descend(actor.gradient(signals, slope), rate)
                signals = critic.forward(signals[0])
                slope = (signals[-1] - returns[rows]) / MINIBATCH
                critic_adam.descend(critic.gradient(signals, slope), rate)
        yield used + STRETCH, actor.weights


def likelihood(down: Floats, pressed: Floats) -> Floats:
    each = np.abs(1 - pressed - down)
    return np.asarray(each[:, 0] * each[:, 1] * each[:, 2] + 1e-12)


def ppo_slope(logits: Floats, pressed: Floats, before: Floats, gains: Floats) -> Floats:
    """The slope, at each logit, of the mean clipped loss with its entropy bonus."""
    down = sigmoid(logits)
    ratio = likelihood(down, pressed) / before
    pull = gains * ratio * (np.sign(gains) * (ratio - 1) < CLIP)
    slope = pull[:, None] * (down - pressed) + ENTROPY * logits * down * (1 - down)
    return np.asarray(slope / len(logits))
