"""A user's own robot, whose model is spread over includes, a mesh and a texture."""

import struct
import zlib

GAME = """
from pathlib import Path

import mujoco
import mujoco.viewer
import numpy as np
from gymnasium.envs.mujoco import MujocoEnv
from gymnasium.spaces import Box
from gymnasium.wrappers import TimeLimit


class Crawler(MujocoEnv):
    metadata = {"render_modes": ["rgb_array"], "render_fps": 50}

    def __init__(self, **options):
        path = Path(__file__).parent / "robot" / "scene.xml"
        super().__init__(str(path), 4, Box(-np.inf, np.inf, (21,), np.float64), **options)
        self.place = self.data.body("hull").xpos

    def reset_model(self):
        self.model.geom("floor").friction[0] = self.np_random.uniform(0.5, 1)
        self.set_state(self.init_qpos, self.np_random.normal(0, 0.1, self.model.nv))
        return self.look()

    def look(self):
        felt = self.data.sensor("spin").data
        return np.concatenate([self.data.qpos, self.data.qvel, felt, [self.data.ncon]])

    def step(self, action):
        before = self.place[0]
        self.do_simulation(action, self.frame_skip)
        return self.look(), (self.place[0] - before) / self.dt, False, False, {}

    def aim(self, camera: mujoco.MjvCamera):
        camera.distance = 2


def make(**options):
    return TimeLimit(Crawler(**options), 100)
"""
SCENE = """<mujoco>
  <!-- Two dashes -- which XML forbids here -- do not trouble MuJoCo. -->
  <compiler meshdir="shapes" texturedir="paint"/>
  <option timestep="0.005"/>
  <asset>
    <mesh name="hull" file="hull.obj" scale=".3 .2 .15"/>
    <texture name="tiles" type="2d" file="tiles.png"/>
    <material name="tiles" texture="tiles"/>
    <hfield name="bumps" nrow="2" ncol="3" size="1 1 .1 .1" elevation="0 1 0 1 0 .5"/>
  </asset>
  <worldbody>
    <light name="sun" pos="0 0 3"/>
    <camera name="far" pos="0 -3 1"/>
    <geom name="floor" type="plane" size="5 5 .1" material="tiles" priority="1"/>
    <geom type="hfield" hfield="bumps" pos="9 0 0"/>
    <include file="parts/body.xml"/>
  </worldbody>
  <tendon><fixed name="both"><joint joint="fore" coef="1"/><joint joint="aft" coef="1"/></fixed>
  </tendon>
  <actuator>
    <motor name="fore" joint="fore" ctrlrange="-1 1" gear="3"/>
    <motor name="aft" joint="aft" ctrlrange="-1 1" gear="3"/>
  </actuator>
  <sensor><jointpos name="bend" joint="aft"/><gyro name="spin" site="middle"/></sensor>
  <custom><numeric name="goal" data="1 2 3"/></custom>
  <keyframe><key name="high" qpos="0 0 1 1 0 0 0 .1 .2"/></keyframe>
</mujoco>"""
BODY = """<mujoco><body name="hull" pos="0 0 .3">
  <freejoint name="root"/><geom name="hull" type="mesh" mesh="hull"/><site name="middle"/>
  <body name="fore" pos=".25 0 0"><joint name="fore" axis="0 1 0" range="-60 60" damping=".3"/>
    <geom type="capsule" fromto="0 0 0 .1 0 -.2" size=".04"/></body>
  <body pos="-.25 0 0"><joint name="aft" axis="0 1 0" range="-60 60" damping=".3"/>
    <geom type="capsule" fromto="0 0 0 -.1 0 -.2" size=".04"/></body>
</body></mujoco>"""
# An octahedron, lopsided so that no two contacts tie.
HULL = (
    "v 1 .1 0\nv -.9 0 .05\nv 0 1 0\nv .1 -.8 0\nv 0 0 1\nv .05 .02 -1\n"
    "f 1 3 5\nf 3 2 5\nf 2 4 5\nf 4 1 5\nf 3 1 6\nf 2 3 6\nf 4 2 6\nf 1 4 6\n"
)


def _tiles():
    rows = b"\0" + bytes([250, 0, 0, 0, 250, 0]) + b"\0" + bytes([0, 0, 250, 9, 9, 9])
    chunks = [b"IHDR" + struct.pack(">2I5B", 2, 2, 8, 2, 0, 0, 0), b"IDAT" + zlib.compress(rows)]
    return b"\x89PNG\r\n\x1a\n" + b"".join(
        struct.pack(">I", len(one) - 4) + one + struct.pack(">I", zlib.crc32(one))
        for one in (*chunks, b"IEND")
    )


MODEL_FILES = {
    "robot/scene.xml": SCENE.encode(),
    "robot/parts/body.xml": BODY.encode(),
    "robot/shapes/hull.obj": HULL.encode(),
    "robot/paint/tiles.png": _tiles(),
}


def write_crawler(root, game=GAME):
    for name, data in {**MODEL_FILES, "crawl.py": game.encode()}.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(data)
    return root
