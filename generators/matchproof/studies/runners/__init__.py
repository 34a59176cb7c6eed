"""Runners for the kinds of study that are more than a schedule of matches.

A module named after its kind has `run(job: Job) -> Evidence`; see `studies.runner`.
"""
