"""A rendered frame as a small PNG."""

import math
import struct
import zlib
from typing import Any

import numpy as np
from numpy.typing import NDArray

_LONGEST_SIDE = 320
_COLOURS = 64


def shrink(frame: Any) -> NDArray[np.uint8]:
    """Height × width × RGB, with each square of pixels averaged to fit the longest side."""
    pixels = np.atleast_3d(np.asarray(frame, np.uint8))
    pixels = pixels[:, :, :3] if pixels.shape[2] >= 3 else pixels[:, :, [0, 0, 0]]
    factor = min(math.ceil(max(pixels.shape[:2]) / _LONGEST_SIDE), *pixels.shape[:2])
    height, width = (side // factor for side in pixels.shape[:2])
    total = np.zeros((height, width, 3), np.uint32)
    for down, right in np.ndindex(factor, factor):
        total += pixels[down::factor, right::factor][:height, :width]
    return np.asarray(total // factor**2, np.uint8)


def encode_png(pixels: NDArray[np.uint8]) -> bytes:
    """With a palette of the commonest colours, which takes a fraction of the bytes."""
    height, width, _ = pixels.shape
    red, green, blue = pixels.reshape(-1, 3).T.astype(np.intp)
    # Colours that agree in their top four bits count as one, and show as their mean.
    shades = red >> 4 << 8 | green >> 4 << 4 | blue >> 4
    counts = np.bincount(shades)
    used = np.flatnonzero(counts)
    sums = np.stack([np.bincount(shades, channel)[used] for channel in (red, green, blue)], 1)
    means = np.rint(sums / counts[used, None]).astype(np.intp)
    palette = means[_spread(means, counts[used])]
    nearest = np.zeros(len(counts), np.uint8)
    nearest[used] = ((means[:, None] - palette) ** 2).sum(axis=2).argmin(axis=1)
    rows = np.pad(nearest[shades].reshape(height, width), ((0, 0), (1, 0)))
    chunks = {
        b"IHDR": struct.pack(">IIBBBBB", width, height, 8, 3, 0, 0, 0),
        b"PLTE": palette.astype(np.uint8).tobytes(),
        b"IDAT": zlib.compress(rows.tobytes()),
        b"IEND": b"",
    }
    return b"\x89PNG\r\n\x1a\n" + b"".join(
        struct.pack(">I", len(data)) + name + data + struct.pack(">I", zlib.crc32(name + data))
        for name, data in chunks.items()
    )


def _spread(colours: NDArray[np.intp], counts: NDArray[np.intp]) -> list[int]:
    """Each next colour is the one that is worst served, so a ball of a few pixels keeps its own."""
    chosen = [int(counts.argmax())]
    distance = np.full(len(colours), np.inf)
    for _ in range(min(_COLOURS, len(colours)) - 1):
        distance = np.minimum(distance, ((colours - colours[chosen[-1]]) ** 2).sum(axis=1))
        chosen.append(int((distance * np.sqrt(counts)).argmax()))
    return chosen
