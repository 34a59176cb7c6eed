import pytest

from matchproof import InputError
from matchproof.pages.tables import as_text
from matchproof.publish.reports import study_tables
from tests.kinds.benches.support import analyse, invent, plan, schedule


def study(kind, seeds, scores, players=("planner",), **settings):
    """`scores(slot)` is the score of whoever is not random."""
    protocol = plan(kind=kind, players=list(players), seeds=seeds, **settings)
    analysis = analyse(
        protocol, invent(protocol, lambda slot: abs((slot.seats[0] == "random") - scores(slot)))
    )
    return analysis, "".join(map(as_text, study_tables(protocol, analysis)))


def test_worked_elo_with_random_at_zero():
    analysis, _ = study(
        "ladder", 10, lambda slot: slot.seed <= 5 or slot.seats[0] == "planner", incumbent="planner"
    )
    planner, chance = analysis["rungs"]
    assert (chance["name"], chance["elo"]["value"]) == ("random", 0)
    assert (planner["elo"]["value"], planner["elo"]["high"]) == pytest.approx(
        (185.24, 185.24 + 198.85), abs=0.02
    )
    assert chance["above_incumbent"]["elo"]["value"] == pytest.approx(-185.24, abs=0.01)


def test_a_rating_that_the_prior_decides_is_shown_only_as_its_bound():
    _, text = study("ladder", 10, lambda slot: 1)
    assert "−27" in text
    assert "763" not in text


@pytest.mark.parametrize(("seeds", "warns"), [(47, True), (48, False)])
def test_under_96_games_a_pairing_bring_a_warning(seeds, warns):
    analysis, text = study("ladder", seeds, lambda slot: slot.seed % 2)
    assert (analysis["too_few_games"], "too few" in text) == (warns, warns)


@pytest.mark.parametrize(("wins", "saturated"), [(89, False), (90, True)])
def test_the_score_against_random_is_saturated_from_ninety_percent(wins, saturated):
    (row,) = study("smoke", 100, lambda slot: slot.seed <= wins)[0]["smoke"]
    assert (row["score"]["value"], row["saturated"]) == (pytest.approx(wins / 100), saturated)


def test_a_smoke_test_plays_only_random_whether_or_not_it_is_named():
    slots = schedule(plan(kind="smoke", players=["planner", "random", "brawler"], seeds=1))
    assert sorted(slot.seats.count("random") for slot in slots) == [1, 1, 1, 1]


@pytest.mark.parametrize("players", [["random"], ["planner:name=random"]])
def test_random_is_the_anchor_and_nothing_else(players):
    with pytest.raises(InputError, match="random"):
        plan(kind="ladder", players=players)
