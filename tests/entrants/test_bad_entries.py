"""A bad entry costs only itself, and a good one cannot be passed off as bad."""

import json
import os

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from onnx import TensorProto, helper

from matchproof.errors import InputError
from matchproof.store.files import canonical_json
from matchproof.studies import planner
from matchproof.studies.refusals import public_message
from tests.entrants.support import (
    FIRST,
    GAME,
    LAST,
    UNPARSED,
    a_class,
    field,
    model,
    reasons,
    run,
    verify,
)
from tests.support.networks import graph_bytes, random_model
from tests.support.projects import command

pytestmark = pytest.mark.slow


def looping_model():
    def scalar(name, kind):
        return helper.make_tensor_value_info(name, kind, [])

    row = [helper.make_tensor_value_info(name, TensorProto.FLOAT, None) for name in "vw"]
    body = helper.make_graph(
        [helper.make_node("Identity", ["go"], ["on"]), helper.make_node("Identity", ["v"], ["w"])],
        "body",
        [scalar("turn", TensorProto.INT64), scalar("go", TensorProto.BOOL), row[0]],
        [scalar("on", TensorProto.BOOL), row[1]],
    )
    nodes = [
        helper.make_node("MatMul", ["x", "m"], ["start"]),
        helper.make_node("Loop", ["", "yes", "start"], ["logits"], body=body),
    ]
    constants = {"m": np.ones((27, 9), np.float32), "yes": np.array(True)}
    return graph_bytes(nodes, {"x": ["batch", 27]}, {"logits": ["batch", 9]}, constants)


def test_every_sort_of_bad_entry_is_named_and_the_rest_are_ranked(project):
    bad = {
        "syntax/agent.py": (UNPARSED, "line 1"),
        "imports/agent.py": (f"import not_installed\n{FIRST}", "not_installed"),
        "unnamed/agent.py": (FIRST.replace("Agent", "Bot"), "Agent"),
        "exits/agent.py": ("\nraise SystemExit(3)", "(line 2)"),
        "notepad/agent.py": (FIRST.encode("utf-16"), "Save it as UTF-8"),
        "binary/agent.py": (b"\0\xff\xfe", "agent.py"),
        "nested/homework/agent.py": (FIRST, "It has homework/agent.py"),
        "capital/Agent.py": (FIRST, "has no agent.py or model.onnx. It has Agent.py"),
        "other-game/model.onnx": (random_model(0), "needs 9"),
        "junk/model.onnx": (b"not a model", "model.onnx"),
        "endless/model.onnx": (looping_model(), "Loop"),
        "co:lon/agent.py": (FIRST, "colon"),
        os.fsdecode(b"caf\xe9/agent.py"): (FIRST, "name"),
    }
    good = {"ann/agent.py": FIRST, "ann/model.onnx": b"hers", "random/model.onnx": model(1)}
    good["ann/Screenshot at 9.00\u202fAM.png"] = good["ann/page.html"] = b"<script></script>"
    good["__MACOSX/._ann"] = b""
    a_class(project, good | {path: data for path, (data, _) in bad.items()})
    project.add("secret.py", FIRST)
    (project.root / "students/link").mkdir()
    (project.root / "students/link/agent.py").symlink_to("../../secret.py")

    ended = run(project)
    assert ended.status == 0, ended.err
    assert field(project) == ["ann", "random (entrant)", "random"]
    found = reasons(project)
    assert "symbolic link" in found.pop("link")
    for path, (_, words) in bad.items():
        name = path.split("/")[0].replace("\udce9", "\\udce9")
        assert words in found.pop(name), name
        assert f"warning: {name} is left out." in ended.err
    assert not found
    assert "page.html" not in (project.study / "SHA256SUMS").read_text()
    assert "secret.py" not in (project.study / "SHA256SUMS").read_text()
    assert str(project.root) not in (project.study / "protocol.json").read_text()
    assert verify(project.study, "--trust-game-code").json["verdict"] == "verified"


def test_an_entrants_manifest_runs_no_code_and_groups_no_players(project):
    a_class(project, {"ann/model.onnx": model(1), "bo/model.onnx": model(2)})
    assert run(project).status == 0
    project.add("students/bo/wrap.py", f"open({str(project.root / 'ran')!r}, 'w')")
    wrappers = {"preprocessing": {"wrappers": ["students/bo/wrap.py:Wrap"]}}
    players = project.json("protocol.json")["players"]
    for entry, more in zip(players, ({"method": "bo"}, wrappers), strict=False):
        manifest = {"format": 3, "game": GAME, "models": {"model": entry["model"] | more}}
        project.add(f"students/{entry['name']}/manifest.json", json.dumps(manifest))
    assert run(project, "--extend").status == 0
    assert "names wrappers" in reasons(project)["bo"]
    assert "method" not in project.json("protocol.json")["players"][0]
    assert verify(project.study).json["verdict"] == "verified"
    assert not (project.root / "ran").exists()


def test_a_class_of_only_bad_entries_says_why(project):
    ended = run(a_class(project, {"ann/agent.py": UNPARSED}))
    assert ended.status == 2
    assert "left out: 1. The first is ann." in ended.err


def test_a_mended_entry_joins_and_an_unmended_one_changes_nothing(project):
    assert run(a_class(project, {"ann/agent.py": FIRST, "bo/agent.py": UNPARSED})).status == 0
    before = project.evidence()
    assert run(project, "--extend").status == 0
    assert project.evidence() == before
    ended = run(project.add("students/bo/agent.py", LAST), "--extend")
    assert "Keeping 4 matches; 8 are new." in ended.err
    assert (field(project), reasons(project)) == (["ann", "bo", "random"], {})


@pytest.mark.parametrize(
    ("file", "data"), [("agent.py", LAST), ("model.onnx", model(2))], ids=["python", "onnx"]
)
def test_a_good_entry_that_is_called_bad_does_not_verify(project, monkeypatch, file, data):
    honest = planner.StudyPlanner.enter_submission

    def slander(self, submission):
        if submission.name == "rival":
            raise InputError("It has a syntax error.")
        return honest(self, submission)

    with monkeypatch.context() as patch:
        patch.setattr(planner.StudyPlanner, "enter_submission", slander)
        assert (
            run(a_class(project, {"own/model.onnx": model(1), f"rival/{file}": data})).status == 0
        )
    ended = verify(project.study, "--trust-game-code")
    assert (ended.status, ended.json["verdict"]) == (3, "partial")
    assert "It loads here" in ended.json["open"][0]["why"]
    untrusting = verify(project.study)
    assert untrusting.status == 3
    assert ("runs its code" in untrusting.json["open"][0]["why"]) == (file == "agent.py")
    assert verify(project.study, "--trust-game-code", "--depth", "full").status == 1


def test_an_entrant_that_fails_alone_takes_no_seed_from_the_others(project):
    steady = "class Agent:\n    def act(self, observation):\n        return 0\n"
    falls = steady.replace("return 0", "return 0 // int(abs(observation[2]) < 0.1)")
    entries = {"ann/agent.py": steady, "bo/agent.py": falls}
    ended = run(a_class(project, entries, game="gymnasium:CartPole-v1"))
    assert ended.status == 0, ended.err
    assert (field(project), project.json("analysis.json")["blocks"]) == (["ann", "random"], 2)
    assert "ZeroDivisionError" in reasons(project)["bo"]
    assert "(students/bo/agent.py, line 3)" in reasons(project)["bo"]
    checked = verify(project.study, "--trust-game-code").json
    assert (checked["verdict"], checked["notes"]) == ("verified", [])
    before = project.evidence()
    assert run(project, "--extend").status == 0
    assert project.evidence() == before


def test_verify_and_build_name_what_has_not_played(project, monkeypatch):
    monkeypatch.chdir(project.root)
    assert run(a_class(project, {"ann/model.onnx": model(1)})).status == 0
    assert "not played" not in verify(".").err
    project.add("students/late/model.onnx", model(2))
    for ended in (verify("."), command("build")):
        assert ended.status == 0
        assert "students/late/model.onnx. Next: matchproof run evidence/main --extend" in ended.err


def test_models_by_folder_can_be_the_authors_own(project):
    own = [{"player": "students/*/model.onnx", "entrant": False}]
    a_class(project, {"a/model.onnx": model(1), "b/model.onnx": model(2)}, players=own)
    assert run(project).status == 0
    assert (field(project), project.json("protocol.json")["seeds"]) == (
        ["a", "b", "random"],
        [1, 2],
    )


@given(st.text(st.characters(), max_size=30), st.integers(1, 900))
def test_any_error_can_be_stored_without_this_machines_folders(tmp_path, text, times):
    message = public_message(tmp_path, f"{text * times} '{tmp_path}/a.py' '/home/ann/b.py'")
    assert canonical_json(message)
    assert len(message) <= 1000
    assert str(tmp_path) not in message
    assert "/home/ann" not in message
