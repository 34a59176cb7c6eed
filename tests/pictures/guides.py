"""Pictures of what the guides' own examples make."""

import io

import av
from PIL import Image

import matchproof
from tests.pictures.studio import PICTURES, picture
from tests.support.manual import example
from tests.support.projects import Project

MATCH = "matchproof-match"


def _save_figure(studio, figure):
    drawn = io.BytesIO()
    figure.savefig(drawn, format="png", dpi=130)
    studio.save(Image.open(drawn))


def _study(studio, **settings):
    """The address of a study that is played for one picture."""
    project = Project(studio.new_folder()).configure(**{"cap": None, **settings}).run()
    return f"{studio.serve(project.root)}studies/main/"


def shoot_match(studio, url, step):
    studio.page.resize(720)
    studio.page.open(f"{url}{'&' if '?' in url else '?'}step={step}")
    studio.shoot(None, MATCH, wait_for=".transport", height=645)


@picture
def players(studio):
    studio.shoot(f"{studio.example('guides/players.md')}studies/bots/", "#figure-ranking")


@picture
def your_own_game(studio):
    project = Project(studio.new_folder()).add(
        "nim.py", example("guides/your-own-game.md", "nim.py")
    )
    players = ["random", "mcts:simulations=200"]
    project.configure(game="nim.py", cap=None, players=players, perfect_information=True).run()
    shoot_match(studio, f"{studio.serve(project.root)}studies/main/watch/", 1)


@picture
def compare(studio):
    result = matchproof.compare_players(
        "tactician", "centre", "mcts:simulations=50", game="connect_four", seeds=50, workers=1
    )
    _save_figure(studio, result.plot())


def imported(studio):
    studio.shoot(f"{studio.example('guides/import.md')}studies/league/", height=535)


PICTURES["import"] = imported


@picture
def publish(studio):
    studio.page.resize(1200)
    studio.page.open(studio.example("guides/publish.md"))
    studio.page.set(".transport input", 12)
    studio.shoot(None, "body", height=900)


@picture
def paper(studio):
    study = studio.run("guides/publish.md").folder / "evidence/main"
    _save_figure(studio, matchproof.report_study(study).plot())


@picture
def watching(studio):
    with av.open(studio.run("guides/watching.md").folder / "pair.mp4") as film:
        *_, last = film.decode(video=0)
        studio.save(last.to_image())


@picture
def verify(studio):
    page = studio.page
    page.open(f"{studio.example('guides/publish.md')}studies/main/verify/?matches=all")
    page.click(".check")
    studio.shoot(None, "matchproof-verify", wait_for=".outcome")


@picture
def seeds(studio):
    studio.shoot(f"{studio.example('guides/seeds.md')}studies/final/method/", height=760)


@picture
def jax(studio):
    players = ["random", {"player": "random", "name": "rival"}]
    shoot_match(studio, f"{_study(studio, game='pgx:connect_four', players=players)}watch/", 7)


def _random_play(studio, game, step, **settings):
    url = _study(studio, game=f"gymnasium:{game}", players=["random"], seeds=1, **settings)
    shoot_match(studio, f"{url}watch/", step)


@picture
def atari(studio):
    _random_play(studio, "PongNoFrameskip-v4", 30, wrappers=["AtariWrapper"], cap=60)


@picture
def box2d(studio):
    _random_play(studio, "LunarLander-v3", 85)


@picture
def minigrid(studio):
    _random_play(studio, "MiniGrid-DoorKey-6x6-v0", 10, cap=20)


@picture
def foraging(studio):
    players = ["random", {"player": "random", "name": "stranger"}]
    url = _study(studio, game="gymnasium:Foraging-8x8-2p-2f-v3", players=players, seeds=10)
    studio.shoot(url, height=760)
