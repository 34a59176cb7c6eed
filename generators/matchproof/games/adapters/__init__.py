"""Gymnasium, PettingZoo and OpenSpiel games, as the referee needs them."""

from matchproof.games.adapters.game import AdaptedGame, load_adapted

__all__ = ["AdaptedGame", "load_adapted"]
