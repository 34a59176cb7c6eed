"""The command line that the training scripts share."""

import argparse
import sys
from collections.abc import Callable, Sequence
from pathlib import Path

from matchproof.errors import InputError


def run_script(train_and_export: Callable[[Path], None], words: Sequence[str]) -> None:
    """Another processor trains other weights, so by default the committed models are left alone."""
    parser = argparse.ArgumentParser(description="Train missing weights, and export the models.")
    parser.add_argument(
        "--out",
        type=Path,
        default=Path("build/models"),
        help="gets a folder for the game (default: %(default)s)",
    )
    try:
        train_and_export(parser.parse_args(words).out)
    except InputError as error:
        sys.exit(
            f"{error}\nThe trained weights are kept. Give another --out, or see "
            '"Replacing the showcase\'s models" in site/docs/manual/how/developing.md.'
        )
