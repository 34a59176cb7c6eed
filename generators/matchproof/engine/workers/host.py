"""The program that a `ProcessHost` starts."""

from matchproof.engine.workers.opened import OpenWatch
from matchproof.engine.workers.serving import Line
from matchproof.players.python.agents import Agents

if __name__ == "__main__":
    line = Line()
    root, entry, loading_seed = line.receive()
    agents, watch = Agents(root, entry, loading_seed), OpenWatch(root)
    while True:
        request, details = line.receive()
        line.send((agents.call(request, *details), watch.news()))
