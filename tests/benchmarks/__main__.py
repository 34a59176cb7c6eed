"""`make bench`, or `make bench ONLY="arena elo"`. Run it on an idle machine.

`make bench AGAINST=COMMIT` also times some of the work as an earlier commit does it.
"""

import subprocess
import sys

ALL = (
    "arena",
    "workers",
    "adapters",
    "papers",
    "live",
    "jax_games",
    "elo",
    "imports",
    "suite",
    "schemas",
    "startup",
    "growth",
    "league",
    "seats",
    "limits",
    "confinement",
    "drop7",
    "drift",
    "search",
    "first_frame",
    "robots",
    "robot_pace",
    "browser",
)

if __name__ == "__main__":
    for name in sys.argv[1:] or ALL:
        print(f"\n## {name}", flush=True)
        subprocess.run([sys.executable, "-m", f"tests.benchmarks.{name}"], check=True)
