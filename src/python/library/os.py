"""A program starts with no environment variables, and reaches no files."""

from typing import Any

environ: dict[str, str] = {}


def getenv(key: str, default: Any = None) -> Any:
    return environ.get(key, default)
