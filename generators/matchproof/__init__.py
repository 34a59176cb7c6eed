"""Rankings of game-playing policies that a sceptic can check in their own browser.

The names in `__all__` are the public interface. Everything else may change.
"""

import importlib
import os
from typing import TYPE_CHECKING, Any

# onnxruntime reads this once, when it is first imported.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

__version__ = "0.1.0"

if TYPE_CHECKING:
    from matchproof.api.compare import compare_players
    from matchproof.api.export import export_models
    from matchproof.api.report import report_study
    from matchproof.api.result import Result
    from matchproof.api.run import run_study
    from matchproof.api.sign import sign_study
    from matchproof.api.verify import verify_study
    from matchproof.errors import InputError
    from matchproof.games.draws import draw

# Imported on first use: the command line starts faster, and a browser has none of what they need.
_HOMES = {
    "InputError": "errors",
    "Result": "api.result",
    "compare_players": "api.compare",
    "draw": "games.draws",
    "export_models": "api.export",
    "report_study": "api.report",
    "run_study": "api.run",
    "sign_study": "api.sign",
    "verify_study": "api.verify",
}

__all__ = [
    "InputError",
    "Result",
    "compare_players",
    "draw",
    "export_models",
    "report_study",
    "run_study",
    "sign_study",
    "verify_study",
]


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
