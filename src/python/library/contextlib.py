"""The much-used parts of `contextlib`."""

import functools
from typing import Any

from python import machine


class ContextDecorator:
    def _fresh(self) -> Any:
        return self

    def __call__(self, function: Any) -> Any:
        @functools.wraps(function)
        def within(*args: Any, **kwargs: Any) -> Any:
            with self._fresh():
                return function(*args, **kwargs)

        return within


class nullcontext:
    def __init__(self, enter_result: Any = None) -> None:
        self.enter_result = enter_result

    def __enter__(self) -> Any:
        return self.enter_result

    def __exit__(self, *exception: object) -> None:
        pass


class suppress(nullcontext):
    def __init__(self, *exceptions: type) -> None:
        super().__init__()
        self.exceptions = exceptions

    def __exit__(self, *exception: object) -> Any:
        return isinstance(exception[1], self.exceptions)


class _FromGenerator(ContextDecorator):
    def __init__(self, start: Any) -> None:
        self.start = start

    def _fresh(self) -> Any:
        return _FromGenerator(self.start)

    def __enter__(self) -> Any:
        self.generator = self.start()
        item = next(self.generator, self)
        if item is self:
            raise RuntimeError("generator didn't yield")
        return item

    def __exit__(self, kind: Any, exception: Any, trace: Any) -> bool:
        item = (
            next(self.generator, self)
            if kind is None
            else machine.throw(self.generator, exception, self)
        )
        if item is not self:
            raise RuntimeError("generator didn't stop")
        return kind is not None


def contextmanager(function: Any) -> Any:
    return functools.wraps(function)(
        lambda *args, **kwargs: _FromGenerator(lambda: function(*args, **kwargs))
    )


class closing(nullcontext):
    def __exit__(self, *exception: object) -> None:
        self.enter_result.close()


class ExitStack:
    def __init__(self) -> None:
        self._exits: list[Any] = []

    def __enter__(self) -> Any:
        return self

    def enter_context(self, manager: Any) -> Any:
        result = manager.__enter__()
        self._exits.append(manager.__exit__)
        return result

    def callback(self, function: Any, /, *args: Any, **kwargs: Any) -> Any:
        self._exits.append(lambda *exception: function(*args, **kwargs) and False)
        return function

    def __exit__(self, kind: Any, exception: Any, trace: Any) -> bool:
        pending = exception
        while self._exits:
            try:
                if self._exits.pop()(None if pending is None else type(pending), pending, None):
                    pending = None
            except BaseException as error:  # noqa: BLE001 (the outer managers get it)
                pending = error
        if pending is not None and pending is not exception:
            raise pending
        return pending is None

    def close(self) -> None:
        self.__exit__(None, None, None)
