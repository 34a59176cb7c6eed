"""What a study can do in a browser. Every button, tab and sentence that offers it asks here."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby


@dataclass(frozen=True)
class Abilities:
    """What one study can do in a browser.

    Only running a study's code shows these, so `build` works them out, and the site states them.
    The defaults are those of a study that has no code of its own.
    """

    runs: bool = True
    """Its game runs in a browser, so that any match replays, and play and audits are possible."""
    barred: Sequence[str] = ()
    """Players that cannot run there, though the game can."""
    drawn: Sequence[Sequence[int]] = ()
    """The matches that the site has drawings of, as ranges: a start, and one past the end."""
    worlds: Sequence[str] = ()
    """Where the drawings are a robot's poses, the names of the files that describe its bodies."""
    mujoco: bool = False
    """Its game runs on MuJoCo, which the site then carries."""

    def drawn_lines(self, matches: int) -> Iterator[int]:
        for start, end in self.drawn:
            yield from range(start, min(end, matches))


def as_ranges(lines: Iterable[int]) -> list[list[int]]:
    steps = groupby(enumerate(sorted(lines)), lambda pair: pair[1] - pair[0])
    runs = ([line for _, line in run] for _, run in steps)
    return [[run[0], run[-1] + 1] for run in runs]
