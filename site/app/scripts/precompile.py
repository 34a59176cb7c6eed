"""Runs in Pyodide as the package is built, so that a visitor's browser compiles no library."""

import hashlib
import importlib.util
import marshal
import zipfile

# A header of zeros marks bytecode that has no source beside it.
HEADER = importlib.util.MAGIC_NUMBER + bytes(12)
# Python uses such bytecode only if the source beside it has the hash that follows.
CHECKED_HEADER = importlib.util.MAGIC_NUMBER + bytes([3, 0, 0, 0])
UNUSED_FOLDERS = {"tests", "f2py", "include", "_examples", "_pyinstaller"}
UNUSED_ENDINGS = (".pyi", ".a", ".pxd", "RECORD")
# `from numpy import *` imports this, though no browser can run a Fortran compiler.
EMPTIED = "numpy/f2py/__init__.py"


def precompile(source: str, target: str) -> None:
    """As `python -OO` would, which leaves out docstrings: a seventh of NumPy's download."""
    with zipfile.ZipFile(source) as old, zipfile.ZipFile(target, "w") as new:
        for name in old.namelist():
            is_unused = name.endswith(UNUSED_ENDINGS) or UNUSED_FOLDERS & {*name.split("/")}
            if is_unused and name != EMPTIED:
                continue
            data = b"" if is_unused else old.read(name)
            if name.endswith(".py"):
                code = compile(data, name, "exec", dont_inherit=True, optimize=2)
                name, data = f"{name}c", HEADER + marshal.dumps(code)
            new.writestr(zipfile.ZipInfo(name), data, zipfile.ZIP_DEFLATED)


def add_bytecode(wheel: str, target: str) -> None:
    """Add each module's bytecode as SHA256/PATH: its source's hash, and where Python seeks it."""
    with zipfile.ZipFile(wheel) as old, zipfile.ZipFile(target, "a") as new:
        for name in old.namelist():
            data = old.read(name)
            if name.endswith(".py"):
                code = marshal.dumps(compile(data, name, "exec", dont_inherit=True))
                name = (
                    f"{hashlib.sha256(data).hexdigest()}/{importlib.util.cache_from_source(name)}"
                )
                data = CHECKED_HEADER + importlib.util.source_hash(data) + code
            elif ".dist-info/licenses/" not in name:
                continue
            new.writestr(zipfile.ZipInfo(name), data, zipfile.ZIP_DEFLATED)
