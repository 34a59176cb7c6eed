"""Pictures of the showcase's pages."""

from tests.pictures.guides import MATCH, shoot_match
from tests.pictures.studio import FOLDER, picture


def _page(studio, study, page=""):
    return f"{studio.showcase(study)}studies/{study}/{page}"


@picture
def home(studio):
    """The README's animation: the home page, with its match stepped through one rally."""
    page = studio.page
    page.resize(1200, 1100)
    page.open(studio.showcase("volleyball"))
    page.find(".scene")
    frames = []
    for step in range(30, 180, 3):
        page.set(".transport input[type=range]", step)
        frames.append(studio.grab("main", 860, settle=0.05).convert("RGB"))
    first, *rest = frames
    options = {"duration": 100, "quality": 75, "minimize_size": True}
    first.save(FOLDER / "home.webp", save_all=True, append_images=rest, **options)


@picture
def export(studio):
    studio.shoot(_page(studio, "volleyball", "players/ppo-league-2/"), "dl.facts")


@picture
def studies(studio):
    studio.page.resize(1020)
    studio.shoot(_page(studio, "volleyball", "matchups/"), "figure", height=800)


@picture
def site(studio):
    studio.page.resize(1200)
    url = _page(studio, "volleyball", "watch/?step=120")
    studio.shoot(url, MATCH, wait_for=".scene", height=700)


@picture
def overview(studio):
    studio.shoot(_page(studio, "volleyball", "method/"), height=760)


@picture
def statistics(studio):
    studio.shoot(_page(studio, "volleyball"), "#figure-ranking", height=440)


@picture
def onnx(studio):
    shoot_match(studio, _page(studio, "connect-four", "watch/"), 12)


@picture
def search(studio):
    studio.shoot(_page(studio, "connect-four"), "#figure-simulations")


@picture
def league(studio):
    studio.shoot(_page(studio, "volleyball-league"), "#figure-strength")


@picture
def seatings(studio):
    studio.page.resize(1200, 1200)
    studio.shoot(_page(studio, "orchard"), wait_for=".scene", height=1120)


@picture
def suites(studio):
    studio.shoot(_page(studio, "suite"), height=880)


@picture
def promotion(studio):
    studio.shoot(_page(studio, "battler-promotion"), height=690)


@picture
def benches(studio):
    studio.shoot(_page(studio, "battler-teams"), "figure")


@picture
def panels(studio):
    url = _page(studio, "drop7-panel", "positions/")
    studio.shoot(url, "matchproof-positions", wait_for=".scene")
