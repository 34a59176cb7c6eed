"""Writes the package's JSON Schemas from its TypedDicts: `python generators/schemas.py`.

With --check it writes nothing, and fails if a schema is out of date.
"""

import json
import sys
import typing
from pathlib import Path
from typing import Any

import typing_extensions
from pydantic import ConfigDict, TypeAdapter
from pydantic.json_schema import GenerateJsonSchema

FOLDER = Path(__file__).parent / "matchproof" / "store" / "schemas"


class Generator(GenerateJsonSchema):
    def field_title_should_be_set(self, schema: Any) -> bool:
        return False


def stored_types() -> dict[str, Any]:
    # On Python 3.11 pydantic reads only this TypedDict, which the browser does not have.
    vars(typing)["TypedDict"] = typing_extensions.TypedDict
    from matchproof.store.experiment import Experiment
    from matchproof.store.formats import SCHEMAS
    from matchproof.store.ledger import Entry
    from matchproof.studies import kinds
    from matchproof.studies.kind import load_kind, module_names
    from matchproof.studies.settings import PlayerSettings

    types = {**SCHEMAS, "player": PlayerSettings, "ledger": Entry, "experiment": Experiment}
    for name in module_names(kinds):
        kind = load_kind(name)
        own = {"settings": kind.settings, "design": kind.design, "analysis": kind.analysis}
        types |= {f"{name}.{part}": shape for part, shape in {**own, **kind.schemas}.items()}
    for name, module in list(sys.modules.items()):
        for member in vars(module).values() if name.startswith("matchproof") else ():
            if typing_extensions.is_typeddict(member):
                member.__pydantic_config__ = ConfigDict(
                    extra="forbid", use_attribute_docstrings=True
                )
    return types


def render(shape: Any) -> str:
    schema = TypeAdapter(shape).json_schema(schema_generator=Generator)
    return json.dumps({"$schema": Generator.schema_dialect, **schema}, indent=1) + "\n"


def main() -> None:
    wanted = {FOLDER / f"{name}.json": render(shape) for name, shape in stored_types().items()}
    found = {path: path.read_text() for path in FOLDER.glob("*.json")}
    stale = sorted(path for path in {*wanted, *found} if wanted.get(path) != found.get(path))
    if stale and "--check" in sys.argv:
        sys.exit(f"Out of date: {', '.join(path.name for path in stale)}. Run `make schemas`.")
    for path in stale:
        if path in wanted:
            path.write_text(wanted[path])
        else:
            path.unlink()


if __name__ == "__main__":
    main()
