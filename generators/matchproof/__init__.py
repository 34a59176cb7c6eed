"""Rankings of game-playing policies that a sceptic can check in their own browser.

The names in `__all__` are the public interface. Everything else may change.
"""

import importlib
import os
from typing import TYPE_CHECKING, Any

# onnxruntime reads this once, when it is first imported.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

__version__ = "0.3.0"

if TYPE_CHECKING:
    from matchproof.api.build import build_site as build_site
    from matchproof.api.check_game import check_game as check_game
    from matchproof.api.close import close_study as close_study
    from matchproof.api.compare import compare_players as compare_players
    from matchproof.api.compared import ComparisonResult as ComparisonResult
    from matchproof.api.exploit import exploit_player as exploit_player
    from matchproof.api.exploit import reply_environment as reply_environment
    from matchproof.api.export import export_models as export_models
    from matchproof.api.gate import run_gate as run_gate
    from matchproof.api.import_ import import_results as import_results
    from matchproof.api.init import init_project as init_project
    from matchproof.api.promote import promote_candidate as promote_candidate
    from matchproof.api.recap import recap_match as recap_match
    from matchproof.api.report import report_study as report_study
    from matchproof.api.result import Result as Result
    from matchproof.api.run import run_study as run_study
    from matchproof.api.seeds import seed_ledger as seed_ledger
    from matchproof.api.serve import serve_site as serve_site
    from matchproof.api.sign import sign_study as sign_study
    from matchproof.api.try_ import try_entry as try_entry
    from matchproof.api.verify import verify_study as verify_study
    from matchproof.api.video import record_video as record_video
    from matchproof.api.watch import watch_checkpoints as watch_checkpoints
    from matchproof.errors import InputError as InputError
    from matchproof.games.checks import check as check
    from matchproof.games.draws import draw as draw

# Imported on first use: the command line starts faster, and a browser has none of what they need.
_HOMES = {
    "ComparisonResult": "api.compared",
    "InputError": "errors",
    "Result": "api.result",
    "build_site": "api.build",
    "check": "games.checks",
    "check_game": "api.check_game",
    "close_study": "api.close",
    "compare_players": "api.compare",
    "draw": "games.draws",
    "exploit_player": "api.exploit",
    "export_models": "api.export",
    "import_results": "api.import_",
    "init_project": "api.init",
    "promote_candidate": "api.promote",
    "recap_match": "api.recap",
    "record_video": "api.video",
    "reply_environment": "api.exploit",
    "report_study": "api.report",
    "run_gate": "api.gate",
    "run_study": "api.run",
    "seed_ledger": "api.seeds",
    "serve_site": "api.serve",
    "sign_study": "api.sign",
    "try_entry": "api.try_",
    "verify_study": "api.verify",
    "watch_checkpoints": "api.watch",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
