"""Each way to break the contract, made by one edit to the manual's rules file."""

import pytest

from matchproof.api.check_game import check_game
from tests.games.adapters.support import HERE
from tests.support.manual import example

NIM = example("guides/your-own-game.md", "nim.py")
OBSERVE, TURN = "out[0] = state[STONES]", "state[TURN] = 1 - state[TURN]"


@pytest.fixture
def check(tmp_path):
    def edited(old, new, extra=""):
        assert old in NIM
        (tmp_path / "nim.py").write_text(f"import math, random\n{NIM.replace(old, new)}\n{extra}")
        return check_game(tmp_path / "nim.py", matches=4)

    return edited


def only_finding(result):
    (finding,) = result["findings"]
    assert not result
    assert finding["message"] in repr(result)
    return finding["code"], finding["message"]


@pytest.mark.parametrize(
    ("old", "new", "code", "words"),
    [
        ("def points", "def score", "load", "lacks points"),
        ("CAP = 20", "CAP = 20 +", "load", "not valid Python"),
        ("CAP = 20", "CAP = 20.0", "constant", "CAP must be a whole number"),
        ('("first", "second")', '("first")', "constant", "SEATS must list 1 to 16 names"),
        ("actions, chance):", "actions):", "signature", "(state, actions, chance)"),
        ("STATE_SIZE = 2", "STATE_SIZE = 1", "raises", "IndexError in decides (nim.py, line"),
        (OBSERVE, "out[0] = math.sqrt(state[STONES] - 9)", "raises", "ValueError in observe"),
        (OBSERVE, f"if seat:\n        x = 1\n    {OBSERVE} + x", "raises", "UnboundLocalError"),
        (OBSERVE, f"if seat == 0:\n        {OBSERVE}", "observation", "leaves out[0] unset"),
        (OBSERVE, "out[0] = math.inf", "observation", "NaN or infinity"),
        (OBSERVE, f"{OBSERVE}\n    state[STONES] += 1", "state", "observe changes the state"),
        (TURN, f"{TURN}\n    state.append(0)", "state", "changed its length"),
        (TURN, "state[TURN] = 1.0 - state[TURN]", "state", "must be an integer"),
        (TURN, "state[TURN] = 1 << 70", "state", "more than compiled code can hold"),
        ("action < state[STONES]", "action + 5 < state[STONES]", "legal", "no legal action"),
        ("state[STONES] > 0 and", "state[STONES] < 0 and", "start", "over before it begins"),
        ("return 1.0 if", "return math.nan if", "raises", "the points"),
        ('"radius"', '"r"', "scene", 'lacks "radius"'),
        ('"accent"', '"red"', "scene", 'the color "red"'),
        ("- stone - 1}", "- stone}", "scene", "plays the action 3"),
    ],
)
def test_a_fault_is_found_in_plain_python_and_explained(check, old, new, code, words):
    found, message = only_finding(check(old, new))
    assert found == code
    assert words in message


@pytest.mark.parametrize(
    ("expression", "code"),
    [
        ("seat ** 2", "arithmetic"),
        ("pow(seat, 2)", "arithmetic"),
        ("math.hypot(seat, 2)", "arithmetic"),
        ("math.exp(seat)", "arithmetic"),
        ("sine(seat)", "arithmetic"),
        ("round(seat / 3, 2)", "arithmetic"),
        ("random.random()", "chance"),
    ],
)
def test_an_operation_that_is_not_portable_is_named_by_its_line(check, expression, code):
    helper = f"from math import sin as sine\ndef helper(seat):\n    return {expression}\n"
    # The match then fails at once, which spares compiling it.
    first, _ = check(OBSERVE, "out[9] = helper(seat)", helper)["findings"]
    assert first["code"] == code
    assert f"nim.py, line {NIM.count(chr(10)) + 5}, in helper" in first["message"]


def test_a_scene_may_use_any_arithmetic_and_constants_may_be_powers(check):
    result = check(OBSERVE, "out[2**3] = round(1.5)", "def scene(state):\n    return math.sin(2)")
    assert only_finding(result)[0] == "raises"


def test_a_restore_that_loses_the_position_is_found(check):
    result = check(OBSERVE, OBSERVE, "def restore(observation, state):\n    state[STONES] = 1")
    assert only_finding(result)[0] == "restore"


def test_state_kept_outside_the_state_is_found(check):
    result = check(OBSERVE, "SEEN.append(1)\n    out[0] = len(SEEN)", "SEEN = []")
    assert only_finding(result)[0] == "determinism"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("old", "new", "code", "words"),
    [
        (OBSERVE, f"{OBSERVE} * 6364136223846793005 % 1000", "compiled", "out[0] is"),
        (TURN, f"old = state[:]\n    {TURN}\n    state[TURN] = 1 - old[TURN]", "compiled", "view"),
        (OBSERVE, "out[0] = NAMES['stones']", "compile", "NAMES"),
    ],
    ids=["wrapping", "view", "dictionary"],
)
@pytest.mark.exhaustive
def test_what_only_numba_does_differently_is_found(check, old, new, code, words):
    found, message = only_finding(check(old, new, "NAMES = {'stones': 1}"))
    assert found == code
    assert words in message


def test_an_outside_game_is_checked_too():
    assert only_finding(check_game(f"{HERE}/envs.py:Unseeded"))[0] == "determinism"
    assert only_finding(check_game(f"{HERE}/envs.py:Duel", arguments={"agents": 0}))[0] == "load"
    (note, _) = check_game("pettingzoo:classic/tictactoe_v3", matches=1)["notes"]
    assert "opening = 2" in note
