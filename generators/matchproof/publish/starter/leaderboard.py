"""The files of a project that takes entries by pull request, and runs itself on GitHub."""

import math
from collections.abc import Sequence

from matchproof.games.contract import Game, GameEntry
from matchproof.games.seats import entry_at, find_seats
from matchproof.pages.markdown import markdown_text
from matchproof.pages.markup import counted
from matchproof.publish.starter import hosting
from matchproof.publish.starter.scaffold import DOCS
from matchproof.publish.starter.seating import sides_of
from matchproof.publish.starter.study import ENTRIES, MOVE_SECONDS

WORKFLOWS = ("entry.yml", "leaderboard.yml")
_README = """\
# {title}

A leaderboard that takes entries by pull request. To take part, read
[how to enter]({docs}/enter.md).

## Set it up

1. Edit the rules in `evidence/main/study.toml`. If you change them, say so in `{docs}/enter.md`.
   List the packages that entries may use in `requirements.txt`.
2. Commit everything, and push it to GitHub.
3. Under Settings > Pages, choose "GitHub Actions" as the source.
4. {source}
   A pull request from a fork may not see that variable, so write the same address after `SOURCE:`
   in `.github/workflows/entry.yml`, and in `{docs}/enter.md` for entrants to install.

## Run it

Each pull request gets a check with a summary. Merge it if the check passes and its list of changed
files shows only the sender's folder. The new matches are then played, committed and published.

To give the final standings, open Actions > Leaderboard > Run workflow, and tick the box.
"""
_EXAMPLE = '''\
"""An entry that plays at random. Copy this folder to start your own."""

import random


class Agent:
    """A new one is made for each match."""

    def __call__(self, observation, legal, luck):
        """`observation` is a list of numbers, and `luck` is a number between 0 and 1.{legal}"""
        return {action}
'''


def leaderboard_files(game: Game, title: str, source: str | None) -> dict[str, str]:
    """By path from the project's root. They take the place of an ordinary project's."""
    entry = game.entry
    seats = {name: find_seats(entry, own[0], name)[0] for name, own in sides_of(entry).items()}
    views = {name: entry_at(entry, seat) for name, seat in (seats or {"agent": 0}).items()}
    page = hosting.filled(
        "enter.md.jinja",
        game=markdown_text(entry["title"]),
        files=[(name, f", for the side {name}" if seats else "") for name in views],
        spaces=[
            (f"The side {name}" if seats else "Your player", _observes(view), _acts(view))
            for name, view in views.items()
        ],
        seconds=MOVE_SECONDS,
        alone=len(entry["seats"]) == 1,
        source=f'"{source}"' if source else "MATCHPROOF  # ask the organiser for its address",
    )
    return {
        "README.md": hosting.readme_text(title, source, _README, docs=DOCS),
        f"{DOCS}/enter.md": page,
        **{f"{ENTRIES}/example/{name}.py": _example(view) for name, view in views.items()},
        **{f".github/workflows/{name}": hosting.workflow_text(source, name) for name in WORKFLOWS},
    }


def _observes(game: GameEntry) -> str:
    parts = game["observation"]
    size = sum(math.prod(part["shape"]) for part in parts)
    shapes = [f"`{part['key'] or 'an array'}` of {_shape(part['shape'])}" for part in parts]
    flat = len(parts) == 1 and len(parts[0]["shape"]) < 2
    return counted(size, "number") + ("" if flat else f": {', then '.join(shapes)}")


def _shape(sizes: Sequence[int]) -> str:
    return " × ".join(map(str, sizes)) or "1"


def _acts(game: GameEntry) -> str:
    space = game["actions"]
    if space["kind"] == "discrete":
        return f"the number of an action, from 0 to {space['sizes'][0] - 1}"
    return f"a list of {counted(len(space['sizes']), 'number')}, as the example shows"


def _example(game: GameEntry) -> str:
    space = game["actions"]
    if space["kind"] == "discrete":
        legal = "\n\n        `legal` says of each action whether it is allowed now.\n        "
        action = "random.choice([action for action, allowed in enumerate(legal) if allowed])"
        return _EXAMPLE.format(legal=legal, action=action)
    if space["kind"] == "box":
        action = f"[random.uniform(-1, 1) for _ in range({len(space['sizes'])})]"
    else:
        action = f"[random.randrange(choices) for choices in {[*space['sizes']]}]"
    return _EXAMPLE.format(legal="", action=action)
