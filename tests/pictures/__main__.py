"""Redraws the manual's pictures: `make pictures`, or `python -m tests.pictures NAME...` for some.

Every module of this folder is imported, and each function marked with `@picture` draws one.
"""

import importlib
import pkgutil
import sys
import tempfile
from pathlib import Path

from tests.pictures.studio import PICTURES, open_studio


def main(names):
    for module in pkgutil.iter_modules([str(Path(__file__).parent)]):
        if module.name != "__main__":
            importlib.import_module(f"tests.pictures.{module.name}")
    if unknown := set(names) - set(PICTURES):
        sys.exit(f"No picture is named {', '.join(unknown)}. There are: {', '.join(PICTURES)}.")
    with tempfile.TemporaryDirectory() as folder, open_studio(Path(folder)) as studio:
        for name in names or PICTURES:
            print(name, flush=True)
            studio.begin(name)
            PICTURES[name](studio)


if __name__ == "__main__":
    main(sys.argv[1:])
