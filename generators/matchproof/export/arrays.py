"""Reads NumPy archives, without unpickling."""

import zipfile
import zlib
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from matchproof.errors import InputError
from matchproof.players.entries import Normaliser
from matchproof.players.model.graph import MAX_MODEL_BYTES


def read_arrays(path: Path) -> dict[str, NDArray[Any]]:
    """By name, in lower case."""
    try:
        with zipfile.ZipFile(path) as archive:
            if sum(member.file_size for member in archive.infolist()) > 2 * MAX_MODEL_BYTES:
                raise InputError(f"{path} is over the limit of {MAX_MODEL_BYTES >> 20} MB.")
        with np.load(path, allow_pickle=False) as arrays:
            return {name.lower(): np.asarray(arrays[name]) for name in arrays.files}
    except (OSError, ValueError, EOFError, zipfile.BadZipFile, zlib.error) as error:
        raise InputError(
            f"{path} is not an archive of plain arrays: {error}. "
            "Save it with numpy.savez, one array to a name."
        ) from None


def require_numbers(path: Path, name: str, array: NDArray[Any]) -> NDArray[np.float64]:
    if array.dtype.kind not in "fiub" or not np.isfinite(array).all():
        raise InputError(
            f"{name} in {path} holds something other than finite numbers. "
            "If training diverged, export an earlier checkpoint."
        )
    return array.astype(np.float64)


def read_normaliser(path: Path) -> Normaliser:
    arrays = read_arrays(path)
    if "var" in arrays:
        arrays["variance"] = arrays.pop("var")
    arrays.pop("count", None)
    values = {name: require_numbers(path, name, array).ravel() for name, array in arrays.items()}
    settings = {name: values[name] for name in values.keys() - {"mean", "variance"}}
    if (
        not {"mean", "variance"} <= values.keys() <= {"mean", "variance", "epsilon", "clip"}
        or (values["variance"] < 0).any()
        or any(value.size != 1 or value[0] <= 0 for value in settings.values())
    ):
        raise InputError(
            f"{path} holds {', '.join(values) or 'nothing'}, which is no normaliser. It needs the "
            "arrays mean and var, and may have the positive numbers epsilon and clip."
        )
    normaliser: Normaliser = {
        "mean": values["mean"].tolist(),
        "variance": values["variance"].tolist(),
    }
    if "epsilon" in settings:
        normaliser["epsilon"] = settings["epsilon"].item()
    if "clip" in settings:
        normaliser["clip"] = settings["clip"].item()
    return normaliser
