import pytest

from matchproof import InputError
from matchproof.api.recap import recap_match
from matchproof.studies.recap import lines
from tests.kinds.benches.support import HIGH_CARD, run, write

pytestmark = pytest.mark.slow


def test_a_battle_is_told_blow_by_blow_to_its_recorded_result():
    run("arena", players=["planner", "brawler"], seeds=3)
    for match in range(6):
        result = recap_match("evidence/arena", match)
        points, text = result["record"]["points"], str(result)
        assert text.count("is knocked out") == 6 - sum(points)
        assert f"{result['record']['seats'][points[1] > points[0]]} (" in result["result"]
    assert "left chooses" in str(recap_match("evidence/arena", 0, every_step=True))
    with pytest.raises(InputError, match="Choose from 0 to 5"):
        recap_match("evidence/arena", 6)


def test_a_game_without_words_is_told_by_its_choices_once_trusted():
    write("card.py", HIGH_CARD)
    run("cards", game="card.py:make", players=["card.py:low", "card.py:high"], seeds=1)
    with pytest.raises(InputError, match="--trust-game-code"):
        recap_match("evidence/cards", 0)
    text = str(recap_match("evidence/cards", 0, trust_game_code=True))
    assert "north chooses action 0. south chooses action 2." in text
    assert text.endswith("high (south) wins, 2 to -2, after 1 step.\n")


def test_a_forfeit_is_told_as_one():
    write("bad.py", "def bad(observation, legal, luck):\n    return 99\n")
    run("forfeit", game="connect_four", players=["bad.py:bad", "centre"], seeds=1)
    text = str(recap_match("evidence/forfeit", 0))
    assert "The referee moves for first." in text
    assert "bad chose an illegal action, and forfeits. centre (second) wins" in text


def test_a_long_match_without_words_is_told_by_its_score():
    story = [
        {
            "step": step,
            "choices": [str(step)],
            "forced": [False],
            "events": [],
            "points": [step // 250],
        }
        for step in range(600)
    ]
    assert lines(["me"], story, False) == [
        (250, "The score is now me 1."),
        (500, "The score is now me 2."),
    ]
    assert len(lines(["me"], story, True)) == 600
