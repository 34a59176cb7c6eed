import json
import os
import subprocess
import sys

import pytest

pytestmark = pytest.mark.slow

RULES = """
import prizes

TITLE, SEATS, ACTIONS = "Prize", ("player",), ("take",)
STATE_SIZE, OBSERVATION_SIZE, CAP = 1, 1, 5
def reset(state, chance, setups): pass
def decides(state, seat): return state[0] == 0
def observe(state, seat, out): out[0] = 0.0
def step(state, actions, chance): state[0] = prizes.PRIZE
def points(state, seat): return state[0]
"""


def mean_score(folder, cache, prize):
    (folder / "rules.py").write_text(RULES)
    (folder / "prizes.py").write_text(f"PRIZE = {prize}")
    arguments = ["compare", "random", "--game", "rules.py", "--seeds", "2", "--format", "json"]
    environment = {**os.environ, "MATCHPROOF_CACHE": str(cache), "PYTHONDONTWRITEBYTECODE": "1"}
    done = subprocess.run(
        [sys.executable, "-m", "matchproof", *arguments],
        cwd=folder,
        env=environment,
        capture_output=True,
    )
    assert done.returncode == 0, done.stderr.decode()
    return json.loads(done.stdout)["players"][0]["mean"]


@pytest.mark.extended
def test_the_cache_is_reused_and_never_goes_stale(tmp_path):
    def compiled():
        return {path: path.stat().st_mtime_ns for path in (tmp_path / "cache").rglob("*.nbc")}

    assert mean_score(tmp_path, tmp_path / "cache", 3.0) == 3
    first = compiled()
    assert mean_score(tmp_path, tmp_path / "cache", 3.0) == 3
    assert compiled() == first != {}
    assert mean_score(tmp_path, tmp_path / "cache", 4.0) == 4


@pytest.mark.exhaustive
def test_games_compile_with_nowhere_to_write(tmp_path):
    (tmp_path / "file").touch()
    assert mean_score(tmp_path, tmp_path / "file" / "cache", 5.0) == 5
