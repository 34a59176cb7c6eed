"""The pictures at the top of the guides."""

from tests.pictures.studio import picture


@picture
def players(studio):
    studio.shoot(f"{studio.example('guides/players.md')}studies/bots/")
