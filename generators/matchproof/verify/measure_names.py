"""Names a column of an analysis in a reader's words, such as "the score on Ant"."""

from typing import Any, TypeAlias

Place: TypeAlias = tuple[object, ...]
"""The keys and list positions that lead to a column, such as ("methods", "tasks", 0, "score")."""

_MEASURES = {
    "elo": "Elo",
    "iqm": "interquartile mean",
    "profile": "share of runs",
    "top1": "share of best moves found",
    "pairwise": "share of pairs put in order",
    "unpaired": "unpaired difference",
    "own": "score with its own partners",
    "others": "score with other partners",
    "scores": "score",
    "by_field": "score",
}
_QUALIFIERS = {
    "methods": "of each method",
    "other_ranking": "in the second ranking",
    "above_incumbent": "above the incumbent",
    "against_reference": "against the reference",
    "greedy": "in greedy play",
    "smoke": "in the smoke test",
    "fresh": "on fresh seeds",
    "copies": "with copies counted once",
}
# Each of these keys is followed by a name or a position.
_LABELLED = {
    "tasks": "on {}",
    "profile": "that score above {}",
    "curve": "at step {}",
    "baselines": "against {}",
    "earlier": "against {}",
    "cells": "when seated with {}",
    "sides": "on side {}",
    "without": "without {}",
    "ladders": "measured from {}",
    "scores": "in column {}",
    "by_field": "against opponent {} of the field",
}
# Where an analysis names such a position: in which list, and under which key of its rows.
_NAMED_IN = {
    "tasks": ("tasks", "name"),
    "sides": ("sides", "side"),
    "without": ("without", "method"),
    "ladders": ("ladders", "anchor"),
}


def measure_in_words(place: Place, analysis: Any) -> str:
    measure, qualifiers, keys = "score", list[str](), list(place)
    while keys:
        key = keys.pop(0)
        if not isinstance(key, str):
            continue
        if key in _MEASURES or not keys:
            measure = _MEASURES.get(key, key.replace("_", " "))
        # A name is followed by a measure. With less to come, the key is a table's own.
        if key in _LABELLED and keys and (keys[1:] or isinstance(keys[0], int)):
            qualifiers.append(_LABELLED[key].format(_label(key, keys.pop(0), analysis)))
        elif key in _QUALIFIERS and "profile" not in keys:
            qualifiers.append(_QUALIFIERS[key])
    return " ".join(["the", measure, *qualifiers])


def _label(key: str, label: object, analysis: Any) -> object:
    if not isinstance(label, int):
        return label
    if key == "curve":
        return f"{label:,}"
    if key == "profile":
        return f"{analysis['thresholds'][label]:.3g}"
    table, name = _NAMED_IN.get(key, ("", ""))
    rows = analysis.get(table, ())
    return rows[label].get(name, label + 1) if label < len(rows) else label + 1
