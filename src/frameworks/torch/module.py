"""Modules, their parameters and their containers."""

import collections
from collections.abc import Iterable, Iterator
from typing import Any

from frameworks import graph
from frameworks.hints import Flag
from frameworks.shared.arrays import FLOATS, cast, refuse
from frameworks.torch import core, printing
from frameworks.torch.core import Tensor
from python import machine


class Parameter(Tensor):
    __module__ = "torch.nn.parameter"

    def __new__(cls, data: Tensor, requires_grad: Flag = True) -> Any:
        parameter = graph.alias(data, cls, "detached")
        parameter._strides = data._strides
        return graph.keep(parameter).requires_grad_(requires_grad)

    def __repr__(self) -> str:
        return "Parameter containing:\n" + printing.text(self)


# What the real class has and this has not. Any other missing attribute is the code's own slip.
_UNMODELLED = (
    "register_",
    "get_",
    "set_",
    "to_",
    "_modules",
    "_parameters",
    "share_memory",
    "compile",
    "type",
)


class Module:
    """Its parameters, buffers and children are those of its attributes, in the order in which they were set."""

    def __init__(self) -> None:
        self._buffers: dict[str, bool] = {}
        self.training = True

    def __setattr__(self, name: str, value: Any) -> None:
        if isinstance(value, (Parameter, Module)) and "_buffers" not in vars(self):
            raise AttributeError(
                "a module takes parameters and children only after super().__init__()"
            )
        old = machine.own_attribute(self, name, None)
        if (
            value is not None
            and isinstance(old, (Parameter, Module))
            and not isinstance(value, (Parameter, Module))
        ):
            raise TypeError(
                f"{name} must stay a {'Parameter' if isinstance(old, Parameter) else 'Module'}, or be None"
            )
        object.__setattr__(self, name, value)

    def __getattr__(self, name: str) -> Any:
        if name.startswith(_UNMODELLED):
            refuse(f"Module.{name} is not known here")
        raise AttributeError(f"'{type(self).__name__}' object has no attribute '{name}'")

    def forward(self, *args: Any, **kwargs: Any) -> Any:
        raise NotImplementedError(f"the module {type(self).__name__} has no forward")

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        return self.forward(*args, **kwargs)

    def add_module(self, name: str, module: Any) -> None:
        setattr(self, name, module)

    def register_parameter(self, name: str, param: Parameter | None) -> None:
        setattr(self, name, param)

    def register_buffer(self, name: str, tensor: Tensor | None, persistent: bool = True) -> None:
        self._buffers[name] = persistent
        setattr(self, name, None if tensor is None else graph.keep(tensor))

    def _own(self, kind: type) -> list[tuple[str, Any]]:
        return [(name, value) for name, value in vars(self).items() if isinstance(value, kind)]

    def named_children(self) -> Iterator[tuple[str, Any]]:
        return _once(self._own(Module))

    def _descendants(self, path: str = "") -> Iterator[tuple[str, Any]]:
        yield path, self
        for name, child in self._own(Module):
            yield from child._descendants(f"{path}{name}.")

    def named_modules(self) -> Iterator[tuple[str, Any]]:
        return _once([(path[:-1], module) for path, module in self._descendants()])

    def named_parameters(self, prefix: str = "", recurse: bool = True) -> Iterator[tuple[str, Any]]:
        start = prefix and f"{prefix}."
        modules = self._descendants(start) if recurse else [(start, self)]
        return _once(
            [(path + name, own) for path, module in modules for name, own in module._own(Parameter)]
        )

    def named_buffers(self) -> Iterator[tuple[str, Any]]:
        return _once(
            [
                (path + name, own)
                for path, module in self._descendants()
                for name, own in module._own(Tensor)
                if name in module._buffers
            ]
        )

    def children(self) -> Iterator[Any]:
        return (child for _, child in self.named_children())

    def modules(self) -> Iterator[Any]:
        return (module for _, module in self.named_modules())

    def parameters(self, recurse: bool = True) -> Iterator[Any]:
        return (parameter for _, parameter in self.named_parameters("", recurse))

    def buffers(self) -> Iterator[Any]:
        return (buffer for _, buffer in self.named_buffers())

    def state_dict(self) -> Any:
        state = collections.OrderedDict()
        for path, module in self._descendants():
            buffers = [
                (name, own) for name, own in module._own(Tensor) if module._buffers.get(name)
            ]
            state.update(
                {path + name: own.detach() for name, own in module._own(Parameter) + buffers}
            )
        return state

    def load_state_dict(self, state_dict: Any, strict: bool = True) -> None:
        state = self.state_dict()
        if strict and set(state) != set(state_dict):
            raise RuntimeError(
                f"these keys are missing or unexpected: {sorted(set(state) ^ set(state_dict))}"
            )
        for name in state.keys() & state_dict.keys():
            if state[name]._shape != state_dict[name]._shape:
                raise RuntimeError(
                    f"{name} has shape {state[name]._shape}, and cannot take one of {state_dict[name]._shape}"
                )
            state[name].copy_(state_dict[name].detach())

    def apply(self, fn: Any) -> Any:
        for child in self.children():
            child.apply(fn)
        fn(self)
        return self

    def train(self, mode: bool = True) -> Any:
        self.training = mode
        for child in self.children():
            child.train(mode)
        return self

    def eval(self) -> Any:
        return self.train(False)

    def requires_grad_(self, requires_grad: bool = True) -> Any:
        for parameter in self.parameters():
            parameter.requires_grad_(requires_grad)
        return self

    def zero_grad(self, set_to_none: bool = True) -> None:
        for parameter in self.parameters():
            parameter.grad = (
                None if set_to_none or parameter.grad is None else parameter.grad.zero_()
            )

    def to(self, *args: Any, dtype: Any = None, device: Any = None) -> Any:
        for given in (*args, dtype):
            for x in [*self.parameters(), *self.buffers()] if isinstance(given, core.dtype) else ():
                if x._type in FLOATS and x._type != given._name:
                    x.data, x._grad = (
                        cast(x.data, given._name),
                        None if x._grad is None else cast(x._grad, given._name),
                    )
        return self

    def cpu(self) -> Any:
        return self

    cuda = cpu

    def float(self) -> Any:
        return self.to(core.DTYPES["float32"])

    def double(self) -> Any:
        return self.to(core.DTYPES["float64"])

    def half(self) -> Any:
        return self.to(core.DTYPES["float16"])

    def extra_repr(self) -> str:
        return ""

    def _child_lines(self) -> list[str]:
        return [f"({name}): {child!r}" for name, child in self._own(Module)]

    def __repr__(self) -> str:
        own, children = self.extra_repr(), self._child_lines()
        lines = "\n".join([own] * (own != "") + children)
        inside = "\n  " + lines.replace("\n", "\n  ") + "\n" if children or "\n" in own else own
        return f"{type(self).__name__}({inside})"


def _once(named: list[tuple[str, Any]]) -> Iterator[tuple[str, Any]]:
    """What is shared goes by its first name."""
    first: dict[int, tuple[str, Any]] = {}
    for name, value in named:
        first.setdefault(id(value), (name, value))
    return iter(list(first.values()))


class ModuleList(Module):
    def __init__(self, modules: Iterable[Any] | None = None) -> None:
        super().__init__()
        self.extend(modules or ())

    def __iter__(self) -> Iterator[Any]:
        return iter([child for _, child in self._own(Module)])

    def __len__(self) -> int:
        return len(self._own(Module))

    def __getitem__(self, index: Any) -> Any:
        return ModuleList(list(self)[index]) if isinstance(index, slice) else list(self)[index]

    def __setitem__(self, index: int, module: Module) -> None:
        setattr(self, self._own(Module)[index][0], module)

    def append(self, module: Module) -> Any:
        setattr(self, str(len(self)), module)
        return self

    def extend(self, modules: Iterable[Any]) -> Any:
        for module in modules:
            self.append(module)
        return self

    __iadd__ = extend

    def _child_lines(self) -> list[str]:
        """Neighbours that print alike are counted."""
        texts = [repr(child) for child in self]
        starts = [i for i, text in enumerate(texts) if i == 0 or text != texts[i - 1]]
        runs = zip(starts, [*starts[1:], len(texts)], strict=False)
        return [
            f"({i}): {texts[i]}" if end == i + 1 else f"({i}-{end - 1}): {end - i} x {texts[i]}"
            for i, end in runs
        ]


class Sequential(Module):
    __iter__, __len__, __setitem__ = ModuleList.__iter__, ModuleList.__len__, ModuleList.__setitem__
    append, extend = ModuleList.append, ModuleList.extend

    def __init__(self, *modules: Any) -> None:
        super().__init__()
        is_named = len(modules) == 1 and isinstance(modules[0], collections.OrderedDict)
        for name, module in modules[0].items() if is_named else enumerate(modules):
            if not isinstance(module, Module):
                raise TypeError(f"a {type(module).__name__} is not a Module")
            setattr(self, str(name), module)

    def __getitem__(self, index: Any) -> Any:
        found = self._own(Module)[index]
        return Sequential(collections.OrderedDict(found)) if isinstance(index, slice) else found[1]

    def forward(self, input: Any) -> Any:
        for _, module in self._own(Module):
            input = module(input)
        return input


class ModuleDict(Module):
    def __init__(self, modules: Any = None) -> None:
        super().__init__()
        for name, module in dict(modules or ()).items():
            self[name] = module

    def __getitem__(self, name: str) -> Any:
        return dict(self._own(Module))[name]

    def __setitem__(self, name: str, module: Module) -> None:
        setattr(self, name, module)

    def __iter__(self) -> Iterator[str]:
        return iter(self.keys())

    def __len__(self) -> int:
        return len(self.keys())

    def keys(self) -> Any:
        return dict(self._own(Module)).keys()

    def values(self) -> Any:
        return dict(self._own(Module)).values()

    def items(self) -> Any:
        return dict(self._own(Module)).items()
