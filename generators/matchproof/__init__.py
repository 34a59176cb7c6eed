"""Rankings of game-playing policies that a sceptic can check in their own browser."""

import os

# onnxruntime reads this once, when it is first imported.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

__version__ = "0.1.0"
