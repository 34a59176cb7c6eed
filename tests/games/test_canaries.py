"""If one of these fails, results have changed: keep the old rules as rules_vN.py, raise VERSION,
and add a line. Never edit one, since published evidence rests on it."""

import json
from pathlib import Path

import pytest

from matchproof.engine.canary import canary
from matchproof.games.builtin import builtin_names, load_builtin

PINNED = json.loads(Path(__file__).with_name("canaries.json").read_text())


@pytest.mark.parametrize("pin", PINNED, ids=lambda pin: f"{pin['game']}-{pin['version']}")
def test_a_released_version_still_plays_its_canary_matches(pin):
    game = load_builtin(pin["game"], pin["version"])
    assert canary(game, game.corpus()) == pin["canary"]


@pytest.mark.parametrize("name", builtin_names())
def test_the_current_version_is_pinned(name):
    current = (name, load_builtin(name).entry["version"])
    assert current in [(pin["game"], pin["version"]) for pin in PINNED]
