"""Where compiled code is kept."""

import os
from pathlib import Path

import platformdirs


def cache_folder() -> Path:
    return Path(os.environ.get("MATCHPROOF_CACHE") or platformdirs.user_cache_dir("matchproof"))
