"""Lists what MuJoCo's WebAssembly build offers, for the stand-in that presents it to Python.

    python mujoco_layout.py WHEEL DECLARATIONS > mujoco.json

The build's declarations say which fields and functions it has. Their shapes, types and parameter
names come from the Python wheel of the same release.
"""

import importlib
import json
import re
import sys
import zipfile
from pathlib import Path
from typing import Any

DTYPES = {
    "mjtNum": "float64",
    "double": "float64",
    "float": "float32",
    "int": "int32",
    "mjtSize": "int64",
    "mjtByte": "uint8",
    "mjtBool": "bool",
    "char": "int8",
}
STRUCTS = ("mjModel", "mjData", "mjOption", "mjVisual", "mjStatistic", "mjContact", "mjWarningStat")
# These print, write files, or start threads.
LEFT_OUT = re.compile(r"print|save|Log|threadpool|Callbacks|mju_(info|error|warning$|message)")


def parts(kind: Any) -> tuple[Any, list[int] | None]:
    """A C type as the type of its elements, and its extents if it is an array or a pointer."""
    if inner := getattr(kind, "inner_type", None):
        return inner, list(getattr(kind, "extents", ()))
    return kind, None


def add_struct(structs: dict[str, Any], name: str, fields: Any, declarations: str) -> None:
    block = re.search(rf"^export interface M{name[1:]} .*?^}}", declarations, re.M | re.S)
    offered = re.findall(r"(\w+):", block[0] if block else "")
    own = structs[name] = {}
    for field in (one for one in fields if one.name in offered):
        element, extents = parts(field.type)
        shape = field.array_extent or extents
        if hasattr(element, "fields"):
            inner = name + field.name.title()
            add_struct(structs, inner, element.fields, declarations)
            own[field.name] = [inner, shape]
        elif (kind := getattr(element, "name", "")) in DTYPES or kind in STRUCTS:
            own[field.name] = [DTYPES.get(kind, kind), shape]


def signature(function: Any, declarations: str) -> dict[str, Any] | None:
    """None unless it takes only models, data, numbers, text and arrays, and all of them in both
    languages."""
    declared = re.search(rf"^  {function.name}\((.*)\): ", declarations, re.M)
    if not declared or len(re.findall(r"_\d+:", declared[1])) != len(function.parameters):
        return None
    parameters = []
    for one in function.parameters:
        element, extents = parts(one.type)
        kind = getattr(element, "name", "")
        if kind not in (*DTYPES, "mjModel", "mjData"):
            return None
        written = extents is not None and not element.is_const
        is_value = extents is None or kind == "char"
        dtype = "value" if is_value else DTYPES.get(kind, kind)
        parameters.append([one.name, dtype, written, one.nullable])
    result = getattr(function.return_type, "name", "")
    if result not in (*DTYPES, "void"):
        return None
    return {"parameters": parameters, "result": DTYPES.get(result)}


def layout(wheel: str, declarations: str) -> dict[str, Any]:
    sys.path.insert(0, f"{wheel}/mujoco")
    enums, functions, all_structs = (
        getattr(importlib.import_module(f"introspect.{name}"), name.upper())
        for name in ("enums", "functions", "structs")
    )
    structs: dict[str, Any] = {}
    for name in STRUCTS:
        add_struct(structs, name, all_structs[name].fields, declarations)
    with zipfile.ZipFile(wheel) as files:
        headers = "".join(files.read(n).decode() for n in files.namelist() if n.endswith(".h"))
    numbers = re.findall(r"#define (mj[A-Z_]+) +(\d[-+.\dEe]*)\s", headers)
    constants = {name: int(text) if text.isdigit() else float(text) for name, text in numbers}
    # Some arrays are as wide as an enum is long.
    constants |= {k: v for one in enums.values() for k, v in one.values.items() if k[:3] == "mjN"}
    return {
        "release": Path(wheel).name.split("-")[1],
        "constants": constants,
        "enums": {name: dict(enum.values) for name, enum in enums.items()},
        "structs": structs,
        "functions": {
            name: found
            for name, function in functions.items()
            if re.match("mj[ud]?_", name) and not LEFT_OUT.search(name)
            if (found := signature(function, declarations))
        },
    }


if __name__ == "__main__":
    print(json.dumps(layout(sys.argv[1], Path(sys.argv[2]).read_text()), separators=(",", ":")))
