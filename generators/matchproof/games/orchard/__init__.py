"""Orchard: two hounds against a fox."""
