"""From a file to its text. A file of another sort is named for what it is, and never opened."""

import re
from pathlib import Path

from matchproof.errors import InputError
from matchproof.store.files import read_file

MAX_IMPORT_BYTES = 256 * 2**20

_AS_CSV = "Write its matches out as CSV, one to a line."
_FROM_SHEET = "Save the sheet as CSV in UTF-8."
_UNPACK = "Unpack it, and import the file inside."
_A_PLAYER = "To have a model play, see `matchproof export`."
_RETURNS = "It holds one player's returns, and import takes matches between two."
_PICKLE = ("a Python pickle", f"Loading one runs its code. {_AS_CSV}")
_ZIP = rb"PK\x03\x04"
# By how the content starts, the most particular first. A zip starts with its members' names.
_SORTS = (
    (_ZIP + rb".{26}results\.npy|" + _ZIP + rb".{26}timesteps\.npy", "a NumPy .npz log", _RETURNS),
    (_ZIP + rb".{26}[^\0]{1,200}\.npy", "a NumPy .npz archive", _AS_CSV),
    (_ZIP + rb".*\0(xl/|docProps/|\[Content_Types)", "an Excel or Office file", _FROM_SHEET),
    (_ZIP + rb".*opendocument\.spreadsheet", "an OpenDocument spreadsheet", _FROM_SHEET),
    (_ZIP + rb".{26}([^\0]{1,200}/data\.pkl|data[{\0])", "a checkpoint", _A_PLAYER),
    (_ZIP + rb"|PK\x05\x06", "a zip archive", _UNPACK),
    (rb"\xd0\xcf\x11\xe0", "an Excel or Office file", _FROM_SHEET),
    (rb"\x93NUMPY", "a NumPy .npy array", _AS_CSV),
    (rb"PAR1\x15", "a Parquet table", _AS_CSV),
    (rb"ARROW1\0|FEA1|\xff{4}", "an Arrow table", _AS_CSV),
    (rb"\x89HDF", "an HDF5 file", _AS_CSV),
    (rb"SQLite format 3\0", "an SQLite database", _AS_CSV),
    (rb"\x80[\x02-\x05]|\([dl]p\d\n", *_PICKLE),
    (rb"\x1f\x8b", "a gzip archive", _UNPACK),
    (rb"BZh\d1AY", "a bzip2 archive", _UNPACK),
    (rb"\xfd7zXZ", "an xz archive", _UNPACK),
    (rb"\x28\xb5\x2f\xfd|\x50\x2a\x4d\x18", "a Zstandard archive", _UNPACK),
    (rb"7z\xbc\xaf|Rar!\x1a|.{257}ustar[\0 ]", "an archive", _UNPACK),
    (rb"%PDF-", "a PDF document", _AS_CSV),
    (rb"\x89PNG|\xff\xd8\xff", "a picture", _AS_CSV),
    (rb".{12,40}brain\.Event:", "a TensorBoard log", _RETURNS),
    (rb'#\{"t_start"', "a Stable-Baselines3 monitor log", _RETURNS),
    (rb"version https://git-lfs", "a Git LFS pointer", "Fetch the file with `git lfs pull`."),
    (rb"(?i)\s*<(!doctype html|html|table)", "a web page", "Download the raw file."),
    (rb"\s*<\?xml", "an XML document", _AS_CSV),
    (rb"\s*\(\s*;\s*[A-Z]{1,2}\[", "an SGF game record", _AS_CSV),
)
# These have no fixed start.
_BINARY_SUFFIXES = {
    ".onnx": ("an ONNX model", _A_PLAYER),
    ".safetensors": ("a checkpoint", _A_PLAYER),
    **dict.fromkeys((".pkl", ".pickle", ".joblib"), _PICKLE),
}


def read_text(path: Path, label: str, encoding: str) -> str:
    """Bytes that do not decode become surrogates, and are a fault only in a value that is read."""
    data = read_file(path, MAX_IMPORT_BYTES)
    start = data[:4096].removeprefix(b"\xef\xbb\xbf")
    sorts = [sort for pattern, *sort in _SORTS if re.match(pattern, start, re.DOTALL)]
    if b"\0" in start and path.suffix.lower() in _BINARY_SUFFIXES:
        sorts.append([*_BINARY_SUFFIXES[path.suffix.lower()]])
    for sort, way_out in sorts:
        raise InputError(f"{label} is {sort}, not CSV, JSON Lines or PGN. {way_out}")
    try:
        text = data.decode(encoding, "surrogateescape").removeprefix("\ufeff")
    except LookupError:
        raise InputError(f'There is no text encoding "{encoding}". Try cp1252 or utf-16.') from None
    except UnicodeError:
        raise wrong_encoding(label, encoding) from None
    if "\0" in text:
        raise wrong_encoding(label, encoding)
    return text


def shows_undecoded_bytes(error: InputError) -> bool:
    return bool(re.search("[\udc80-\udcff]", str(error)))


def wrong_encoding(label: str, encoding: str) -> InputError:
    return InputError(
        f"{label} is not {encoding} text. Save it as UTF-8, or name its encoding, as in "
        "--encoding cp1252 or --encoding utf-16."
    )
