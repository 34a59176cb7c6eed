import json
from pathlib import Path

import pytest

from matchproof.cli import main
from tests.export.support import save_layers


def matchproof(capsys, line):
    with pytest.raises(SystemExit) as ended:
        main(line.split())
    return ended.value.code, *capsys.readouterr()


def test_the_command_prints_the_difference_and_the_return(capsys):
    save_layers("p.npz", (12, 2))
    options = "--game volleyball --matches 1 --action-map [[1,0,0],[0,1,1]]"
    status, out, _ = matchproof(capsys, f"export p.npz {options}")
    assert status == 0
    assert all(words in out for words in ("p.onnx", "Largest difference", "Return"))


def test_a_low_return_is_a_negative_verdict(capsys):
    save_layers("p.npz")
    options = "--game volleyball --matches 2 --expect-return 50 --format json"
    status, out, _ = matchproof(capsys, f"export p.npz {options}")
    assert (status, json.loads(out)["models"][0]["status"]) == (1, "not written")
    assert not Path("models").exists()


@pytest.mark.parametrize(
    "option",
    [
        "--action-map [",
        "--action-map {}",
        "--action-map [NaN]",
        "--action-map [[7,0,0]]",
        "--cap 0",
    ],
)
def test_a_bad_option_is_bad_input(capsys, option):
    save_layers("p.npz")
    status, out, err = matchproof(capsys, f"export p.npz --game volleyball {option}")
    assert (status, out) == (2, "")
    assert err.startswith("error: ")


@pytest.mark.slow
def test_exports_go_through_a_study_which_then_protects_them(capsys):
    for seed in (1, 2):
        save_layers(f"runs/ga/{seed}.npz", (84, 7), seed)
    Path("evidence/main").mkdir()
    Path("evidence/main/study.toml").write_text(
        'game = "connect_four"\nseeds = 2\nplayers = ["models/connect_four/*.onnx"]'
    )
    assert matchproof(capsys, "export runs/*/*.npz --pattern {method}/{run}")[0] == 0
    assert matchproof(capsys, "run evidence/main --workers 1")[0] == 0
    players = json.loads(Path("evidence/main/protocol.json").read_text())["players"]
    assert [(player["name"], player["run"]) for player in players if player["kind"] == "onnx"] == [
        ("ga-1", "1"),
        ("ga-2", "2"),
    ]
    status, _, err = matchproof(capsys, "export runs/ga/2.npz --name ga-1")
    assert status == 2
    assert "would break that evidence" in err
    assert matchproof(capsys, "verify evidence/main")[0] == 0

    assert matchproof(capsys, "export runs/ga/2.npz --name later")[0] == 0
    Path("models/connect_four/ga-1.onnx").rename("ga-1.onnx")
    assert matchproof(capsys, "run evidence/main --extend --workers 1")[0] == 0
    players = json.loads(Path("evidence/main/protocol.json").read_text())["players"]
    assert {player["name"] for player in players if player["kind"] == "onnx"} == {"ga-2", "later"}
    assert matchproof(capsys, "verify evidence/main")[0] == 0
