"""The picture in the guide to races."""

from tests.pictures.studio import picture


@picture
def race(studio):
    studio.page.resize(1180)
    studio.shoot(studio.showcase("volleyball-race"), wait_for=".scene", height=1060)
