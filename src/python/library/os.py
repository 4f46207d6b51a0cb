"""A program starts with no environment variables, and reaches no files."""

from typing import Any

# Each is called before a variable is set, for a library that would have read the old value by now.
_watchers: list[Any] = []


class _Environment(dict[str, str]):
    def __setitem__(self, key: str, value: str) -> None:
        for watcher in _watchers:
            watcher()
        super().__setitem__(key, value)

    def setdefault(self, key: str, value: Any = None) -> Any:
        if key not in self:
            self[key] = value
        return self[key]

    def update(self, *others: Any, **more: Any) -> None:
        for key, value in dict(*others, **more).items():
            self[key] = value


environ = _Environment()


def getenv(key: str, default: Any = None) -> Any:
    return environ.get(key, default)
