import json
from pathlib import Path

import pytest

from matchproof import InputError, verify_study
from matchproof.api.gate import run_gate
from matchproof.games.battler.setups import corpus, weight
from tests.kinds.benches.support import NEW, forge, plan, run, schedule, write

pytestmark = pytest.mark.slow


def checks(text):
    return write("checks.py", f"from matchproof import check\n\n{text}\n")


def gate(player, **options):
    result = run_gate(player, **{"game": "battler", "seeds": 12, "workers": 1, **options})
    return result, {check["name"]: check for check in result["policies"][0]["checks"]}


def test_our_newest_model_passes_its_games_gate():
    result = run_gate(NEW, game="battler", workers=1)
    assert result, str(result)


def test_the_same_policy_gets_the_same_report():
    assert gate(NEW)[0].data == gate(NEW)[0].data


def test_a_forgotten_strategy_fails_and_shows_the_match():
    result, found = gate("brawler", seeds=50)
    assert not result
    assert [name for name, check in found.items() if not check["passed"]] == [
        "sets reversal on a reversal team"
    ]
    assert "held in 0 of 50 matches" in str(result)
    assert "is knocked out" in str(result)


def test_a_bad_decision_fails_and_shows_the_position():
    write("blunt.py", "def blunt(observation, legal, luck):\n    return legal.index(True)\n")
    result, found = gate("blunt.py:blunt", seeds=60)
    step = found["never attacks into an immunity"]["failure"]["step"]
    assert (found["uses the power-up"]["held"], step > 0) == (0, True)
    assert f"The position before step {step + 1}: After" in str(result)
    assert "is immune" in str(result)


def test_an_advisory_check_warns_and_does_not_block():
    file = checks('@check("is brief", blocking=False)\ndef brief(match): return match.steps < 2')
    result, found = gate("planner", checks=file, seeds=50)
    assert (result.ok, found["is brief"]["passed"]) == (True, False)
    assert "with a warning" in str(result)


def test_a_check_that_never_applies_does_not_pass():
    result, _ = gate("planner", checks=checks('@check("idle")\ndef idle(match): pass'), seeds=50)
    assert not result
    assert "never applied" in str(result)


def test_a_check_sees_the_policys_own_choices_and_not_the_referees():
    file = checks(
        '@check("centre", each="decision")\ndef centre(one): '
        "return one.step > 1 and (one.action == 3 or not one.legal[3])"
    )
    assert gate("centre", game="connect_four", field="random", checks=file)[0]
    assert not gate("random", game="connect_four", field="centre", checks=file)[0]


def test_a_game_with_one_seat_has_a_gate_too():
    file = checks('@check("lasts")\ndef lasts(match): return match.points > 400')
    result, found = gate("random", game="gymnasium:CartPole-v1", checks=file)
    assert (result.ok, found["lasts"]["applied"], found["lasts"]["held"]) == (False, 12, 0)


def test_a_forfeit_fails_the_gate_of_the_one_who_forfeits():
    write("bad.py", "def bad(observation, legal, luck):\n    return 99\n")
    result, _ = gate("bad.py:bad", game="connect_four", field="centre")
    assert not result
    assert "bad chose an illegal action" in str(result)
    assert gate("centre", game="connect_four", field="bad.py:bad")[0]


def test_the_game_to_read_is_on_the_heaviest_reversal_team():
    reading = gate("planner")[0]["policies"][0]["reading"]
    weights = {team["name"]: weight(team) for team in corpus() if team["tags"] == ["reversal"]}
    assert weights[reading["setup"]] == max(weights.values())


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("", "holds no check"),
        ("@check\ndef bare(match): return True", "needs a name"),
        ('@check("x", at_least=60)\ndef x(match): return True', "share above 0"),
        ('@check("x", tag="snow")\ndef x(match): return True', "No setup has"),
        ('@check("x")\ndef x(match): return match.action', "broke on seed 1: AttributeError"),
        ('@check("x")\ndef x(match): return "no"', "not true, false or None"),
        ('@check("uses the power-up")\ndef x(match): return True', "Two checks"),
    ],
)
def test_a_faulty_check_is_named(text, words):
    with pytest.raises(InputError, match=words):
        gate("planner", checks=checks(text))


def test_a_stored_gate_runs_its_checks_again_only_when_trusted():
    file = checks('@check("wins")\ndef wins(match): return match.points > match.rival_points')
    run("gate", kind="gate", players=["planner"], checks=file, seeds=6)
    assert "checks.py" in Path("evidence/gate/SHA256SUMS").read_text()
    assert verify_study("evidence/gate", workers=1)["depth_reached"] == "records"
    assert verify_study("evidence/gate", trust_game_code=True, workers=1)["depth_reached"] == "full"


def test_a_protocol_cannot_name_checks_that_its_sources_hide():
    protocol = plan(kind="gate", players=["planner"])
    protocol["design"]["file"] = "checks.py"
    with pytest.raises(InputError, match="not among its Python sources"):
        schedule(protocol)


def test_forged_notes_are_found_by_replay():
    run("gate", kind="gate", players=["brawler"], seeds=30)
    shown = {
        entry["match"]
        for entry in json.loads(Path("evidence/gate/catalog.json").read_text())["matches"]
    }
    lines = iter(range(1000))

    def swap(record):
        """Moves counts between matches outside the catalog, so that the totals hold."""
        if next(lines) in spare:
            record["notes"]["uses the power-up"].update(
                dict.fromkeys(("applied", "held"), counts.pop())
            )

    spare, counts = sorted(set(range(30)) - shown)[:2], [0, 2]
    forge("evidence/gate", "matches.jsonl", swap)
    assert verify_study("evidence/gate", depth="records", workers=1)
    assert set(verify_study("evidence/gate", workers=1)["counts"]) == {"replay.outcome"}


def test_checks_may_lie_outside_the_folder_that_a_test_runs_in(monkeypatch):
    file = Path(checks('@check("ends")\ndef ends(match): return True')).absolute()
    monkeypatch.chdir("models")
    assert gate("centre", game="connect_four", checks=file)[1]["ends"]["held"] == 12
