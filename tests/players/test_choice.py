import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import special, stats

from matchproof.engine.compiled.compiler import Compiler
from matchproof.games.draws import draw_from
from matchproof.players import choice
from matchproof.players.batch_choice import choose_all
from matchproof.players.choice import ERROR, ILLEGAL, Style, choose
from matchproof.players.continuous import choose_continuous
from matchproof.players.model.policy import Policy
from matchproof.players.player import Player
from matchproof.players.tolerance import RecordedChoice

LOGITS = st.floats(-8, 8, width=32)


def style(kind=choice.LOGITS, buttons=False, greedy=False, temperature=1.0, epsilon=0.0):
    return Style(kind, buttons, greedy, temperature, epsilon)


def policy(space, output="logits", mode="sampled", **options):
    width = len(space["sizes"]) if space["kind"] != "discrete" else sum(space["sizes"])
    model = {"output": output, "inputs": [], "outputs": [{"shape": [-1, width]}]}
    return Policy({"mode": mode, "model": model, **options}, {"actions": space}, None)


@given(
    st.lists(st.tuples(LOGITS, st.booleans()), min_size=2, max_size=9),
    st.floats(0.2, 4),
    st.floats(0, 1),
    st.integers(0, 10_000),
)
def test_sampling_inverts_the_masked_softmax(columns, temperature, epsilon, decision):
    logits, legal = np.array([*columns, (0.0, True)]).T
    expected = special.softmax(np.where(legal, logits / temperature, -np.inf))
    expected = (1 - epsilon) * expected + epsilon * legal / legal.sum()
    shares = [0.0] * len(logits)
    how = style(temperature=temperature, epsilon=epsilon)
    action = choose(how, [len(logits)], logits.tolist(), legal.tolist(), 5, decision, shares)
    assert shares == pytest.approx(expected.tolist(), abs=1e-12)
    assert action == np.searchsorted(expected.cumsum(), draw_from(5, decision), side="right")


def test_buttons_go_down_independently_as_often_as_their_logits_say():
    logits = [-1.0, 0.0, 2.0]
    actions = [
        choose(style(buttons=True), [2] * 3, logits, b"", 9, n, [0.0] * 3) for n in range(8000)
    ]
    down = special.expit(logits)
    expected = [np.prod([p if a >> k & 1 else 1 - p for k, p in enumerate(down)]) for a in range(8)]
    assert stats.chisquare(np.bincount(actions), 8000 * np.array(expected)).pvalue > 0.001


ODD = [0.0, 1.0, -1.0, 0.5, 3e38, -3e38, math.inf, -math.inf, math.nan]
SPACES = [("buttons", [2, 2, 2]), ("discrete", [4]), ("discrete", [2, 3])]
EITHER_WAY = pytest.mark.parametrize(
    "compiler", [None, pytest.param(Compiler("a game"), marks=pytest.mark.slow)]
)
READINGS = [choice.LOGITS, choice.PROBABILITIES, choice.COMPONENTS, choice.PACKED, choice.UNIFORM]


@EITHER_WAY
@pytest.mark.parametrize("reading", READINGS)
@pytest.mark.parametrize(("kind", "sizes"), SPACES)
@settings(max_examples=30)
@given(
    mode=st.sampled_from(["sampled", "greedy"]),
    temperature=st.sampled_from([0.01, 0.7, 1.0]),
    epsilon=st.sampled_from([0.0, 0.0, 0.3]),
    seed=st.integers(0, 1000),
)
def test_a_batch_is_answered_as_each_of_its_rows_would_be(
    reading, kind, sizes, compiler, seed, **options
):
    rng, flags = np.random.default_rng(seed), sum(sizes) * (kind == "discrete")
    player = Player(options, {"actions": {"kind": kind, "sizes": sizes}}, reading)
    outputs = {
        choice.PROBABILITIES: rng.random((80, flags or 3)),
        choice.COMPONENTS: rng.integers(3, size=(80, len(sizes))),
        choice.PACKED: rng.integers(9, size=(80, 1)),
    }.get(reading, rng.normal(size=(80, flags or 3))).astype(np.float32)
    odd = rng.random(outputs.shape) < 0.1
    outputs[odd] = rng.choice(ODD, odd.sum())
    legal = rng.random((80, flags)) < 0.8
    keys, numbers = rng.integers([[2**32], [10**6]], size=(2, 80)).astype(np.uint32)
    rows = zip(outputs.tolist(), map(bytes, legal), keys.tolist(), numbers.tolist(), strict=True)
    expected = [player.act(*row) for row in rows]
    actions, faults = choose_all(player, outputs, legal, keys, numbers, compiler)
    assert actions.tolist() == expected
    assert faults == {row: action for row, action in enumerate(expected) if action < 0}


@pytest.mark.parametrize(
    "reading",
    [
        choice.COMPONENTS,
        choice.UNIFORM,
        choice.UNIT,
        choice.GAUSSIAN,
        choice.SQUASHED,
        choice.SQUASHED_MEAN,
    ],
)
@settings(max_examples=15)
@given(
    mode=st.sampled_from(["sampled", "greedy"]),
    temperature=st.sampled_from([0.7, 1.0]),
    seed=st.integers(0, 1000),
)
def test_a_batch_of_continuous_actions_has_the_very_bits_of_its_rows(reading, seed, **options):
    rng, most = np.random.default_rng(seed), float(np.finfo(np.float32).max)
    space = {"kind": "box", "sizes": [1] * 3, "low": [-1.0, 0.0, -most], "high": [1.0, 0.4, most]}
    player = Player(options, {"actions": space}, reading)
    outputs = rng.normal(size=(80, 6)).astype(np.float32)
    odd = rng.random(outputs.shape) < 0.1
    outputs[odd] = rng.choice([*ODD, -0.0], odd.sum())
    keys, numbers = rng.integers([[2**32], [10**6]], size=(2, 80)).astype(np.uint32)
    actions, faults = choose_all(player, outputs, np.zeros((80, 0), bool), keys, numbers)
    for row, draw in enumerate(zip(keys.tolist(), numbers.tolist(), strict=True)):
        expected = player.act(outputs[row].tolist(), b"", *draw)
        assert faults.get(row) == (ERROR if expected == ERROR else None)
        assert expected == ERROR or actions[row].tobytes() == np.array(expected).tobytes()


@EITHER_WAY
@pytest.mark.parametrize("kind", ["buttons", "discrete"])
def test_a_draw_on_a_boundary_is_settled_by_the_definition(kind, compiler):
    player = policy({"kind": kind, "sizes": [2]})
    keys, numbers = np.full(2000, 5, np.uint32), np.arange(2000, dtype=np.uint32)
    level = special.logit([draw_from(5, number) for number in range(2000)])
    outputs = np.stack([level, 0 * level], axis=1)[:, : player.width].astype(np.float32)
    legal = np.ones((2000, 2 * (kind == "discrete")), bool)
    expected = [player.act(outputs[n].tolist(), legal[n].tobytes(), 5, n) for n in range(2000)]
    assert choose_all(player, outputs, legal, keys, numbers, compiler)[0].tolist() == expected
    assert 800 < sum(expected) < 1200


def test_probabilities_are_not_put_through_a_softmax():
    shares = [0.0] * 3
    choose(style(choice.PROBABILITIES), [3], [0.6, 0.3, 0.1], b"\1\0\1", 1, 0, shares)
    assert shares == pytest.approx([6 / 7, 0, 1 / 7])


@pytest.mark.parametrize(
    ("how", "outputs", "legal", "expected"),
    [
        (style(greedy=True), [9.0, 1.0, 2.0], b"\0\1\1", 2),
        (style(greedy=True), [1.0, 1.0, 0.0], b"\1\1\1", 0),
        (style(), [-math.inf, 0.0, -math.inf], b"\1\1\1", 1),
        (style(), [math.nan, 0.0, 0.0], b"\0\1\1", ERROR),
        (style(), [math.inf, 0.0, 0.0], b"\1\1\1", ERROR),
        (style(choice.PROBABILITIES), [1.0, 0.0, 0.0], b"\0\1\1", ILLEGAL),
        (style(choice.COMPONENTS), [2.0], b"\1\1\1", 2),
        (style(choice.COMPONENTS), [2.0], b"\1\1\0", ILLEGAL),
        (style(choice.COMPONENTS), [3.0], b"\1\1\1", ILLEGAL),
        (style(choice.COMPONENTS), [-1.0], b"\1\1\1", ILLEGAL),
        (style(choice.COMPONENTS), [0.5], b"\1\1\1", ILLEGAL),
        (style(choice.COMPONENTS), [math.nan], b"\1\1\1", ERROR),
    ],
)
def test_edge_cases(how, outputs, legal, expected):
    assert choose(how, [3], outputs, legal, 1, 0, [0.0] * 3) == expected


def test_a_gaussian_has_its_mean_and_spread_and_a_squashed_one_fills_the_range():
    space = {"kind": "box", "sizes": [1], "low": [-50.0], "high": [30.0]}
    outputs = [1.0, math.log(2)]
    drawn = [
        choose_continuous(style(choice.GAUSSIAN), space, outputs, 3, n)[0] for n in range(3000)
    ]
    assert stats.kstest(drawn, stats.norm(1, 2).cdf).pvalue > 0.001
    squashed = choose_continuous(style(choice.SQUASHED, greedy=True), space, outputs, 3, 0)
    assert squashed == pytest.approx((-10 + 40 * math.tanh(1),))


@pytest.mark.parametrize(("gap", "explained"), [(4e-5, True), (6e-5, False)])
def test_a_sampled_disagreement_is_tolerated_only_within_5e_5(gap, explained):
    share = draw_from(1, 0) + gap
    pressing = RecordedChoice(
        policy({"kind": "buttons", "sizes": [2]}), [special.logit(share)], b"", 1, 0
    )
    assert (pressing.action(), pressing.nearly(0)) == (1, explained)
    three = policy({"kind": "discrete", "sizes": [3]}, "probabilities")
    picking = RecordedChoice(three, [share, 0.5 * (1 - share), 0.5 * (1 - share)], b"\1\1\1", 1, 0)
    assert (picking.action(), picking.nearly(1), picking.nearly(2)) == (0, explained, False)


@pytest.mark.parametrize(
    ("best", "next_best", "explained"),
    [(size, size * (1 - gap), gap < 1e-4) for size in (1e-6, 0.5, 1000) for gap in (8e-5, 2e-4)],
)
def test_a_greedy_near_tie_is_within_1e_4_of_the_outputs_size(best, next_best, explained):
    player = policy({"kind": "discrete", "sizes": [3]}, mode="greedy")
    decision = RecordedChoice(player, [next_best, best, best], b"\1\1\0", 1, 0)
    assert (decision.action(), decision.nearly(0), decision.nearly(2)) == (1, explained, False)


def test_outputs_near_zero_are_a_near_tie_only_for_a_model_whose_outputs_are_mostly_larger():
    player = policy({"kind": "discrete", "sizes": [3]}, mode="greedy")
    asked = player, [-1e-7, 1e-7, -1e9], b"\1\1\0", 1, 0
    assert [RecordedChoice(*asked, size).nearly(0) for size in (1e-6, 1)] == [False, True]


@pytest.mark.parametrize(("recorded", "explained"), [(0.5003, True), (0.5005, False)])
def test_a_continuous_action_must_agree_to_1e_4_of_its_range(recorded, explained):
    player = policy({"kind": "box", "sizes": [1], "low": [-2.0], "high": [2.0]}, "action", "greedy")
    assert RecordedChoice(player, [0.5], b"", 1, 0).nearly((recorded,)) == explained
