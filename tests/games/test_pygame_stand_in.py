import random

import numpy as np
import pygame
import pytest

from matchproof.games.pygame_stand_in import draw, image, surfarray, transform
from matchproof.games.pygame_stand_in.geometry import Rect, Vector2
from matchproof.games.pygame_stand_in.nothing import Nothing
from matchproof.games.pygame_stand_in.surface import Surface

PLACES = ("topleft", "center", "midbottom", "bottomright", "midright", "size")


def scene_of(surface, change=lambda frame: frame):
    return surfarray.record(lambda: change(np.transpose(surfarray.pixels3d(surface), (1, 0, 2))))[1]


def test_rects_and_vectors_agree_with_pygames():
    luck = random.Random(1)
    for _ in range(300):
        given = [luck.uniform(-50, 50), luck.uniform(-50, 50), luck.uniform(0, 50), luck.random()]
        ours, theirs = Rect(given), pygame.Rect(given)
        place, pair = luck.choice(PLACES), (luck.randint(0, 40), luck.randint(0, 40))
        for rect in (ours, theirs):
            setattr(rect, place, pair)
        ours, theirs = ours.inflate(pair).move(3, -4), theirs.inflate(pair).move(3, -4)
        assert [getattr(ours, name) for name in PLACES] == [getattr(theirs, n) for n in PLACES]
        turned = pygame.Vector2(pair).rotate_rad(given[0])
        assert [*Vector2(pair).rotate_rad(given[0])] == pytest.approx([*turned], abs=1e-4)


@pytest.mark.parametrize("angle", [90, 180, -90, 30])
def test_a_turned_and_flipped_mark_lands_where_pygame_puts_it(angle):
    ours, theirs = Surface((60, 40)), pygame.Surface((60, 40))
    ours.fill((255, 0, 0), (4, 6, 4, 4))
    theirs.fill((255, 0, 0), (4, 6, 4, 4))
    ours = transform.flip(transform.rotate(transform.scale(ours, (120, 40)), angle), True, False)
    theirs = pygame.transform.rotate(pygame.transform.scale(theirs, (120, 40)), angle)
    red = pygame.surfarray.array3d(pygame.transform.flip(theirs, True, False))[:, :, 0]
    a, b, c, d, e, f = map(float, scene_of(ours)["shapes"][-1]["matrix"].split())
    centre = np.argwhere(red).mean(axis=0) + 0.5
    assert [6 * a + 8 * c + e, 6 * b + 8 * d + f] == pytest.approx(centre, abs=1.2)


def test_a_surface_that_is_never_cleared_does_not_grow():
    surface = Surface((9, 9))
    for _ in range(50):
        draw.circle(surface, "red", (4, 4), 2)
    assert len(scene_of(surface)["shapes"]) == 2


@pytest.mark.parametrize(
    "spoil",
    [
        lambda surface: Nothing().draw.arc(surface, "red"),
        lambda surface: surface.set_colorkey((0, 0, 0)),
        lambda surface: surface.blit(image.load("missing.png"), (0, 0)),
        lambda surface: surface.blit(Surface((2, 2)), (0, 0), (0, 0, 1, 1)),
    ],
)
def test_a_picture_that_would_lack_something_is_not_shown(spoil):
    spoil(surface := Surface((9, 9)))
    with pytest.raises(ValueError, match="not recorded"):
        scene_of(surface)


def test_nor_is_one_whose_pixels_are_changed_and_a_game_cannot_observe_them():
    with pytest.raises(ValueError, match="not recorded"):
        scene_of(Surface((9, 9)), np.flipud)
    with pytest.raises(RuntimeError, match="no pixels"):
        surfarray.pixels3d(Surface((9, 9)))
