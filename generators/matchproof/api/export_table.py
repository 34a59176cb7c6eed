"""What `export` reports: a row for each model, and the notes under them."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from matchproof.export.checked import Checked
from matchproof.export.declaring import PLACE, Declarations
from matchproof.export.naming import Naming
from matchproof.export.sb3_zoo import ZooCheckpoint
from matchproof.pages.tables import Column, Table, amount, rounded
from matchproof.players.entries import mode_in_words

_LISTED = 3
_COLUMNS = {
    "path": Column("Model"),
    "status": Column("Status"),
    "method": Column("Method"),
    "run": Column("Run"),
    "step": Column("Step", rounded),
    "output": Column("Gives"),
    "plays": Column("Plays"),
    "observations": Column("Observations", rounded),
    "largest_difference": Column("Largest difference", "{:.1e}".format),
    "mean_return": Column("Return", amount),
}


def models_table(game_id: str, rows: Sequence[dict[str, Any]], notes: Sequence[str]) -> Table:
    has_methods = any(row["method"] for row in rows)
    keys = [key for key in _COLUMNS if has_methods or key not in PLACE]
    cells = [[row[key] for key in keys] for row in rows]
    return Table("models", f"Models for {game_id}", [_COLUMNS[key] for key in keys], cells, notes)


def model_row(naming: Naming, model: Checked, folder: Path, status: str) -> dict[str, Any]:
    return {
        "name": naming.name,
        "checkpoint": str(naming.checkpoint),
        "path": str(folder / model.entry["file"]),
        "status": status,
        **{key: model.entry.get(key) for key in ("sha256", "output", "method", "run", "step")},
        "mode": model.mode,
        "plays": mode_in_words(model.mode, model.epsilon),
        "observations": model.observations,
        "largest_difference": model.largest_difference,
        "mean_return": model.mean_return,
        "forfeits": model.forfeits,
    }


def trial_notes(
    rows: Sequence[dict[str, Any]], duel: bool, matches: int, least: float
) -> list[str]:
    points = "margin of points over random" if duel else "points"
    notes = [
        f"The return is the mean {points} in {matches} match{'es' if matches > 1 else ''}. "
        "The difference is from the checkpoint's own outputs in that play."
    ]
    for row in rows:
        if row["forfeits"]:
            notes.append(f"{row['name']} forfeited {row['forfeits']} by an illegal action.")
        if row["mean_return"] < least:
            notes.append(
                f"{row['name']} is below {amount(least)}, halfway from random play to the expected "
                "return. If it was trained on normalised observations, give --normaliser."
            )
    return notes


def late_statistics_notes(
    rows: Iterable[dict[str, Any]], zoo: Mapping[Path, ZooCheckpoint]
) -> list[str]:
    early = {str(path) for path, one in zoo.items() if one.has_later_statistics}
    if names := [row["name"] for row in rows if row["checkpoint"] in early]:
        return [
            "These checkpoints play with their run's last VecNormalize statistics, as in the "
            f"Zoo's enjoy script: {', '.join(names)}."
        ]
    return []


def reading_notes(rows: Sequence[dict[str, Any]], read: Declarations, stated: bool) -> list[str]:
    """`stated` says whether the user gave a pattern, or both the method and the run."""
    notes = []
    if not stated and any(row["method"] for row in rows):
        notes.append(
            "Check the methods, runs and steps: they were read from the files and their folders, "
            "and the site gives them as your word. To say otherwise, use --pattern, as in "
            "'{method}_seed{run}/*'."
        )
    for name, holder in read.tied.items():
        notes.append(
            f"{name} plays with no method or run, because a run has one model at each step, and "
            f"no step tells it from {holder}."
        )
    if read.kept:
        notes.append(
            f"The manifest already lists {_some(read.kept)} with another method, run or step than "
            "the paths suggest, and that is kept. To take what the paths suggest, add --replace."
        )
    if read.changed:
        notes.append(
            f"The manifest now has another method, run or step for {_some(read.changed)}. A stored "
            "study keeps the earlier ones until you run it with --extend."
        )
    return notes


def copy_notes(folder: Path, copies: Mapping[str, str]) -> list[str]:
    if not copies:
        return []
    return [
        *(f"{name}.onnx is a copy of {file}." for name, file in copies.items()),
        f"A study of all of {folder} would compare such a model with itself. Move one file of each "
        "pair out of the folder. If that file has played in a study, the study verifies again once "
        "you run it with --extend.",
    ]


def _some(names: Sequence[str]) -> str:
    more = len(names) - _LISTED
    return ", ".join(names[:_LISTED]) + (f" and {more:,} more" if more > 0 else "")
