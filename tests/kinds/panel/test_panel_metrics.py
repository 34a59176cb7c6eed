from math import inf, nan

import numpy as np
import pytest

from matchproof.kinds.panel import actor
from matchproof.kinds.panel.analysis import gates_of
from matchproof.kinds.panel.metrics import mark, overrides, picks
from matchproof.kinds.panel.public import Example, Public, ranking_of

TIES = {"order": [1, 0, 2], "tolerance": 1e-9, "tied_labels": "half"}
LABELS = np.array([[10, 30, 20], [5, 5, 1], [7, nan, 7]])
VALUES = np.array([[1, 2, 3], [9, 4, 4], [0, nan, -inf]])


def test_ties_go_to_the_first_legal_action_in_the_protocols_order():
    values = [[1, 1, 1], [1, nan, 1 + 1e-10], [1, 1, 1 + 1e-8], [-inf, nan, -inf]]
    assert picks(values, TIES).tolist() == [1, 0, 2, 0]


@pytest.mark.parametrize(("rule", "pairwise"), [("half", 4.5 / 7), ("drop", 3.5 / 5)])
def test_metrics_of_a_worked_example(rule, pairwise):
    # Pairs: right, right, wrong; tied labels, right, tied values; tied labels.
    marks = mark(LABELS, VALUES, [2, 0, 0], {**TIES, "tied_labels": rule})
    expected = {"top1": 2 / 3, "pairwise": pairwise, "regret": 0.5 / 3, "played_label": 32 / 3}
    assert marks.pooled() == pytest.approx(expected)
    assert marks.pooled([0])["regret"] == 0.5


def test_an_override_counts_only_if_it_strictly_beats_the_baseline():
    assert overrides(LABELS, [2, 2, 2], [0, 2, 0], TIES) == (2, 0.5, 0.5)
    assert overrides(LABELS, [1, 0, 0], [1, 0, 0], TIES) == (0, 0, 0)


def test_each_gate_holds_at_its_bar_and_fails_below():
    def result(level):
        scores = {"top1": level, "pairwise": level, "regret": 1 - level, "played_label": level}
        shares = dict.fromkeys(("stability", "precision", "recall"), level)
        return {**scores, **shares, "valued": 1, "folds": [scores] * 3, "halves": [scores] * 2}

    bars = {"top1_gain": 0.1, "pairwise_gain": 0.1, "regret_ratio": 0.8, "stability": 0.6}
    bars |= {"precision": 0.6, "recall": 0.6, "no_worse": ["regret"], "played": True}

    def passes(level):
        return [gate["passed"] for gate in gates_of(bars, result(level), result(0.5))]

    assert passes(0.6) == [True] * 10
    assert passes(0.59) == [True] + [False] * 6 + [True] * 3
    assert passes(0.49) == [True] + [False] * 9


def test_the_actors_halves_are_the_published_ones():
    assert actor.halves(7, 255) == (
        [17, 53, 90, 126, 162, 199, 235],
        [19, 55, 92, 128, 164, 201, 237],
    )
    for size in (7, 21, 35, 63):
        for futures in (126, 255):
            first, second = actor.halves(size, futures)
            assert len({*first, *second}) == 2 * size


@pytest.mark.parametrize(("liked", "played"), [((2, 2), 2), ((2, 1), 0), ((0, 0), 0)])
def test_the_actor_overrides_only_when_both_halves_agree(liked, played):
    position, returns = Public((0.0,), (True,) * 3), np.zeros((3, 255))
    for action, half in zip(liked, actor.halves(63, 255), strict=True):
        returns[action, half] = 100
    example = Example(*position, (), tuple(map(tuple, returns)))
    ties = {**TIES, "order": [0, 1, 2]}
    learner = actor.ConservativeActor(
        63, lambda seen, action: [(3 + action, 1.0)], lambda at: ranking_of(at, [0] * 3, ties), ties
    )
    assert learner.fit([example] * 20)(position)["played"] == played
