"""The program that a `ProcessHost` starts."""

from matchproof.engine.workers.opened import OpenWatch
from matchproof.engine.workers.replies import pack_reply
from matchproof.engine.workers.serving import Line
from matchproof.players.python.agents import Agents

if __name__ == "__main__":
    line = Line()
    root, entry, loading_seed, confined = line.receive()
    # A confined player has only its hashed files, so there is nothing to find out.
    agents, watch = Agents(root, entry, loading_seed), None if confined else OpenWatch(root)
    while True:
        request, details = line.receive()
        reply = agents.call(request, *details)
        line.send_data(pack_reply(reply, watch.news() if watch else None))
