"""Expected damage is worked by hand from the manual's Rules."""

import hashlib
import json
import random
from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from matchproof.games.battler import rules
from matchproof.games.battler.players import brawler, planner
from matchproof.games.battler.rules import (
    COVER,
    HEAVY,
    MAIN,
    STEADY,
    SUPPORT,
    SURGE_MAIN,
    SWIFT,
    SWITCH_LAST,
    SWITCH_NEXT,
)
from matchproof.games.battler.setups import corpus, weight
from matchproof.games.builtin import load_builtin

GAME = load_builtin("battler")


def member(kind, build=STEADY, cover="gale", move="mend"):
    types = rules.TYPES
    return [types.index(kind), build, types.index(cover), rules.SUPPORTS.index(move), 100]


def start(left, right, seed=1):
    """Each side is three of the same creature."""
    return GAME.start(
        seed, [{"name": "team", "tags": [], "values": 3 * one} for one in (left, right)]
    )


def health(board, seat):
    return board.state[rules.creature(board.state, seat, 0) + rules.HEALTH]


def lost(board, actions):
    before = [health(board, seat) for seat in (0, 1)]
    board.step(actions)
    return [before[seat] - health(board, seat) for seat in (0, 1)]


def rolled(amount):
    return pytest.approx(amount, abs=amount / 10 + 1)


def random_actions(board, chooser):
    return [
        chooser.choice([action for action, flag in enumerate(board.legal(seat)) if flag])
        if seat in board.deciding()
        else -1
        for seat in (0, 1)
    ]


def test_the_faster_creature_strikes_first_and_a_quarter_harder():
    board = start(member("spark", SWIFT), member("ember"))
    assert lost(board, [MAIN, MAIN]) == [rolled(300), rolled(288 * 1.25)]


def test_rolls_span_ninety_to_a_hundred_and_ten_percent():
    boards = (start(member("spark", SWIFT), member("ember"), seed) for seed in range(400))
    assert {lost(board, [MAIN, MAIN])[0] for board in boards} == set(range(270, 331, 3))


@pytest.mark.parametrize(
    ("attack", "target"), [("brine", "moss"), ("spark", "stone"), ("stone", "gale")]
)
def test_an_immune_target_loses_nothing(attack, target):
    board = start(member(attack), member(target))
    assert lost(board, [SURGE_MAIN, MAIN])[1] == 0


@pytest.mark.parametrize(("weather", "ember", "brine"), [("sun", 1.5, 0.5), ("rain", 0.5, 1.5)])
def test_weather_favours_one_type_and_dampens_the_other(weather, ember, brine):
    board = start(
        member("spark", HEAVY, "ember", weather), member("spark", HEAVY, "brine", "tailwind")
    )
    board.step([SUPPORT, SUPPORT])
    cover = 324 * 0.85
    assert lost(board, [COVER, COVER]) == [rolled(cover * brine * 1.25), rolled(cover * ember)]


def test_sun_doubles_the_speed_of_ember_creatures():
    board = start(member("ember", move="sun"), member("spark", SWIFT))
    assert board.narrate([SUPPORT, MAIN])[0].startswith("Right")
    assert board.narrate([MAIN, MAIN])[0].startswith("Left")


def test_new_weather_replaces_the_old():
    board = start(member("moss", SWIFT, move="sun"), member("moss", move="rain"))
    board.step([SUPPORT, SUPPORT])
    assert board.observe(0)[:2] == [0, 7 / 8]


@pytest.mark.parametrize("move", ["reversal", "tailwind"])
def test_a_speed_trick_puts_the_slower_side_first_for_seven_more_turns(move):
    board = start(member("brine", move=move), member("spark", SWIFT, move="sun"))
    board.step([SUPPORT, SUPPORT])
    for seat in (0, 1):
        board.state[rules.creature(board.state, seat, 0) + rules.HEALTH] = 10**6
    firsts = [board.narrate([MAIN, SUPPORT])[0][:4] for _ in range(8)]
    assert firsts == ["Left"] * 7 + ["Righ"]


def test_a_second_reversal_undoes_the_first_so_it_is_no_key_move():
    board = start(member("stone", HEAVY, move="reversal"), member("ember", move="sun"))
    assert board.key_move(0) == SUPPORT
    board.step([SUPPORT, SUPPORT])
    assert board.key_move(0) == -1
    board.step([SUPPORT, SUPPORT])
    assert board.observe(0)[rules.SEES_REVERSAL] == 0
    assert board.key_move(0) == SUPPORT


def test_the_surge_comes_once_and_ends_with_a_switch():
    board = start(member("spark", HEAVY), member("ember", STEADY, move="tailwind"))
    assert lost(board, [SURGE_MAIN, SUPPORT])[1] == rolled(324 * 1.3)
    assert list(board.legal(0)) == [1, 1, 0, 0, 1, 1, 1]
    board.step([SWITCH_NEXT, SWITCH_NEXT])
    assert lost(board, [MAIN, SUPPORT])[1] == rolled(324)


def test_mending_works_once_and_never_past_full_health():
    board = start(member("spark", HEAVY), member("ember"))
    board.step([SUPPORT, MAIN])
    assert health(board, 0) == 1100
    assert not board.legal(0)[SUPPORT]


def test_a_switch_comes_first_so_the_newcomer_takes_the_blow():
    board = start(member("spark", HEAVY), member("ember", SWIFT))
    board.step([SWITCH_LAST, MAIN])
    assert 1100 - health(board, 0) == rolled(288)
    assert board.state[rules.HEALTH] == 1100


def test_a_knocked_out_creature_does_not_strike_and_its_replacement_costs_no_turn():
    board = start(member("brine", SWIFT), member("ember"))
    board.step([SURGE_MAIN, MAIN])
    assert lost(board, [MAIN, MAIN])[0] == 0
    assert (board.deciding(), list(board.legal(1))) == ([1], [0, 0, 0, 0, 0, 1, 1])
    assert board.narrate([-1, SWITCH_NEXT]) == ["Right sends in Kilnhound 2."]
    assert (board.state[rules.TURN], board.points()) == (2, [3, 2])


def test_a_battle_without_blows_is_drawn_after_forty_turns():
    board, turns = start(member("moss"), member("gale")), 0
    while board.deciding():
        board.step([SWITCH_NEXT, SWITCH_LAST])
        turns += 1
    assert (turns, board.points()) == (40, [3, 3])


@settings(max_examples=25, deadline=None, derandomize=True)
@given(st.integers(0, 2**32 - 1), st.integers(0, 598), st.integers(0, 598))
def test_any_battle_is_symmetric_clickable_and_within_the_cap(seed, left, right):
    board, chooser, steps = (
        GAME.start(seed, [corpus()[left], corpus()[right]]),
        random.Random(seed),
        0,
    )
    while board.deciding():
        size = rules.SIDE_SIZE
        swapped = board.state[size : 2 * size] + board.state[:size] + board.state[2 * size :]
        mirrored = [0.0] * rules.OBSERVATION_SIZE
        rules.observe(swapped, 1, mirrored)
        assert list(board.observe(0)) == mirrored
        clicks = {
            (shape["seat"], shape["action"])
            for shape in board.scene()["shapes"]
            if "action" in shape
        }
        allowed = {
            (seat, at) for seat in board.deciding() for at in range(7) if board.legal(seat)[at]
        }
        assert clicks == allowed
        for seat, script in ((0, brawler), (1, planner)):
            if seat in board.deciding():
                assert (seat, script(board.observe(seat), board.legal(seat), 0.5, [])) in allowed
        assert board.narrate(random_actions(board, chooser))
        steps += 1
    assert steps <= rules.CAP


def test_the_corpus_is_599_distinct_teams_led_by_their_key_move():
    teams = corpus()
    assert (
        len({team["name"] for team in teams})
        == len({tuple(team["values"]) for team in teams})
        == 599
    )
    tags = Counter(team["tags"][0] for team in teams)
    assert tags == {"sun": 120, "rain": 120, "reversal": 120, "tailwind": 120, "none": 119}
    for team in teams:
        assert rules.SUPPORTS[team["values"][rules.MOVE]] == team["tags"][0].replace("none", "mend")


def test_weight_is_a_teams_total_health():
    values = member("moss", SWIFT) + member("moss", STEADY) + member("moss", HEAVY)
    assert weight({"name": "team", "tags": [], "values": values}) == 880 + 1000 + 1100


def test_version_one_keeps_its_teams_and_its_results():
    """A canary: if this changes, so must `VERSION`."""
    seen = [corpus()]
    for seed in range(20):
        board = GAME.start(seed, [corpus()[seed], corpus()[-seed]])
        while deciding := board.deciding():
            views = {seat: list(board.observe(seat)) for seat in deciding}
            board.step(
                [
                    planner(views[seat], board.legal(seat), 0, []) if seat in views else -1
                    for seat in (0, 1)
                ]
            )
            seen += [views, list(board.state)]
    assert (rules.VERSION, hashlib.sha256(json.dumps(seen).encode()).hexdigest()[:16]) == (
        1,
        "2fe6eb6dc67ec254",
    )
