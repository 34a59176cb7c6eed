"""Counter-based chance: every draw is a hash of (seed, stream, index), so order never matters.

Products stay below 2**63, which keeps Python's integers and Numba's equal. The mixer's constants
are from Chris Wellons's hash-prospector (public domain).
"""

# Streams below this belong to the rules.
REFEREE_STREAMS = 1 << 24
SEAT_STREAM = REFEREE_STREAMS
OPENING_STREAM = REFEREE_STREAMS + 16
SETUP_STREAM = REFEREE_STREAMS + 32
TABLE_STREAM = REFEREE_STREAMS + 33


def mix(value: int) -> int:
    """Scramble the low 32 bits of a value, one to one."""
    value &= 0xFFFFFFFF
    value = ((value ^ (value >> 16)) * 0x21F0AAAD) & 0xFFFFFFFF
    value = ((value ^ (value >> 15)) * 0x735A2D97) & 0xFFFFFFFF
    return value ^ (value >> 15)


def stream_key(seed: int, stream: int) -> int:
    return mix(mix(seed + 0x3C6EF372) ^ mix(stream + 0x510E527F))


def draw_from(key: int, index: int) -> float:
    return (mix(key ^ mix(index + 0x1F83D9AB)) + 0.5) / 4294967296.0


def draw(chance: int, stream: int, index: int) -> float:
    """A random number for a rules file: uniform, and strictly between 0 and 1.

    The same three arguments give the same number on every machine, and in a browser.

    Args:
        chance: The value that `reset` and `step` are given. It follows from the match's seed.
        stream: A number below 2**24 that you choose for each kind of event, such as 0 for dice.
        index: How many events of that kind came before.

    Example:
        ```python
        def roll(chance, rolls_so_far):
            return 1 + int(matchproof.draw(chance, 0, rolls_so_far) * 6)
        ```
    """
    return draw_from(stream_key(chance, stream), index)
