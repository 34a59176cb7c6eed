import pytest

from tests.players.search.spiel import score_against, textbook_bot


@pytest.mark.slow
@pytest.mark.exhaustive
def test_mcts_is_level_with_openspiels_bot_at_equal_settings():
    score, error = score_against(textbook_bot(60), 60, 300)
    assert score == pytest.approx(0.5, abs=3 * error)


@pytest.mark.slow
def test_that_comparison_tells_unequal_budgets_apart():
    score, error = score_against(textbook_bot(15), 60, 100)
    assert score > 0.5 + 3 * error
