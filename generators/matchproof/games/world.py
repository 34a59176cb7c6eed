"""A robot as a page draws it in 3D: its world, described once, and a pose for each step.

Lengths are in metres and z points up. A place is a position and then a quaternion (w, x, y, z), so
seven numbers. A pose is the place of every body, one after another.
"""

import base64
import math
import struct
import zlib
from collections.abc import Sequence
from itertools import pairwise
from typing import Annotated, Literal, NotRequired, TypeAlias, TypedDict

from matchproof.bounds import Count, Fits, Size
from matchproof.games.scene import Scene

PLACE = 7
_GRAINS = 1024
"""A stored pose tells this many positions apart across the robot, and as many in a quaternion."""
_FARTHEST = 2**29

Packed: TypeAlias = str
"""Little-endian bytes, compressed by zlib, in base64."""


class Body(TypedDict):
    name: str
    mass: float
    """In kilograms, with every body that is jointed to it. It sets the strength of a push.
    It is 0 for a body that no force can move."""


class Mesh(TypedDict):
    vertices: Packed
    """Three float32 each."""
    faces: Packed
    """Three uint32 each."""
    uvs: NotRequired[Packed]
    """Two float32 for each vertex."""


class Texture(TypedDict):
    width: Size
    height: Size
    pixels: Packed
    """RGBA, row by row."""
    cube: bool
    """Whether it is six square faces, one under another, that wrap a solid from all sides."""


class Geom(TypedDict):
    """One solid that is fixed to a body."""

    body: Count
    kind: Literal["floor", "plane", "sphere", "capsule", "ellipsoid", "cylinder", "box", "mesh"]
    """A floor is a plain or chequered plane, which a page draws in the colours of its theme."""
    size: Annotated[list[float], Fits(minItems=3, maxItems=3)]
    """Half its extent along its own x, y and z. A plane with a side of 0 has no edge."""
    place: Annotated[list[float], Fits(minItems=PLACE, maxItems=PLACE)]
    """Within its body."""
    color: Annotated[list[float], Fits(minItems=4, maxItems=4)]
    mesh: NotRequired[Count]
    texture: NotRequired[Count]
    repeat: NotRequired[Annotated[list[float], Fits(minItems=2, maxItems=2)]]
    """How often a flat texture fits across it."""


class World(TypedDict):
    bodies: Annotated[list[Body], Fits(minItems=1)]
    """The first is the world itself, which never moves."""
    follows: Count
    """The body that can travel without limit, for a camera to follow; or else 0."""
    geoms: list[Geom]
    meshes: list[Mesh]
    textures: list[Texture]


class RobotScene(Scene):
    """A position that a page draws from its pose, and not from its shapes."""

    pose: list[float]
    world: NotRequired[World]
    """Comes with a match's first position."""


class Motion(TypedDict):
    """A pose for each frame of a match."""

    grain: Annotated[float, Fits(exclusiveMinimum=0)]
    """Positions are whole multiples of this length, and quaternions of 1/1024."""
    changes: Packed
    """For each number of a pose, its change in each frame. A change n is stored as the uint32 2n,
    or −2n − 1 if it is negative. All the lowest bytes come first, then all the next, and so on."""


def pack(data: bytes) -> Packed:
    return base64.b64encode(zlib.compress(data, 9)).decode()


def motion_of(world: World, poses: Sequence[Sequence[float]]) -> Motion:
    """Store poses in about a tenth of the bytes of their floats."""
    sizes = (max(geom["size"]) for geom in world["geoms"] if geom["body"])
    grain = 2 * (max(sizes, default=0) or 1) / _GRAINS
    changes: list[int] = []
    for at, track in enumerate(zip(*poses, strict=True)):
        scale = 1 / grain if at % PLACE < 3 else _GRAINS
        whole = [0, *(_rounded(scale * value) for value in track)]
        changes += (after - before for before, after in pairwise(whole))
    return {"grain": grain, "changes": pack_changes(changes)}


def pack_changes(changes: Sequence[int]) -> Packed:
    data = struct.pack(f"<{len(changes)}I", *(2 * n if n >= 0 else -2 * n - 1 for n in changes))
    return pack(b"".join(data[byte::4] for byte in range(4)))


def _rounded(value: float) -> int:
    """A simulation that blows up gives numbers of any size."""
    return 0 if math.isnan(value) else round(max(-_FARTHEST, min(value, _FARTHEST)))
