from collections import Counter

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from matchproof.games.drop7 import rules
from matchproof.games.strata import future
from tests.games.drop7 import plain


def state_of(picture, disc, clock):
    state = [0] * rules.STATE_SIZE
    rules.restore(plain.observation(plain.parse(picture), disc, clock), state)
    return state


def dictate(*reveals):
    return ~sum(number << 3 * at for at, number in enumerate(reveals))


SIX_COVERS = "/".join(["#......"] * 6)


@pytest.mark.parametrize(
    ("before", "clock", "disc", "column", "reveals", "after", "points", "over"),
    [
        ("#######", 5, 1, 3, (), "###+###", 7, False),
        ("...3.../...5...", 4, 2, 3, (), "...5...", 46, False),
        ("..3#...", 3, 3, 4, (6,), "...6...", 14, False),
        ("..3#...", 3, 3, 4, (1,), "", 70_053, False),
        ("3....../5......", 1, 1, 6, (), "5....../#######", 17_046, False),
        ("..2....", 1, 2, 3, (), "#######", 87_014, False),
        (SIX_COVERS, 1, 5, 0, (), f"5....../{SIX_COVERS}", 0, True),
    ],
)
def test_worked_cases_of_drop7_bench(before, clock, disc, column, reveals, after, points, over):
    played = rules.play(plain.grid(plain.parse(before)), disc, clock, column, dictate(*reveals), 0)
    assert (played[0], played[2], played[3]) == (plain.grid(plain.parse(after)), points, over)


def test_waves_pay_the_published_amounts():
    paid = [rules.wave_points(wave) for wave in range(1, 9)]
    assert paid == [7, 39, 109, 224, 391, 617, 907, 1267]


def test_a_game_starts_on_one_row_of_covers_with_five_on_the_clock():
    state, seen = [0] * rules.STATE_SIZE, [0.0] * rules.OBSERVATION_SIZE
    rules.reset(state, 1, [])
    rules.observe(state, 0, seen)
    assert seen == plain.observation(plain.parse("#######"), state[rules.DISC], 5)
    assert rules.metrics(state, 0) == {"level": 1}


def test_a_rise_adds_a_level_and_a_fatal_one_does_not():
    risen, dead = state_of("..2....", 2, 1), state_of(SIX_COVERS, 5, 1)
    rules.step(risen, [3], 1)
    rules.step(dead, [0], 1)
    assert (risen[rules.LEVEL], risen[rules.CLOCK], rules.decides(risen, 0)) == (2, 5, True)
    assert (dead[rules.LEVEL], rules.decides(dead, 0)) == (1, False)


def test_filling_the_last_cell_ends_the_game():
    state = state_of("/".join([".######", *["#######"] * 6]), 3, 4)
    assert [rules.legal(state, 0, column) for column in range(7)] == [True] + [False] * 6
    rules.step(state, [0], 1)
    assert not rules.decides(state, 0)


@pytest.mark.slow
@settings(max_examples=400, deadline=None, derandomize=True)
@given(plain.boards(), st.integers(1, 7), st.integers(1, 5), st.integers(0, 6), st.integers(0, 999))
def test_a_move_equals_the_plain_implementation(board, disc, clock, column, seed):
    assume(len(board[column]) < 7)
    reveals = (rules.reveal(seed, 9, ordinal) for ordinal in range(64))
    after, *rest = plain.play(board, disc, clock, column, lambda: next(reveals))
    played = rules.play(plain.grid(board), disc, clock, column, seed, 9)
    assert played[:4] == (plain.grid(after), *rest)


def test_every_player_is_dealt_the_same_discs_on_a_seed():
    def dealt(columns):
        state, discs = [0] * rules.STATE_SIZE, []
        rules.reset(state, 5, [])
        for column in columns:
            rules.step(state, [column], 5)
            discs.append(state[rules.DISC])
        return discs

    assert dealt([0, 1, 2, 3, 4, 5, 6] * 2) == dealt([3, 6, 1, 1, 5, 0, 2] * 2)


def test_discs_and_reveals_are_uniform_and_independent():
    pairs = Counter(
        (rules.deal(seed, move), rules.reveal(seed, move, 0))
        for seed in range(140)
        for move in range(70)
    )
    assert len(pairs) == 49
    # The 0.999 quantile of chi-square on 48 degrees of freedom is 84.0.
    assert sum((count - 200) ** 2 / 200 for count in pairs.values()) < 84.0


def test_seven_futures_deal_every_disc_and_five_miss_the_published_number():
    def missed(seed, count):
        return 7 - len({rules.deal(future(seed, number, count), 1) for number in range(count)})

    assert {missed(seed, 7) for seed in [*range(200), 2**32 - 1]} == {0}
    assert sum(missed(seed, 5) for seed in range(3000)) / 3000 == pytest.approx(2.41, abs=0.04)


def test_every_column_can_be_clicked():
    shapes = rules.scene(state_of("..3#+..", 4, 2))["shapes"]
    assert [shape["action"] for shape in shapes if "action" in shape] == list(range(7))
    assert [shape["text"] for shape in shapes if shape.get("text")] == ["3", "+", "4", "Rises in 2"]
