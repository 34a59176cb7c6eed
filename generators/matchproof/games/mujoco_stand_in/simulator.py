"""What the stand-in needs of the MuJoCo underneath it, and the list of what it may offer."""

from collections.abc import Mapping, Sequence
from typing import Any, Protocol, TypedDict

import numpy as np

Array = np.ndarray[Any, Any]
Extents = list[str | int]
"""Each is a number, a size such as `nbody`, a constant, or a product such as `nmocap*3`."""


class FunctionShape(TypedDict):
    parameters: list[tuple[str, str, bool, bool]]
    """Each has a name; "value", "mjModel", "mjData" or an array's dtype; whether the function
    writes to it; and whether it may be None."""
    result: str | None


class MujocoLayout(TypedDict):
    """What the WebAssembly build has. site/app/scripts/mujoco_layout.py writes it."""

    release: str
    constants: dict[str, float]
    enums: dict[str, dict[str, int]]
    structs: dict[str, dict[str, tuple[str, Extents | None]]]
    """Each field's dtype or struct, and its extents unless it is a single value."""
    functions: dict[str, FunctionShape]


class Simulator(Protocol):
    """A MuJoCo whose memory Python cannot share. A `raw` is one of its own objects, whose single
    values and inner structs are plain attributes."""

    layout: MujocoLayout

    def load(
        self, source: str, is_path: bool, files: Mapping[str, bytes], assets: Mapping[str, bytes]
    ) -> Any:
        """Compile a model from a path or from XML. `files` are those that it reads from disk."""

    def make_data(self, model: Any) -> Any: ...

    def copy(self, raw: Any, model: Any = None) -> Any:
        """Copy a model, or with its `model`, data."""

    def free(self, raw: Any) -> None: ...

    def empty(self, raw: Any, name: str, dtype: str, shape: Sequence[int]) -> Array:
        """An array that fits a field, whose shape in the layout's release is given."""

    def read(self, raw: Any, name: str, array: Array) -> None: ...

    def write(self, raw: Any, name: str, array: Array) -> None: ...

    def records(self, raw: Any, name: str) -> Any:
        """A context manager that gives the structs of a field such as `contact`, as a list."""

    def call(self, name: str, arguments: Sequence[Any], times: int = 1) -> Any:
        """Arrays among the arguments are filled in where the function writes to them."""


class FatalError(Exception):
    """As `mujoco.FatalError`."""


class LackingError(AttributeError):
    """Something of MuJoCo's that a browser does not have."""

    def __init__(self, what: str) -> None:
        super().__init__(f"The game uses {what}, which the browser's MuJoCo lacks.")
        lacked.append(what)


lacked: list[str] = []
"""All that was asked for in vain, since a game may hide the error behind one of its own."""
