"""Copies an environment in the middle of a match, and replaces its chance."""

import random
from copy import deepcopy
from typing import Any

import numpy as np

from matchproof.games.adapters.drivers import Driver
from matchproof.games.adapters.wrappers import find_method, has_hook, layers


def reseeded_copy(driver: Driver, chance: int) -> Driver:
    """Every generator that the copy holds starts afresh. A game that keeps chance in another form,
    such as a shuffled deck, replaces it in a method `reseed(seed)`."""
    # PettingZoo's games pickle as their constructor's arguments, so `deepcopy` alone would give a
    # new game. Their attributes are copied here instead.
    plain = [layer for layer in layers(driver.env) if not hasattr(type(layer), "__deepcopy__")]
    copies: dict[int, Any] = {id(layer): object.__new__(type(layer)) for layer in plain}
    for layer in plain:
        vars(copies[id(layer)]).update(deepcopy(vars(layer), copies))
    twin = deepcopy(driver, copies)
    kinds = (np.random.BitGenerator, np.random.RandomState, random.Random)
    for number, source in enumerate(one for one in copies.values() if isinstance(one, kinds)):
        if isinstance(source, np.random.BitGenerator):
            source.state = type(source)([chance, number]).state
        elif isinstance(source, np.random.RandomState):
            source.seed([chance, number])
        else:
            source.seed(number << 32 | chance)
    if find_method(twin.env, "reseed") and has_hook(twin.env, "reseed", (chance,)):
        find_method(twin.env, "reseed")(chance)
    return twin
