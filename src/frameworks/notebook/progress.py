"""tqdm, which passes its items on. Its bar goes to standard error, and so is not printed."""

from collections.abc import Iterator
from typing import Any


class tqdm:
    def __init__(self, iterable: Any = None, *args: Any, **options: Any) -> None:
        self.iterable = iterable

    def __iter__(self) -> Iterator[Any]:
        return iter(self.iterable)

    def __len__(self) -> int:
        return len(self.iterable)

    def __enter__(self) -> Any:
        return self

    def close(self, *args: Any, **options: Any) -> None:
        pass

    __exit__ = update = refresh = set_description = set_postfix = set_postfix_str = close

    @staticmethod
    def write(text: str) -> None:
        print(text)


def trange(*bounds: int, **options: Any) -> tqdm:
    return tqdm(range(*bounds))
