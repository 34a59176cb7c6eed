"""Depths `replay` and `full`, which run games and players."""
