import pytest

from matchproof.errors import InputError
from matchproof.studies.labels import check_declared, label_study

PLAYER = {"name": "d1", "kind": "script", "script": {"repeatable": True}}
HURRIED = {"name": "d1", "kind": "script", "script": {"repeatable": False}}
REJECTION = {"labels": {"status": "rejected", "reads": "diagnostic"}}


@pytest.mark.parametrize(
    ("changes", "analysis", "expected"),
    [
        ({}, {}, "completed reproducible public"),
        ({}, {"left_out": [3]}, "paused reproducible public"),
        ({}, REJECTION, "rejected reproducible diagnostic"),
        ({"players": [PLAYER, HURRIED]}, {}, "completed replayable public"),
        ({"origin": "imported"}, {}, "completed recorded unknown"),
        (
            {"declared": {"status": "rejected", "reads": "oracle"}},
            {},
            "rejected reproducible oracle",
        ),
        ({"declared": {"status": "support-only"}}, REJECTION, "rejected reproducible diagnostic"),
        ({"declared": {"status": "completed"}}, {"left_out": [3]}, "paused reproducible public"),
    ],
)
def test_labels_follow_from_the_evidence(changes, analysis, expected):
    labels = label_study({"origin": "run", "players": [PLAYER], **changes}, analysis)
    assert f"{labels.status} {labels.evidence} {labels.reads}" == expected


@pytest.mark.parametrize(
    ("game", "declared"), [("connect_four", ()), ("cards.py:make", ("reads",))]
)
def test_what_a_search_sees_of_an_outside_game_is_its_authors_word(game, declared):
    searcher = {"name": "mcts@9", "kind": "mcts", "parameters": {"simulations": 9}}
    protocol = {"origin": "run", "game": {"id": game}, "players": [searcher]}
    assert label_study(protocol, {}).declared == declared


@pytest.mark.parametrize(
    ("declared", "complaint"),
    [
        ({"status": "completed"}, "follows from the evidence"),
        ({"evidence": "reproducible"}, 'cannot declare "evidence"'),
        ({"role": "finale"}, 'Did you mean "final"'),
    ],
)
def test_an_author_cannot_raise_a_label(declared, complaint):
    with pytest.raises(InputError, match=complaint):
        check_declared(declared, "study.toml")
