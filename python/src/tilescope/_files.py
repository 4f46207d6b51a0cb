"""The files that make up a model."""

from pathlib import Path

MAX_FILE_BYTES = 512 << 20


def checked(path: Path) -> Path:
    if not path.is_file():
        raise FileNotFoundError(f"{path} is not a file")
    check_size(path.stat().st_size, str(path))
    return path


def check_size(size: int, name: str) -> None:
    if size > MAX_FILE_BYTES:
        raise ValueError(f"{name} has {size >> 20} MiB, past the limit of 512 MiB")


def with_weights(path: Path) -> list[Path]:
    """A file and, for a model, any file of weights that lies beside it under a usual name."""
    beside = [path.parent / f"{path.name}{ending}" for ending in (".data", "_data")]
    return [checked(path), *(checked(one) for one in beside if one.exists())]
