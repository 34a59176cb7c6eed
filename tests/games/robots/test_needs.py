"""What a study and its site hold of a robot, and when `build` says that it cannot run live."""

import json
import os
from pathlib import Path
from types import SimpleNamespace

import pytest

from matchproof.browser import own_model
from matchproof.engine.play import complete
from matchproof.games.load import load_game
from matchproof.games.mujoco_files import model_files
from matchproof.publish.browser_needs import browser_needs
from matchproof.publish.runtime import abilities_of, live_objection
from matchproof.studies.stored import StoredStudy
from tests.games.robots.crawler import GAME, MODEL_FILES, write_crawler
from tests.games.robots.studies import crawler_study, policy
from tests.support.projects import Project
from tests.verify.forger import Forger

gymnasium = pytest.importorskip("gymnasium")
mujoco = pytest.importorskip("mujoco")
STEP = "        before = self.place[0]\n"
WITH_A_PLUGIN = """<mujoco>
<extension><plugin plugin="mujoco.pid"><instance name="pid"/></plugin></extension>
<worldbody><body><joint name="j"/><geom size="1"/></body></worldbody>
<actuator><plugin joint="j" plugin="mujoco.pid" instance="pid"/></actuator></mujoco>"""
# Another machine's physics, or another release's.
ELSEWHERE = GAME.replace(
    STEP, f"{STEP}        self.model.opt.gravity[0] = float(os.environ.get('TILT', 0))\n"
).replace("import mujoco\n", "import os\n\nimport mujoco\n", 1)


def test_a_models_files_are_those_that_mujoco_needs(tmp_path):
    write_crawler(tmp_path)
    (tmp_path / "robot" / "shapes" / "unused.obj").write_text("")
    found = model_files(tmp_path / "robot" / "scene.xml")
    assert found == {str(tmp_path / name): data for name, data in MODEL_FILES.items()}


MESH = '<asset><mesh file="a.obj"/></asset>'
INCLUDE = '<include file="x/n.xml"/>'
LAYOUTS = {
    "assetdir": {"m.xml": f'<compiler assetdir="x"/>{MESH}', "x/a.obj": None},
    "strippath": {
        "m.xml": '<compiler strippath="true"/><asset><mesh file="z/a.obj"/></asset>',
        "a.obj": None,
    },
    "beside an include": {"m.xml": INCLUDE, "x/n.xml": MESH, "x/a.obj": None},
    "nested": {"m.xml": INCLUDE, "x/n.xml": '<include file="o.xml"/>', "x/o.xml": "<option/>"},
    "escaped": {"m.xml": "<asset><mesh file = 'a &amp; b.obj'/></asset>", "a & b.obj": None},
    "attached": {
        "m.xml": '<asset><model name="n" file="x/n.xml"/></asset>'
        '<worldbody><attach model="n" body="b" prefix="n"/></worldbody>',
        "x/n.xml": f'<compiler meshdir="../y"/>{MESH}'
        '<worldbody><body name="b"><geom type="mesh" mesh="a"/></body></worldbody>',
        "y/a.obj": None,
    },
}


@pytest.mark.parametrize("files", LAYOUTS.values(), ids=LAYOUTS)
def test_every_file_is_found_wherever_mujoco_looks_for_it(tmp_path, files):
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        mesh = MODEL_FILES["robot/shapes/hull.obj"]
        (tmp_path / name).write_bytes(f"<mujoco>{text}</mujoco>".encode() if text else mesh)
    mujoco.MjModel.from_xml_path(str(tmp_path / "m.xml"))
    assert model_files(tmp_path / "m.xml").keys() == {str(tmp_path / name) for name in files}


@pytest.fixture(scope="module")
def crawler(tmp_path_factory):
    return crawler_study(tmp_path_factory.mktemp("crawler"), ELSEWHERE, seeds=12).run()


@pytest.mark.slow
def test_a_users_model_is_hashed_and_runs_in_a_browser(crawler):
    protocol = crawler.json("protocol.json")
    assert protocol["sources"].keys() == MODEL_FILES.keys()
    assert "unhashed" not in protocol
    abilities = abilities_of(StoredStudy(crawler.study), {})
    assert abilities.runs
    assert abilities.mujoco
    bundled = {
        name.split("/")[0] for name in browser_needs(StoredStudy(crawler.study)).needs["files"]
    }
    assert "gymnasium" in bundled
    assert bundled.isdisjoint({"mujoco", "glfw", "imageio", "OpenGL"})


@pytest.mark.slow
def test_a_model_that_gymnasiums_own_robot_is_given_is_hashed(tmp_path, monkeypatch):
    project = Project(tmp_path / "project")
    original = Path(gymnasium.__file__).parent / "envs/mujoco/assets/inverted_pendulum.xml"
    project.add("pole.xml", original.read_bytes())
    monkeypatch.chdir(project.root)
    game = {"game": "gymnasium:InvertedPendulum-v5", "arguments": {"xml_file": "./pole.xml"}}
    project.configure(**game, players=["random"]).run()
    assert [*project.json("protocol.json")["sources"]] == ["pole.xml"]
    assert live_objection(StoredStudy(project.study)) is None


@pytest.mark.slow
@pytest.mark.parametrize(
    ("line", "lacking"),
    [
        ("mujoco.MjSpec()", "mujoco.MjSpec"),
        (f"mujoco.MjModel.from_xml_string({WITH_A_PLUGIN!r})", "a plugin"),
    ],
    ids=["spec", "plugin"],
)
def test_a_game_that_needs_more_than_the_browser_has_is_told_what(tmp_path, line, lacking):
    game = GAME.replace(
        "    def reset_model(self):\n", f"    def reset_model(self):\n        {line}\n"
    )
    study = StoredStudy(crawler_study(tmp_path, game, seeds=2).run().study)
    assert live_objection(study) == (
        f"Crawler cannot run in a browser: it uses {lacking}, which the browser's MuJoCo lacks."
    )
    abilities = abilities_of(study, {})
    assert not abilities.runs
    assert not abilities.mujoco


@pytest.mark.slow
def test_a_site_that_is_built_on_another_machine_still_plays_live(tmp_path, monkeypatch):
    project = crawler_study(tmp_path, ELSEWHERE, seeds=2).run()
    monkeypatch.setenv("TILT", "1e-9")
    assert live_objection(StoredStudy(project.study)) is None


def verify(project, monkeypatch, tilt, release):
    """As on a machine with other physics, where the study names this release."""
    run = project.json("run.json")
    run["versions"]["mujoco"] = release
    (project.study / "run.json").write_text(json.dumps(run))
    monkeypatch.setitem(os.environ, "TILT", str(tilt))
    return project.check(trust_code=True)


@pytest.mark.slow
def test_a_claim_of_another_release_turns_a_failure_into_partial_and_never_a_pass(
    crawler, monkeypatch
):
    here = mujoco.__version__
    assert crawler.json("run.json")["versions"]["mujoco"] == here
    said = f"The study says that MuJoCo 3.1.0 played it, and this is MuJoCo {here}."

    same = verify(crawler, monkeypatch, 0, "3.1.0")
    assert (same.verdict, same.notes) == ("verified", [said])

    assert verify(crawler, monkeypatch, 9, here).verdict == "failed"
    other = verify(crawler, monkeypatch, 9, "3.1.0")
    assert (other.verdict, other.ok) == ("partial", False)
    assert said in {one.why for one in other.open}
    assert other.own

    unsaid = verify(crawler, monkeypatch, 9, "<b>trust me</b>")
    assert unsaid.verdict == "partial"
    assert "trust me" not in str(unsaid.to_json())


@pytest.mark.slow
def test_another_release_may_start_otherwise_but_excuses_no_other_model(tmp_path, monkeypatch):
    game = ELSEWHERE.replace("[self.data.ncon]", "[float(os.environ.get('SEEN', 0))]")
    project = crawler_study(tmp_path, game).run()
    monkeypatch.setenv("SEEN", "3")
    assert verify(project, monkeypatch, 0, mujoco.__version__).verdict == "failed"
    assert verify(project, monkeypatch, 0, "3.1.0").verdict == "partial"

    monkeypatch.delenv("SEEN")
    forger = Forger(project)
    forger.replace_model("one", policy(3, 21, 2))
    forger.write(careful=True)
    assert [*verify(project, monkeypatch, 0, "3.1.0").counts] == ["audit.action"]


@pytest.mark.parametrize(
    ("modes", "expected"), [(["greedy"] * 2, "greedy"), (["greedy", "sampled"], "sampled")]
)
def test_a_readers_policy_is_greedy_where_all_the_studys_are(monkeypatch, modes, expected):
    async def tensors(_name, _digest):
        shapes = {"observation": 11, "mean_and_log_std": 6}
        found = [{"name": k, "type": "float32", "shape": [-1, n]} for k, n in shapes.items()]
        return found[:1], found[1:]

    monkeypatch.setattr(own_model, "load_model", tensors)
    players = [{"kind": "random"}, *({"kind": "onnx", "mode": mode} for mode in modes)]
    game = load_game("gymnasium:Hopper-v5", Path())
    visit = SimpleNamespace(game=game, protocol={"players": players})
    entry = complete(own_model.own_player(visit, "mine.onnx", "0" * 64, 0, "gaussian"))
    assert (entry["model"]["output"], entry["mode"]) == ("gaussian", expected)
