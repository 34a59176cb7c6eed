import json

import numpy as np
import pytest

from matchproof import InputError, compare_players, seed_ledger
from tests.support.networks import mlp

pytestmark = pytest.mark.slow

GATED = 'reference = "rankers.py:first"\n[gates]\ntop1_gain = 0.1\nno_worse = ["regret"]\n'
LENT = 'panel = "evidence/panel"\n'


def lines(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


def by_name(result):
    return {row["name"]: row for row in result["rankers"]}


def test_all_actions_meet_the_same_futures(project, run_panel):
    result = run_panel("panel", "")
    positions = lines(project / "evidence/panel/positions.jsonl")
    assert (len(positions), result["labels"]["status"]) == (30, "support-only")
    for position in positions:
        dial, labels = position["observation"][0], position["labels"]
        assert (labels[2] is None) == (dial % 5 == 0)
        later = [
            label - 10 * ((dial + a) % 3) for a, label in enumerate(labels) if label is not None
        ]
        assert later == pytest.approx([later[0]] * len(later))


def test_a_future_lasts_the_horizon_counting_the_forced_move(project, run_panel):
    run_panel("panel", 'origin = "random"\nseeds = 1\nfutures = 2\nhorizon = 1')
    for position in lines(project / "evidence/panel/positions.jsonl"):
        assert position["labels"][0] == 10 * (position["observation"][0] % 3)


def test_positions_are_thinned_evenly_over_whole_games(project, run_panel):
    run_panel("panel", 'origin = "random"\nseeds = 2\npositions = 6\nfutures = 2')
    taken = [(p["game"], p["step"]) for p in lines(project / "evidence/panel/positions.jsonl")]
    assert taken == [(0, 2), (0, 6), (0, 10), (1, 2), (1, 6), (1, 10)]


def test_the_right_ranker_is_perfect_and_its_opposite_is_always_wrong(run_panel):
    found = by_name(run_panel("one", 'rankers = ["rankers.py:wise", "rankers.py:foolish"]'))
    marks = [[found[name][key] for key in ("top1", "pairwise", "regret")] for name in found]
    assert marks[:2] == [[1, 1, 0], [0, 0, 1]]
    assert (found["wise"]["precision"], found["wise"]["recall"]) == (1, 1)


def test_an_onnx_ranker_is_judged_by_its_outputs(project, run_panel):
    (project / "last.onnx").write_bytes(mlp([(np.zeros((1, 3)), [1, 2, 3])]))
    run_panel("one", 'rankers = ["last.onnx"]')
    given = [row["last"] for row in lines(project / "evidence/one/rankings.jsonl")]
    assert {(*ranking["values"], ranking["played"]) for ranking in given} == {
        (1, 2, 3, 2),
        (1, 2, None, 1),
    }


def test_a_ranker_gets_neither_origin_nor_future(project, run_panel):
    run_panel("one", 'rankers = ["rankers.py:spy"]')
    heard = lines(project / "heard.jsonl")
    played = [p["observation"] for p in lines(project / "evidence/one/positions.jsonl")]
    assert all(len(arguments) == 3 and not options for arguments, options in heard)
    # First came the trial that any Python player has, in processes of its own.
    heard = heard[-len(played) :]
    assert sorted(arguments[0] for arguments, _ in heard) == sorted(played)
    assert len({str(arguments) for arguments, _ in heard}) == len({*map(str, played)})

    # Other games and futures change nothing that it hears of a position, nor their order.
    (project / "heard.jsonl").unlink()
    run_panel("two", 'rankers = ["rankers.py:spy"]\norigin = "random"\nseeds = "7-11"\nfutures = 3')
    count = len(lines(project / "evidence/two/positions.jsonl"))
    again = lines(project / "heard.jsonl")[-count:]
    shared = [*dict.fromkeys(str(call) for call in heard if call in again)]
    assert len(shared) > 10
    assert shared == [*dict.fromkeys(str(call) for call in again if call in heard)]


def test_a_fold_never_trains_on_its_own_game_nor_on_its_duplicates(project, run_panel):
    result = run_panel("one", 'rankers = ["rankers.py:Student"]')
    positions = lines(project / "evidence/one/positions.jsonl")
    dials = [[p["observation"][0] for p in positions if p["game"] == game] for game in range(4)]
    assert sum(len(set(own)) for own in dials) > len({dial for own in dials for dial in own})
    expected = [
        [dial, sorted(p["observation"][0] for p in positions if p["observation"][0] not in own)]
        for own in dials
        for dial in own
    ]
    heard = [[dial, sorted(known)] for dial, known in lines(project / "heard.jsonl")]
    assert sorted(heard) == sorted(expected)
    assert by_name(result)["Student"]["top1"] == 1


def test_a_spent_panel_can_reject_but_not_select(project, run_panel):
    run_panel("panel")
    wise, foolish = (f'rankers = ["rankers.py:{name}"]\n' for name in ("wise", "foolish"))
    assert run_panel("first", LENT + wise + GATED)["verdict"] == "passed"
    assert run_panel("second", LENT + wise + GATED + "folds = 3")["verdict"] == "inconclusive"
    third = run_panel("third", LENT + foolish + GATED)
    assert (third["verdict"], third["labels"]["status"]) == ("rejected", "rejected")
    assert run_panel("first", LENT + wise + GATED)["verdict"] == "passed"
    assert "panel spent" in str(seed_ledger(project=project))


def test_making_a_panel_again_does_not_make_it_fresh(run_panel):
    run_panel("look", 'rankers = ["rankers.py:wise"]')
    assert (
        run_panel("again", f'rankers = ["rankers.py:wise"]\n{GATED}')["verdict"] == "inconclusive"
    )


def test_gates_cannot_be_moved_once_the_labels_are_read(run_panel):
    strict = f'rankers = ["rankers.py:wise"]\n{GATED}stability = 0.9'
    assert run_panel("one", strict)["verdict"] == "rejected"
    lax = strict.replace("stability = 0.9", "")
    with pytest.raises(InputError, match="different protocol"):
        run_panel("one", lax)
    assert run_panel("one", lax, overwrite=True)["verdict"] == "inconclusive"


def test_a_ranker_that_values_nothing_fails(run_panel):
    result = run_panel("one", 'rankers = ["rankers.py:blank"]\n[gates]\nregret_ratio = 100')
    assert [gate["passed"] for gate in by_name(result)["blank"]["gates"]] == [False, True]


def test_a_changed_panel_is_refused(project, run_panel):
    run_panel("panel")
    with (project / "evidence/panel/positions.jsonl").open("a") as file:
        file.write("\n")
    with pytest.raises(InputError, match=r"positions\.jsonl changed"):
        run_panel("one", f'{LENT}rankers = ["rankers.py:wise"]')


@pytest.mark.parametrize(
    ("settings", "complaint"),
    [
        ('rankers = ["rankers.py:wordy"]', "Return one action, or 3 values"),
        ('rankers = ["rankers.py:wise"]\ncandidates = ["wize"]', 'Did you mean "wise"'),
        ("[gates]\ntop1_gain = 0", "Gates judge rankers"),
        ('rankers = ["rankers.py:wise"]\n[gates]\nno_worse = ["top1"]\nfolds = 6', "more seeds"),
        ('rankers = ["rankers.py:wise:name=random"]', "Give one a name"),
        (f"{LENT}seeds = 3", "is locked"),
        ('panel = "evidence/nowhere"', "holds no evidence"),
    ],
)
def test_a_mistake_in_the_settings_is_named(run_panel, settings, complaint):
    with pytest.raises(InputError, match=complaint):
        run_panel("one", settings)


def test_b0_is_refused_as_a_player(run_panel):
    with pytest.raises(InputError, match="sees the future"):
        compare_players("b0", game="drop7")
    with pytest.raises(InputError, match="sees the future"):
        run_panel("one", 'origin = "b0"', game="drop7")
