"""Runs one script over rows of observations. `compiler.load_kernels` fills in `choose`."""

from typing import Any

import numpy as np

from matchproof.games.draws import draw_from

__all__ = ["run_script"]

Array = Any
choose: Any = None


def run_script(
    observations: Array,
    masks: Array,
    states: Array,
    memories: Array,
    keys: Array,
    decisions: Array,
    outputs: Array,
) -> None:
    """Each row has its own key and decision, and `states` says whose memory it uses."""
    # Python reads float32 as doubles, and the script must do the same sums here.
    row = np.empty(observations.shape[1])
    for at in range(len(observations)):
        for column in range(len(row)):
            row[column] = observations[at, column]
        luck = draw_from(keys[at], decisions[at])
        outputs[at] = choose(row, masks[at], luck, memories[states[at]])
