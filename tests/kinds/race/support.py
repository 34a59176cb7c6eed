"""Races of connect four's scripts, which are cheap and whose order is known."""

from statistics import fmean

CLUMSY = "tactician:epsilon=0.3,name=clumsy"
PLAYERS = ["random", "centre", "tactician", CLUMSY]


def configure(project, **settings):
    usual = {"game": "connect_four", "cap": None, "seeds": None, "players": PLAYERS, "find": 1}
    return project.configure(**usual | settings)


def plain_score(records, name):
    """The share of wins, by a plain loop."""
    own = [one for one in records if name in one["seats"]]
    return fmean(one["result"] if one["seats"][0] == name else 1 - one["result"] for one in own)
