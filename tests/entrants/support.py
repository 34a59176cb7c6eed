"""A small class, and what its tests share."""

import tomli_w

from tests.support.networks import random_model
from tests.support.projects import command

FIRST = "class Agent:\n    def act(self, observation, legal):\n        return legal.index(True)\n"
LAST = FIRST.replace("legal.index(True)", "len(legal) - 1 - legal[::-1].index(True)")
UNPARSED = "class Agent\n    pass\n"
RAISES = """\
class Agent:
    turns = 0

    def act(self, observation, legal):
        self.turns += 1
        return legal.index(True) + [0, 0][self.turns - 1]
"""
GAME = "openspiel:tic_tac_toe"
PATTERNS = ["students/*/agent.py:Agent", "students/*/model.onnx"]


def model(seed):
    return random_model(seed, inputs=27, outputs=9)


def a_class(project, entries, **settings):
    """`entries` has the contents of files, by path from students/."""
    for path, data in entries.items():
        project.add(f"students/{path}", data)
    usual = {"game": GAME, "seeds": 2, "players": PATTERNS, "baselines": ["random"]}
    return project.add("evidence/main/study.toml", tomli_w.dumps(usual | settings))


def run(project, *options):
    return command("run", project.study, "--workers", 1, *options)


def verify(target, *options):
    return command("verify", target, "--workers", 1, "--format", "json", *options)


def reasons(project):
    return {one["name"]: one["reason"] for one in project.json("protocol.json").get("refused", ())}


def field(project):
    return [entry["name"] for entry in project.json("protocol.json")["players"]]
