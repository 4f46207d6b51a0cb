"""The files that make up a model."""

import mmap
import re
from pathlib import Path, PurePath

MAX_FILE_BYTES = 512 << 20
# The page takes files of these names for a model's inputs, and for what to compare it with.
INPUTS = "inputs.npz"
ACTIVATIONS = "activations.npz"

# A tensor's `external_data` entry for "location" as protobuf writes it, up to the path's length.
# This finds it at any depth of the graph, with no need for the onnx package.
LOCATION = re.compile(rb"\x6a[\x80-\xff]?[\x01-\x7f]\x0a\x08location\x12([\x80-\xff]?[\x01-\x7f])")


def checked(path: Path) -> Path:
    if not path.is_file():
        raise FileNotFoundError(f"{path} is not a file")
    check_size(path.stat().st_size, str(path))
    return path


def check_size(size: int, name: str) -> None:
    if size > MAX_FILE_BYTES:
        raise ValueError(f"{name} has {size >> 20} MiB, past the limit of 512 MiB")


def with_weights(path: Path) -> dict[str, Path]:
    """A file and, for a model, the files of weights that it names, by those names.

    The page asks for any that is not there. As in ONNX, none may lie outside the model's folder.
    """
    found = {path.name: checked(path)}
    for location in _locations(path) if path.suffix.lower() == ".onnx" else []:
        is_inside = not PurePath(location).anchor and ".." not in PurePath(location).parts
        if is_inside and (path.parent / location).is_file():
            found[location] = checked(path.parent / location)
    return found


def _locations(model: Path) -> list[str]:
    if model.stat().st_size == 0:
        return []
    with model.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
        spans = [(match.end(), _varint(match[1])) for match in LOCATION.finditer(data)]
        return [data[start : start + length].decode(errors="replace") for start, length in spans]


def _varint(digits: bytes) -> int:
    return sum((digit & 0x7F) << (7 * i) for i, digit in enumerate(digits))
