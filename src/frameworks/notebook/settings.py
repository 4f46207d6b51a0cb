"""Matplotlib's own settings, which are passed over."""

from typing import Any

from frameworks.notebook.pyplot import _PassedOver


def __getattr__(name: str) -> Any:
    return _PassedOver(f"matplotlib.{name}")
