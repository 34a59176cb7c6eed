"""Small studies of robots."""

from tests.games.robots.crawler import GAME, write_crawler
from tests.support.networks import mlp, random_layers
from tests.support.projects import Project

PLAYERS = ["nets/*.onnx"]


def policy(seed, inputs, outputs, scale=1.0):
    return mlp(random_layers(seed, [inputs, outputs], scale), "Tanh", output="action")


def crawler_study(folder, game=GAME, **settings):
    project = Project(write_crawler(folder / "project", game))
    project.add("nets/one.onnx", policy(1, 21, 2)).add("nets/two.onnx", policy(2, 21, 2))
    usual = {"game": "crawl.py:make", "cap": None, "players": PLAYERS, "seeds": 4}
    return project.configure(**usual | settings)
