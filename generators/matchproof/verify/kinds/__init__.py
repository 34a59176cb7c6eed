"""Checks for the kinds of study that are more than a schedule of matches.

A module named after its kind has `async def check(inquiry, evidence, protocol)`, which takes
the place of `check.check_matches` once bytes and protocol have passed.
"""
