"""run.json, which says when, where and with which packages a study was played. It is not hashed."""

import contextlib
import platform
import time
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime
from importlib import metadata
from pathlib import Path

from matchproof import __version__
from matchproof.errors import InputError
from matchproof.store.files import read_json
from matchproof.store.formats import RUN, ForfeitMessage, Run, Thinking
from matchproof.store.parsing import dump_json
from matchproof.studies.stored import StoredStudy

_PACKAGES = (
    "numpy",
    "scipy",
    "numba",
    "onnxruntime",
    "gymnasium",
    "pettingzoo",
    "open-spiel",
    "mujoco",
    "ale-py",
    "box2d",
    "jax",
    "pgx",
    "gymnax",
)


def run_file(
    started: float,
    earlier: StoredStudy | None,
    thinking: Mapping[str, Thinking],
    played: bool = True,
    errors: Sequence[ForfeitMessage] | None = None,
) -> bytes:
    """The file's bytes. `started` is by `time.monotonic`, and `earlier` is the evidence that
    matches were kept from."""
    described = _describe_run(time.monotonic() - started)
    with contextlib.suppress(InputError):
        if earlier:
            before: Run = read_json(earlier.folder / RUN, "run")
            described = described if played else before
            thinking = {**before.get("thinking", {}), **thinking}
    if thinking:
        described["thinking"] = dict(thinking)
    if errors is not None:
        described.pop("errors", None)
    if errors:
        described["errors"] = [*errors]
    return dump_json(described, indent=1)


def _describe_run(seconds: float) -> Run:
    versions = {"matchproof": __version__, "python": platform.python_version()}
    for package in _PACKAGES:
        with contextlib.suppress(metadata.PackageNotFoundError):
            versions[package] = metadata.version(package)
    cpu = Path("/proc/cpuinfo")
    models = (
        [line for line in cpu.read_text().splitlines() if "model name" in line]
        if cpu.exists()
        else []
    )
    return {
        "finished": datetime.now(UTC).isoformat(timespec="seconds"),
        "seconds": round(seconds, 1),
        "platform": f"{platform.system()} {platform.machine()}",
        "processor": models[0].partition(": ")[2] if models else platform.processor(),
        "versions": versions,
    }
