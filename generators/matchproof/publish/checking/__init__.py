"""Holds a built site to its evidence."""
