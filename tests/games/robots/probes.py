"""Uses `mujoco` as games do, and prints what it saw. It runs on the real package and on the
stand-in, in a folder that holds the crawler."""

import copy
import json
import sys
import warnings

import numpy as np

V4 = [
    "Ant",
    "HalfCheetah",
    "Hopper",
    "Humanoid",
    "HumanoidStandup",
    "InvertedDoublePendulum",
    "InvertedPendulum",
    "Reacher",
    "Swimmer",
    "Walker2d",
]
# Gymnasium refuses Pusher-v4 on any MuJoCo since 3.0.
GAMES = [*(f"{name}-v5" for name in (*V4, "Pusher")), *(f"{name}-v4" for name in V4)]
STEPS = 50
MODEL = "robot/scene.xml"
ELEMENTS = {
    "actuator": "aft",
    "body": "hull",
    "camera": "far",
    "geom": "hull",
    "joint": "root",
    "jnt": "aft",
    "light": "sun",
    "sensor": "spin",
    "site": "middle",
    "tendon": "both",
}
MODEL_ELEMENTS = {
    "hfield": "bumps",
    "key": "high",
    "material": "tiles",
    "mesh": "hull",
    "numeric": "goal",
    "texture": "tiles",
}


def episode(env):
    chance, space = np.random.default_rng(5), env.action_space
    seen = {"observations": [env.reset(seed=3)[0].tolist()], "rewards": [], "ended": []}
    for _ in range(STEPS):
        observation, reward, ended, *_ = env.step(chance.uniform(space.low, space.high))
        seen["observations"].append(observation.tolist())
        seen["rewards"].append(float(reward))
        seen["ended"].append(bool(ended))
    env.close()
    return seen


def landed():
    import mujoco

    model = mujoco.MjModel.from_xml_path(MODEL)
    data = mujoco.MjData(model)
    data.ctrl = [0.5, -0.2]
    mujoco.mj_step(model, data, nstep=60)
    return mujoco, model, data


def fields(owner):
    """Each number and array that it offers, with the array's type and shape."""
    found = {}
    for name in dir(owner):
        value = None if name.startswith("_") else getattr(owner, name, None)
        if isinstance(value, np.ndarray):
            found[name] = [value.dtype.name, value.shape, value.ravel().tolist()]
        elif isinstance(value, int | float):
            found[name] = [type(value).__name__, (), [value]]
    return found


def structs():
    _, model, data = landed()
    found = {"model": model, "data": data, "opt": model.opt, "global": model.vis.global_}
    found |= {f"data.{sort}": getattr(data, sort)(name) for sort, name in ELEMENTS.items()}
    for sort, name in (ELEMENTS | MODEL_ELEMENTS).items():
        found[f"model.{sort}"] = getattr(model, sort)(name)
    return {name: fields(owner) for name, owner in found.items()}


def calls():
    mujoco, model, data = landed()
    force, jacobian, hit, turned = np.zeros(6), np.zeros((3, 8)), np.zeros(1, "i4"), np.zeros(3)
    mujoco.mj_contactForce(model, data, 0, force)
    mujoco.mj_jacSite(model, data, jacobian, None, site=data.site("middle").id)
    distance = mujoco.mj_ray(model, data, [0, 0, 2.0], [0, 0, -1.0], None, 1, -1, hit)
    mujoco.mju_rotVecQuat(turned, [1.0, 0, 0], data.body("hull").xquat)
    whole = mujoco.mjtState.mjSTATE_FULLPHYSICS
    state = np.empty(mujoco.mj_stateSize(model, whole))
    mujoco.mj_getState(model, data, state, whole)
    found = {"force": force, "jacobian": jacobian, "ray": [distance, *hit], "turned": turned}
    found |= {"state": state, "touching": data.contact.geom, "where": data.contact[0].pos.copy()}

    twin_model, twin = copy.deepcopy((model, data))
    twin_model.opt.gravity[2], twin_model.opt.timestep = -1, 0.004
    twin.joint("fore").qpos = 0.3
    mujoco.mj_applyFT(twin_model, twin, [9.0, 0, 0], [0.0] * 3, twin.xpos[1], 1, twin.qfrc_applied)
    view = twin.qpos[2:]
    for pair in ((twin_model, twin), (model, data)):
        mujoco.mj_step(*pair, 20)
    found |= {"twin": view, "original": data.qpos.copy(), "time": twin.time}
    mujoco.mj_resetDataKeyframe(model, data, model.key("high").id)
    found["keyframe"] = data.qpos

    text = '<mujoco><asset><mesh file="a.obj"/></asset></mujoco>'
    with open("robot/shapes/hull.obj", "rb") as mesh:  # noqa: PTH123
        found["assets"] = mujoco.MjModel.from_xml_string(text, {"a.obj": mesh.read()}).nmeshface
    named = text.replace("a.obj", "robot/shapes/hull.obj")
    found["from a string"] = mujoco.MjModel.from_xml_string(named).nmeshface
    return {name: np.asarray(value, float).tolist() for name, value in found.items()}


def words():
    mujoco, model, data = landed()
    body = mujoco.mjtObj.mjOBJ_BODY
    found = [mujoco.mj_id2name(model, body, at) for at in range(5)]
    found += [mujoco.mj_name2id(model, body, name) for name in ("fore", "nobody")]
    found += [model.body(2).name, mujoco.__version__, data.warning[0].number]
    for wrong in (
        lambda: data.body("nobody"),
        lambda: model.geom(99),
        lambda: mujoco.MjModel.from_xml_string("<mujoco><nonsense/></mujoco>"),
        lambda: mujoco.mj_stateSize(model, -5),
    ):
        try:
            wrong()
        except Exception as error:
            found.append(type(error).__name__)
    return found


def many():
    """More simulations than the engine's memory holds at once."""
    mujoco, model, _ = landed()
    for _ in range(300):
        forgotten = [mujoco.MjData(model)]
        forgotten.append(forgotten)
    return True


def main():
    import gymnasium

    warnings.simplefilter("ignore")
    sys.path.insert(0, ".")
    from crawl import make

    episodes = {name: episode(gymnasium.make(name)) for name in GAMES} | {"own": episode(make())}
    found = {probe.__name__: probe() for probe in (structs, calls, words, many)}
    print(json.dumps({"episodes": episodes, **found}))


if __name__ == "__main__":
    main()
