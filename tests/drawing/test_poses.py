"""A robot's episodes are drawn as poses, which are held to MuJoCo's own and to the record."""

import base64
import json
import zlib
from pathlib import Path
from types import SimpleNamespace

import gymnasium
import mujoco
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import matchproof
from matchproof.drawing.sketch import sketch_of, write_sketch
from matchproof.engine.match import read_log
from matchproof.games.adapters.bodies import describe, has_bodies
from matchproof.games.adapters.physics import plan_push
from matchproof.games.load import load_game
from matchproof.games.world import motion_of
from matchproof.studies.stored import StoredStudy
from tests.games.robots.crawler import write_crawler
from tests.support.projects import Project

BALL = {"geoms": [{"body": 1, "size": [0.5, 0.5, 0.5]}]}
CLOTH = """<mujoco><worldbody>
<flexcomp name="sheet" type="grid" count="3 3 1" spacing=".1 .1 .1" dim="2"><edge equality="true"/>
</flexcomp></worldbody></mujoco>"""
YARD = """<mujoco><worldbody>
<body name="goal" mocap="true"><geom size="1"/><body name="flag"><geom size="1"/></body></body>
<body name="base"><geom size="1"/><body name="arm"><joint/><geom size=".1" mass="2"/></body></body>
<body name="puck"><joint type="slide"/><geom size=".1" mass="3"/>
<body name="lid"><geom size=".1" mass="1"/></body></body></worldbody></mujoco>"""
ELSEWHERE = """import os, gymnasium

def make(**options):
    env = gymnasium.make("Hopper-v5", **options)
    env.unwrapped.model.opt.gravity[2] = -float(os.environ.get("GRAVITY", 9.81))
    return env
"""


def unpacked(text, dtype):
    return np.frombuffer(zlib.decompress(base64.b64decode(text)), dtype)


def poses_of(motion, frames):
    """As the manual describes the format: frames × bodies × 7."""
    stored = unpacked(motion["changes"], np.uint8).reshape(4, -1).T @ 256 ** np.arange(4)
    changes = np.where(stored % 2, -(stored + 1) // 2, stored // 2).reshape(-1, 7, frames)
    return changes.cumsum(axis=2).transpose(2, 0, 1) * ([motion["grain"]] * 3 + [1 / 1024] * 4)


@settings(derandomize=True, max_examples=50, deadline=None)
@given(st.lists(st.lists(st.floats(-1000, 1000), min_size=14, max_size=14), min_size=1, max_size=9))
def test_stored_poses_are_within_half_a_grain(poses):
    motion = motion_of(BALL, poses)
    gaps = np.abs(poses_of(motion, len(poses)) - np.reshape(poses, (-1, 2, 7)))
    assert gaps[..., :3].max() <= motion["grain"] / 2 * 1.001
    assert gaps[..., 3:].max() <= 1 / 2048 * 1.001


def test_a_simulation_that_blows_up_is_still_stored():
    motion = motion_of(BALL, [[1e300] * 7, [-1e300] * 7, [float("nan")] * 7])
    assert np.sign(poses_of(motion, 3)[:, 0, 0]).tolist() == [1, -1, 0]


@pytest.mark.parametrize(("frames", "is_thinned"), [(1, False), (200, False), (3001, True)])
def test_a_sketch_is_light_and_has_the_poses_and_points_of_its_steps(frames, is_thinned):
    poses = np.random.default_rng(0).uniform(-1, 1, (frames, 2, 7))
    world = {**BALL, "bodies": [{}, {}], "meshes": ["heavy"], "textures": ["heavy"]}
    motion = motion_of(world, poses.reshape(frames, -1))
    whole = {"stride": 2, "frames": frames, "motion": motion, "points": [[*range(frames)], 7]}
    sketch, bare = sketch_of(whole, world)
    assert bare == {**world, "meshes": [], "textures": []}
    assert len(zlib.compress(json.dumps(sketch).encode())) < 36_000
    assert (sketch["frames"] < frames) == is_thinned
    kept = [n * sketch["stride"] // 2 for n in range(sketch["frames"] - 1)] + [frames - 1]
    assert sketch["points"] == [kept, 7]
    assert poses_of(sketch["motion"], len(kept)) == pytest.approx(poses[kept], abs=4.5 / 1024)


def test_damaged_poses_get_no_sketch(tmp_path):
    drawing, world = tmp_path / "0.json", tmp_path / "world.json"
    drawing.write_text(json.dumps({"frames": 1, "motion": {"changes": "AAAA"}}))
    world.write_text(json.dumps({"bodies": [{}]}))
    write_sketch(drawing, world)
    assert {*tmp_path.iterdir()} == {drawing, world}


@pytest.mark.parametrize("name", ["Hopper-v5", "Ant-v5", "Humanoid-v5", "Pusher-v5"])
def test_a_world_and_a_pose_put_every_solid_where_mujocos_viewer_does(name):
    board = load_game(f"gymnasium:{name}", Path()).start(3, ())
    world = board.scene()["world"]
    env = gymnasium.make(name).unwrapped
    env.reset(seed=3)
    for _ in range(5):
        board.step([(0.25,) * env.model.nu])
        env.step(np.full(env.model.nu, 0.25, np.float32))
    pose, theirs = np.reshape(board.scene()["pose"], (-1, 7)), mujoco.MjvScene(env.model, 100)
    options, camera = mujoco.MjvOption(), mujoco.MjvCamera()
    mujoco.mjv_updateScene(env.model, env.data, options, None, camera, 3, theirs)
    shown = [one for one in theirs.geoms[: theirs.ngeom] if one.objtype == mujoco.mjtObj.mjOBJ_GEOM]
    for geom, other in zip(world["geoms"], shown, strict=True):
        position, turn, matrix = np.zeros(3), np.zeros(4), np.zeros(9)
        body, own = pose[geom["body"]], np.array(geom["place"])
        mujoco.mju_mulPose(position, turn, body[:3], body[3:], own[:3], own[3:])
        mujoco.mju_quat2Mat(matrix, turn)
        assert position == pytest.approx(other.pos, abs=1e-4)
        assert matrix == pytest.approx(other.mat.ravel(), abs=1e-4)
        assert geom["color"] == pytest.approx(other.rgba, abs=1e-6)
        if geom["kind"] == "capsule":
            radius, _, half = other.size
            assert geom["size"] == pytest.approx([radius, radius, half + radius], abs=1e-5)


@pytest.mark.parametrize(
    ("name", "followed"),
    [("Hopper", "torso"), ("Ant", "torso"), ("Pusher", "world"), ("InvertedPendulum", "world")],
)
def test_the_camera_follows_only_a_robot_that_can_travel(name, followed):
    world = describe(gymnasium.make(f"{name}-v5").unwrapped.model)
    assert world["bodies"][world["follows"]]["name"] == followed


def test_a_body_that_no_force_can_move_is_neither_followed_nor_pushed():
    model = mujoco.MjModel.from_xml_string(YARD)
    world = describe(model)
    masses = {body["name"]: body["mass"] for body in world["bodies"]}
    assert masses == {"world": 0, "goal": 0, "flag": 0, "base": 0, "arm": 2, "puck": 4, "lid": 4}
    assert world["bodies"][world["follows"]]["name"] == "puck"
    env = SimpleNamespace(unwrapped=SimpleNamespace(model=model))
    assert plan_push(env, model.body("lid").id, [1, 0, 0], 0)["force"] == [1, 0, 0]
    for name in ("goal", "flag", "base"):
        with pytest.raises(matchproof.InputError, match="could be pushed"):
            plan_push(env, model.body(name).id, [1, 0, 0], 0)


def test_a_users_mesh_texture_and_terrain_are_described(tmp_path):
    world = describe(mujoco.MjModel.from_xml_path(str(write_crawler(tmp_path) / "robot/scene.xml")))
    floor, terrain, hull, *_ = world["geoms"]
    # Its tiles have four colours, so the floor is no plain chequer, and keeps its texture.
    pixels = unpacked(world["textures"][floor["texture"]]["pixels"], np.uint8).reshape(4, 4)
    assert pixels[:, :3].tolist() == [[250, 0, 0], [0, 250, 0], [0, 0, 250], [9, 9, 9]]
    bumps, octahedron = (world["meshes"][geom["mesh"]] for geom in (terrain, hull))
    heights = unpacked(bumps["vertices"], "<f4").reshape(2, 3, 3)[::-1, :, 2]
    assert heights.ravel() == pytest.approx([0, 0.1, 0, 0.1, 0, 0.05])
    assert [len(unpacked(mesh["faces"], "<u4")) for mesh in (bumps, octahedron)] == [12, 24]


def test_cloth_is_left_to_video():
    env = gymnasium.make("Hopper-v5").unwrapped
    assert has_bodies(env)
    env.model = mujoco.MjModel.from_xml_string(CLOTH)
    assert not has_bodies(env)


@pytest.fixture(scope="module")
def hoppers(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("hoppers"))
    settings = {"kind": "solo", "game": "gymnasium:Hopper-v5", "seeds": 12, "cap": None}
    project.configure(**settings, players=["random"], baselines=[]).run()
    with pytest.MonkeyPatch.context() as patch:
        # With this, any attempt to render fails.
        patch.setenv("MUJOCO_GL", "disable")
        assert matchproof.build_site(project.root, out=project.root / "out")
    return project


@pytest.mark.slow
def test_every_episode_is_drawn_without_graphics_as_a_plain_loop_plays_it(hoppers):
    folder, study = hoppers.root / "out/matchproof/drawings/main", StoredStudy(hoppers.study)
    shared, bare = (
        json.loads((folder / name).read_bytes())["world"] for name in ("0.json", "sketch.json")
    )
    assert {file.name[:24] for file in folder.glob("*.world.json")} == {shared[:24], bare[:24]}
    for line, record in enumerate(study.records):
        drawing = json.loads((folder / f"{line}.json").read_bytes())
        assert drawing["world"] == shared
        env = gymnasium.make("Hopper-v5").unwrapped
        env.reset(seed=record["seed"])
        positions = [env.data.xpos.copy()]
        for action in read_log(study.protocol["game"]["actions"], study.logs(line)[0]):
            env.step(np.float32(action))
            positions.append(env.data.xpos.copy())
        drawn = poses_of(drawing["motion"], drawing["frames"])
        assert drawn[..., :3] == pytest.approx(np.array(positions), abs=0.001)
    assert (hoppers.root / "out/matchproof/three.js").is_file()


@pytest.mark.slow
def test_a_damaged_world_is_drawn_again_and_a_stale_one_removed(hoppers):
    (world,) = (hoppers.root / "drawings/main").glob("*.world.json")
    whole, stale = world.read_bytes(), world.with_name(f"{'0' * 24}.world.json")
    for file in (world, stale):
        file.write_bytes(whole[:50])
    assert matchproof.build_site(hoppers.root, out=hoppers.root / "again")
    assert (world.read_bytes(), stale.exists()) == (whole, False)


@pytest.mark.slow
def test_poses_are_not_kept_where_the_replay_goes_otherwise(project, monkeypatch, caplog):
    project.add("elsewhere.py", ELSEWHERE)
    settings = {"kind": "solo", "game": "elsewhere.py:make", "seeds": 2, "cap": None}
    project.configure(**settings, players=["random"], baselines=[]).run()
    monkeypatch.setenv("GRAVITY", "9")
    assert matchproof.build_site(project.root, out=project.root / "out")
    assert "2 went otherwise here" in caplog.text
    assert not [*project.root.glob("**/drawings/main/*")]
