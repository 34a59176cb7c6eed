"""How often a chaotic game's honest studies fail, and how often raised scores get through."""

import sys

from tests.verify.drifting import RARE, SCORES, verdicts

STUDIES = int(sys.argv[1]) if sys.argv[1:] else 1000
CASES = [(10, 1, 0), (100, 1, 0), (100, 3, 0), (100, 1, 3), (100, 1, 7), (100, 3, 7)]

print("Failed (and reproduced), in %, by seeds, players and standard errors added")
print(f"{'':15}", *(f"{case!s:>14}" for case in CASES))
for scores in SCORES | RARE:
    cells = (verdicts(scores, seeds, raised, STUDIES, players) for seeds, players, raised in CASES)
    shares = ([100 * cell[key] / STUDIES for key in ("failed", "reproduced")] for cell in cells)
    print(f"{scores:15}", *(f"{one:6.1f} ({other:5.1f})" for one, other in shares), flush=True)
