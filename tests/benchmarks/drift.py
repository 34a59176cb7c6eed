"""How often a chaotic game's honest studies fail, and how often raised scores get through."""

import sys

from tests.verify.drifting import RARE, SCORES, verdicts

KEYS = ("failed", "reproduced", "allowed")
CASES = [(10, 1, 0), (100, 1, 0), (100, 3, 0), (100, 1, 3), (100, 1, 7), (100, 3, 7)]


def main(studies):
    print("Failed, reproduced, and passed with --allow-chance, in %")
    print("by seeds, players and standard errors added")
    print(f"{'':15}", *(f"{case!s:>18}" for case in CASES))
    for scores in SCORES | RARE:
        cells = (
            verdicts(scores, seeds, raised, studies, players) for seeds, players, raised in CASES
        )
        shares = ([100 * cell[key] / studies for key in KEYS] for cell in cells)
        print(
            f"{scores:15}", *("".join(f"{one:6.1f}" for one in cell) for cell in shares), flush=True
        )


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 400)
