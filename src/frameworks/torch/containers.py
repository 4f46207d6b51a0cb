"""The modules that only hold other modules, or parameters."""

import collections
from collections.abc import Iterable, Iterator
from typing import Any

from frameworks.shared.arrays import refuse
from frameworks.torch.core import Tensor
from frameworks.torch.module import Module
from frameworks.torch.parameter import Parameter


class _Holder(Module):
    _kind: type = Module

    def _keep(self, name: Any, item: Any) -> None:
        if self._kind is Parameter and isinstance(item, Tensor) and not isinstance(item, Parameter):
            item = Parameter(item)
        if item is None:
            refuse(f"a {type(self).__name__} here cannot hold None")
        if not isinstance(item, self._kind):
            raise TypeError(f"a {type(item).__name__} is not a {self._kind.__name__}")
        setattr(self, str(name), item)

    def __len__(self) -> int:
        return len(self._own(self._kind))


class _List(_Holder):
    def __iter__(self) -> Iterator[Any]:
        return iter([item for _, item in self._own(self._kind)])

    def __getitem__(self, index: Any) -> Any:
        found = list(self)[index]
        return type(self)(found) if isinstance(index, slice) else found  # type: ignore[call-arg]

    def __setitem__(self, index: int, item: Any) -> None:
        self._keep(self._own(self._kind)[index][0], item)

    def _renumber(self, items: list[Any]) -> Any:
        for name, _ in self._own(self._kind):
            delattr(self, name)
        return self.extend(items)

    def __delitem__(self, index: Any) -> None:
        self.pop(index)

    def pop(self, key: Any) -> Any:
        items, found = list(self), self[key]
        del items[key]
        self._renumber(items)
        return found

    def insert(self, index: int, module: Any) -> Any:
        return self._renumber([*list(self)[:index], module, *list(self)[index:]])

    def append(self, module: Any) -> Any:
        return self.extend([module])

    def extend(self, modules: Iterable[Any]) -> Any:
        for i, item in enumerate(list(modules), len(self)):
            self._keep(i, item)
        return self

    __iadd__ = extend


class ModuleList(_List):
    def __init__(self, modules: Iterable[Any] | None = None) -> None:
        super().__init__()
        self.extend(modules or ())

    def __add__(self, other: Iterable[Any]) -> Any:
        return ModuleList([*self, *other])

    def _child_lines(self) -> list[str]:
        """Neighbours that print alike are counted."""
        texts = [repr(child) for child in self]
        starts = [i for i, text in enumerate(texts) if i == 0 or text != texts[i - 1]]
        runs = zip(starts, [*starts[1:], len(texts)], strict=False)
        return [
            f"({i}): {texts[i]}" if end == i + 1 else f"({i}-{end - 1}): {end - i} x {texts[i]}"
            for i, end in runs
        ]


class Sequential(_List):
    def __init__(self, *modules: Any) -> None:
        super().__init__()
        is_named = len(modules) == 1 and isinstance(modules[0], collections.OrderedDict)
        for name, module in modules[0].items() if is_named else enumerate(modules):
            self._keep(name, module)

    def __getitem__(self, index: Any) -> Any:
        found = self._own(Module)[index]
        return type(self)(collections.OrderedDict(found)) if isinstance(index, slice) else found[1]

    def __add__(self, other: Any) -> Any:
        return Sequential(*self, *other)

    def forward(self, input: Any) -> Any:
        for _, module in self._own(Module):
            input = module(input)
        return input


class ParameterList(_List):
    _kind = Parameter

    def __init__(self, values: Iterable[Any] | None = None) -> None:
        super().__init__()
        self.extend(values or ())

    def extra_repr(self) -> str:
        return "\n".join(
            [
                f"  ({name}): Parameter containing: [{own.dtype} of size {_size(own)}]"
                for name, own in self._own(Parameter)
            ]
        )


def _size(parameter: Any) -> str:
    return "x".join(map(str, parameter._shape))


class _Dict(_Holder):
    def __getitem__(self, name: str) -> Any:
        return dict(self._own(self._kind))[name]

    def __setitem__(self, name: str, item: Any) -> None:
        self._keep(name, item)

    def __delitem__(self, name: str) -> None:
        delattr(self, name)

    def pop(self, key: str) -> Any:
        found = self[key]
        del self[key]
        return found

    def clear(self) -> None:
        for name in list(self):
            del self[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self.keys())

    def keys(self) -> Any:
        return dict(self._own(self._kind)).keys()

    def values(self) -> Any:
        return dict(self._own(self._kind)).values()

    def items(self) -> Any:
        return dict(self._own(self._kind)).items()

    def update(self, items: Any) -> None:
        for name, item in dict(items).items():
            self[name] = item


class ModuleDict(_Dict):
    def __init__(self, modules: Any = None) -> None:
        super().__init__()
        self.update(modules or ())


class ParameterDict(_Dict):
    _kind = Parameter

    def __init__(self, parameters: Any = None) -> None:
        super().__init__()
        self.update(parameters or ())

    def update(self, items: Any) -> None:
        """Unlike modules, those in a plain dict are taken in the order of their names."""
        super().update(
            {name: items[name] for name in sorted(items)} if type(items) is dict else items
        )

    def extra_repr(self) -> str:
        return "\n".join(
            [
                f"  ({name}): Parameter containing: [{own.type()} of size {_size(own)}]"
                for name, own in self._own(Parameter)
            ]
        )
