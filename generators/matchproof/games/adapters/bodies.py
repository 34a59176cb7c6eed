"""Reads a world and its poses from a MuJoCo environment.

It only reads arrays, and never imports MuJoCo. So it changes no episode, needs no graphics, and
serves both the native engine and the browser's.
"""

import math
from collections.abc import Iterator
from typing import Any, cast

import numpy as np

from matchproof.games.scene import readout
from matchproof.games.world import Body, Geom, Mesh, RobotScene, Texture, World, pack

# By MuJoCo's own numbers: mjtGeom, mjtJoint, mjtTexture and mjtTextureRole.
_KINDS = ("plane", "hfield", "sphere", "capsule", "ellipsoid", "cylinder", "box", "mesh", "mesh")
_FREE, _SLIDE = 0, 2
_FLAT = 0
_COLOUR_ROLE = 1
_SHOWN_GROUPS = 3
_DEFAULT_COLOUR = (0.5, 0.5, 0.5, 1.0)
_LONGEST_SIDE = 1024
# Two squares, and the lines between them.
_COLOURS_OF_A_CHEQUER = 3


def has_bodies(env: Any) -> bool:
    """Whether poses can show the game. They cannot show cloth, rope or skin, which bend."""
    model, data = (getattr(env.unwrapped, name, None) for name in ("model", "data"))
    if not (hasattr(model, "geom_bodyid") and hasattr(data, "xquat")):
        return False
    return not any(getattr(model, count, 0) for count in ("nflex", "nskin"))


def robot_scene(env: Any, step: int) -> RobotScene:
    data = env.unwrapped.data
    pose = np.nan_to_num(np.hstack([data.xpos, data.xquat])).clip(-1e9, 1e9).round(5)
    scene = cast(RobotScene, {**readout([f"Step {step}"]), "pose": pose.ravel().tolist()})
    if not step:
        scene["world"] = describe(env.unwrapped.model)
    return scene


def moving_masses(model: Any) -> Any:
    """For each body, the mass of the robot that it is part of, or 0 if no force can move it.

    A robot is a jointed body with all that it carries. So a fixed base weighs nothing, and nor does
    a mocap body, which only the game moves.
    """
    jointed, roots = {*map(int, model.jnt_bodyid)}, [0]
    # MuJoCo numbers a body after its parent.
    for body in range(1, model.nbody):
        roots.append(roots[model.body_parentid[body]] or (body if body in jointed else 0))
    masses = np.bincount(roots, model.body_mass).round(6).clip(min=1e-6)
    masses[0] = 0
    return masses[roots]


def describe(model: Any) -> World:
    """What MuJoCo's own viewer shows by default: the geoms and sites of groups 0 to 2."""
    looks = _Looks(model)
    geoms = [*looks.solids("geom"), *looks.solids("site")]
    masses = moving_masses(model)
    bodies: list[Body] = [
        {"name": model.body(at).name, "mass": float(mass)} for at, mass in enumerate(masses)
    ]
    joints = np.asarray(model.jnt_type)
    travels = (joints == _FREE) | (joints == _SLIDE) & (np.asarray(model.jnt_limited) == 0)
    # An arm that is bolted down may have a loose cube before it. The view then stays on the arm.
    heaviest = masses.max()
    followed = (int(body) for body in model.jnt_bodyid[travels] if masses[body] == heaviest)
    return {
        "bodies": bodies,
        "follows": next(followed, 0),
        "geoms": geoms,
        "meshes": [*looks.meshes.values()],
        "textures": [*looks.textures.values()],
    }


class _Looks:
    """Describes solids, and keeps each mesh and texture that they use, once."""

    def __init__(self, model: Any) -> None:
        self._model = model
        self.meshes: dict[tuple[str, int], Mesh] = {}
        self.textures: dict[int, Texture] = {}

    def solids(self, sort: str) -> Iterator[Geom]:
        model = self._model
        names = ("type", "group", "bodyid", "matid", "size", "pos", "quat", "rgba")
        rows = zip(*(getattr(model, f"{sort}_{name}") for name in names), strict=True)
        for at, (number, group, body, material, size, position, turn, colour) in enumerate(rows):
            if material >= 0 and tuple(colour) == _DEFAULT_COLOUR:
                colour = model.mat_rgba[material]
            if group >= _SHOWN_GROUPS or not colour[3]:
                continue
            kind = _KINDS[number]
            geom: Geom = {
                "body": int(body),
                "kind": cast(Any, kind),
                "size": _plain(_half_extents(kind, *size)),
                "place": _plain([*position, *turn]),
                "color": _plain(colour),
            }
            if kind in ("mesh", "hfield"):
                key = kind, int(getattr(model, f"{sort}_dataid")[at])
                if key not in self.meshes:
                    self.meshes[key] = (_mesh if kind == "mesh" else _terrain)(model, key[1])
                geom["kind"], geom["mesh"] = "mesh", [*self.meshes].index(key)
            self._cover(geom, int(material))
            yield geom

    def _cover(self, geom: Geom, material: int) -> None:
        model = self._model
        texture = int(model.mat_texid[material, _COLOUR_ROLE]) if material >= 0 else -1
        is_ground = geom["kind"] == "plane" and not geom["body"]
        if is_ground and (texture < 0 or _is_chequer(_pixels(model, texture))):
            geom["kind"] = "floor"
        elif texture >= 0:
            if texture not in self.textures:
                self.textures[texture] = _texture(model, texture)
            geom["texture"] = [*self.textures].index(texture)
            # A uniform texture repeats by the metre, and any other by the solid.
            across = geom["size"][:2] if model.mat_texuniform[material] else (1, 1)
            geom["repeat"] = _plain(model.mat_texrepeat[material] * [side or 1 for side in across])


def _plain(values: Any) -> list[float]:
    return [round(float(value), 6) for value in values]


def _half_extents(kind: str, first: float, second: float, third: float) -> tuple[float, ...]:
    """MuJoCo gives a round solid only its radius, and a capsule its length without the ends."""
    return {
        "plane": (first, second, 0),
        "sphere": (first, first, first),
        "capsule": (first, first, second + first),
        "cylinder": (first, first, second),
    }.get(kind, (first, second, third))


def _packed_mesh(vertices: Any, faces: Any, uvs: Any = None) -> Mesh:
    mesh: Mesh = {
        "vertices": pack(vertices.astype("<f4").tobytes()),
        "faces": pack(faces.astype("<u4").tobytes()),
    }
    if uvs is not None:
        mesh["uvs"] = pack(uvs.astype("<f4").tobytes())
    return mesh


def _mesh(model: Any, at: int) -> Mesh:
    vertices = model.mesh_vert[model.mesh_vertadr[at] :][: model.mesh_vertnum[at]]
    own = slice(model.mesh_faceadr[at], model.mesh_faceadr[at] + model.mesh_facenum[at])
    if model.mesh_texcoordadr[at] < 0:
        return _packed_mesh(vertices, model.mesh_face[own])
    # A vertex on a seam has a place in the texture for each side, and so becomes several.
    corners = np.stack([model.mesh_face[own].ravel(), model.mesh_facetexcoord[own].ravel()], 1)
    distinct, faces = np.unique(corners, axis=0, return_inverse=True)
    uvs = model.mesh_texcoord[model.mesh_texcoordadr[at] :]
    return _packed_mesh(vertices[distinct[:, 0]], faces, uvs[distinct[:, 1]])


def _terrain(model: Any, at: int) -> Mesh:
    """A height field, as two triangles for each of its cells."""
    rows, columns = int(model.hfield_nrow[at]), int(model.hfield_ncol[at])
    heights = model.hfield_data[model.hfield_adr[at] :][: rows * columns]
    x, y = (one.ravel() for one in np.meshgrid(*(np.linspace(-1, 1, n) for n in (columns, rows))))
    vertices = np.stack([x, y, heights], 1) * model.hfield_size[at, :3]
    cells = np.arange(rows * columns).reshape(rows, columns)[:-1, :-1].reshape(-1, 1)
    faces = cells + np.array([0, 1, columns + 1, 0, columns + 1, columns])
    return _packed_mesh(vertices, faces, np.stack([1 + x, 1 - y], 1) / 2)


def _pixels(model: Any, at: int) -> Any:
    shape = [int(side[at]) for side in (model.tex_height, model.tex_width, model.tex_nchannel)]
    return model.tex_data[int(model.tex_adr[at]) :][: math.prod(shape)].reshape(shape)


def _is_chequer(pixels: Any) -> bool:
    colours = pixels.astype(np.uint32) @ 256 ** np.arange(pixels.shape[2], dtype=np.uint32)
    return len(np.unique(colours)) <= _COLOURS_OF_A_CHEQUER


def _texture(model: Any, at: int) -> Texture:
    pixels, cube = _pixels(model, at), bool(model.tex_type[at] != _FLAT)
    height, width, channels = pixels.shape
    stride = math.ceil((width if cube else max(width, height)) / _LONGEST_SIDE)
    # A cube may give one face for all six.
    faces = (
        pixels.reshape(-1, width, width, channels)[np.arange(6) % (height // width)]
        if cube
        else pixels[None]
    )
    kept = np.concatenate(faces[:, ::stride, ::stride])
    rgba = np.full((*kept.shape[:2], 4), 255, np.uint8)
    rgba[:, :, : max(3, channels)] = kept
    return {
        "width": rgba.shape[1],
        "height": len(rgba),
        "pixels": pack(rgba.tobytes()),
        "cube": cube,
    }
