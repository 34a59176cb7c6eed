"""A light copy of a robot's drawing, which a home page plays until somebody is reading.

It is all that the page's flat sketch needs: no meshes or textures, and coarser poses.
"""

import base64
import json
import zlib
from contextlib import suppress
from pathlib import Path

import numpy as np

from matchproof.drawing.cache import world_file
from matchproof.games.world import PLACE, World, pack_changes
from matchproof.store.formats import Drawing
from matchproof.store.parsing import dump_json
from matchproof.store.sums import sha256

_COARSER = 8
"""A grain then comes to about a pixel of the sketch."""
_MOST_BYTES = 35_000
"""Compressed. The rest of a first view takes about 100 KB."""


def write_sketch(drawing: Path, world: Path) -> None:
    """Beside the drawing. Damaged poses get none: the page then says what is wrong with them."""
    with suppress(LookupError, ValueError, zlib.error):
        sketch, bare = sketch_of(json.loads(drawing.read_bytes()), json.loads(world.read_bytes()))
        drawing.with_name("sketch.json").write_bytes(dump_json(sketch))
        drawing.with_name(world_file(sketch["world"])).write_bytes(dump_json(bare))


def sketch_of(drawing: Drawing, world: World) -> tuple[Drawing, World]:
    """The same match, with as many of its frames as fit."""
    bare: World = {**world, "meshes": [], "textures": []}
    motion, frames = drawing["motion"], drawing["frames"]
    stored = np.frombuffer(zlib.decompress(base64.b64decode(motion["changes"])), np.uint8)
    folded = stored.reshape(4, PLACE * len(world["bodies"]), frames).T @ 256 ** np.arange(4)
    poses = ((folded >> 1) ^ -(folded & 1)).cumsum(axis=0)
    poses = (poses + _COARSER // 2) // _COARSER * _COARSER
    every = 1
    while True:
        kept = [*range(0, frames - 1, every), frames - 1]
        changes = np.diff(poses[kept], axis=0, prepend=0).T.ravel().tolist()
        sketch: Drawing = {
            **drawing,
            "stride": drawing["stride"] * every,
            "frames": len(kept),
            "points": [
                [track[at] for at in kept] if isinstance(track, list) else track
                for track in drawing["points"]
            ],
            "motion": {**motion, "changes": pack_changes(changes)},
            "world": sha256(dump_json(bare)),
        }
        size = len(zlib.compress(dump_json(sketch)))
        if size <= _MOST_BYTES or len(kept) <= 2:
            return sketch, bare
        every = max(every + 1, every * size // _MOST_BYTES)
