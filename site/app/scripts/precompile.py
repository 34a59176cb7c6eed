"""Runs in Pyodide as the package is built, so that a visitor's browser compiles no library."""

import importlib.util
import marshal
import zipfile

# A header of zeros marks bytecode that has no source beside it.
HEADER = importlib.util.MAGIC_NUMBER + bytes(12)
UNUSED_FOLDERS = {"tests", "f2py", "include", "_examples", "_pyinstaller"}
UNUSED_ENDINGS = (".pyi", ".a", ".pxd", "RECORD")


def precompile(source: str, target: str, optimize: int) -> None:
    with zipfile.ZipFile(source) as old, zipfile.ZipFile(target, "w") as new:
        for name in old.namelist():
            if name.endswith(UNUSED_ENDINGS) or UNUSED_FOLDERS & {*name.split("/")}:
                continue
            data = old.read(name)
            if name.endswith(".py"):
                code = compile(data, name, "exec", dont_inherit=True, optimize=optimize)
                name, data = f"{name}c", HEADER + marshal.dumps(code)
            new.writestr(zipfile.ZipInfo(name), data, zipfile.ZIP_DEFLATED)
