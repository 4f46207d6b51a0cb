"""`nn.Module`."""

import collections
import functools
import math
from collections.abc import Iterator
from typing import Any

from frameworks import graph
from frameworks.shared.arrays import FLOATS, cast, refuse, width
from frameworks.torch import core
from frameworks.torch.core import Tensor
from frameworks.torch.hooks import Hook, with_backward_hooks
from frameworks.torch.parameter import Parameter
from frameworks.torch.rotations import _Complex
from python import machine

# How the names start of what the real class has and this has not. Any other is the code's own slip.
_UNMODELLED = (
    "register_",
    "set_submodule",
    "get_extra_state",
    "to_empty",
    "set_extra_state",
    "_load_",
    "_apply",
    "_register_",
    "_forward_",
    "_backward_",
    "_state_dict_",
    "_save_to_",
    "_named_members",
    "_non_persistent_",
)
_Ordered: Any = collections.OrderedDict
_named_tuple: Any = collections.namedtuple
_Keys: Any = _named_tuple("_IncompatibleKeys", "missing_keys unexpected_keys")


class _Loaded(_Keys):
    def __repr__(self) -> str:
        return repr(_Keys(*self)) if any(self) else "<All keys matched successfully>"


class _Members(_Ordered):
    """`_modules`, `_parameters` and `_buffers`, through which some code sets attributes."""

    _module: Any = None
    _are_buffers = False

    def __setitem__(self, name: str, value: Any) -> None:
        super().__setitem__(name, value)
        if self._module is not None:
            if self._are_buffers:
                self._module._persistent.setdefault(name, True)
            setattr(self._module, name, value)

    def __delitem__(self, name: str) -> None:
        super().__delitem__(name)
        delattr(self._module, name)

    def pop(self, name: str, *default: Any) -> Any:
        if name in self:
            delattr(self._module, name)
        return super().pop(name, *default)


class Module:
    """Its parameters, buffers and children are those of its attributes, in the order in which they were set."""

    def __init__(self) -> None:
        # By their names, whether the buffers belong to its state.
        buffers: dict[str, bool] = {}
        vars(self).update(
            training=True,
            _persistent=buffers,
            _built_at=machine.place(),
            _before=[],
            _after=[],
            _behind=[],
        )

    def __setattr__(self, name: str, value: Any) -> None:
        old = machine.own_attribute(self, name, self)
        if isinstance(value, (Parameter, Module)):
            if machine.own_attribute(self, "_persistent", None) is None:
                raise AttributeError(
                    "a module takes parameters and children only after super().__init__()"
                )
            self._persistent.pop(name, None)
            if old is None:
                delattr(self, name)
        elif value is not None and old is not self and isinstance(old, (Parameter, Module)):
            kind = "Parameter" if isinstance(old, Parameter) else "Module"
            raise TypeError(f"{name} must stay a {kind}, or be None")
        elif isinstance(value, Tensor) and hasattr(value, "_is_persistent"):
            self._persistent[name] = value._is_persistent
        object.__setattr__(self, name, value)

    def __delattr__(self, name: str) -> None:
        object.__delattr__(self, name)
        self._persistent.pop(name, None)

    def __getattr__(self, name: str) -> Any:
        if name.startswith(_UNMODELLED):
            refuse(f"Module.{name} is not known here")
        raise AttributeError(f"'{type(self).__name__}' object has no attribute '{name}'")

    def forward(self, *args: Any, **kwargs: Any) -> Any:
        raise NotImplementedError(f"the module {type(self).__name__} has no forward")

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        for hook in list(self._before) if self._before else ():
            if (changed := hook._call(self, args)) is not None:
                args = changed if isinstance(changed, tuple) else (changed,)
        if self._behind and graph.mode("grad"):
            output = with_backward_hooks(self, list(self._behind), args, kwargs)
        else:
            output = self.forward(*args, **kwargs)
        for hook in list(self._after) if self._after else ():
            if (changed := hook._call(self, args, output)) is not None:
                output = changed
        return output

    def register_forward_pre_hook(self, hook: Any, *, prepend: bool = False) -> Any:
        return Hook(self._before, hook, prepend)

    def register_forward_hook(self, hook: Any, *, prepend: bool = False) -> Any:
        return Hook(self._after, hook, prepend)

    def register_full_backward_hook(self, hook: Any, prepend: bool = False) -> Any:
        return Hook(self._behind, hook, prepend)

    def _summary(self) -> tuple[int, int]:
        """The cells and the bytes of its parameters."""
        sizes = [
            (math.prod(own._shape), width(own._type))
            for _, own in self._parameters_by_path("", True)
        ]
        return sum([cells for cells, _ in sizes]), sum([cells * each for cells, each in sizes])

    def _members(self, named: Any, are_buffers: bool = False) -> Any:
        members = _Members(named)
        members._module, members._are_buffers = self, are_buffers
        return members

    _modules = property(lambda self: self._members(self._own(Module)))
    _parameters = property(lambda self: self._members(self._own(Parameter)))
    _buffers = property(lambda self: self._members(self._own_buffers(), True))

    def get_submodule(self, target: str) -> Any:
        found = self
        for name in target.split(".") if target else ():
            found = getattr(found, name)
        return found

    get_parameter = get_buffer = get_submodule

    def add_module(self, name: str, module: Any) -> None:
        setattr(self, name, module)

    def register_parameter(self, name: str, param: Parameter | None) -> None:
        setattr(self, name, param)

    register_module = add_module

    def register_buffer(self, name: str, tensor: Any, persistent: bool = True) -> None:
        if tensor is not None and not isinstance(tensor, (Tensor, _Complex)):
            raise TypeError(f"a buffer is a tensor or None, not a {type(tensor).__name__}")
        if name not in self._persistent and hasattr(self, name):
            raise KeyError(f"attribute '{name}' already exists")
        self._persistent[name] = persistent
        object.__setattr__(self, name, graph.keep(tensor) if isinstance(tensor, Tensor) else tensor)

    def _own(self, kind: Any) -> list[tuple[str, Any]]:
        named = machine.own_instances(self, kind)
        # A name that a descriptor hides starts with =.
        return [(name.lstrip("="), own) for name, own in named if name not in self._persistent]

    def _own_buffers(self) -> list[tuple[str, Any]]:
        return [
            (name, own)
            for name in self._persistent
            if (own := machine.own_attribute(self, name, None)) is not None
        ]

    def named_children(self) -> Iterator[tuple[str, Any]]:
        return _once(self._own(Module))

    def _descendants(self, prefix: str = "", recurse: bool = True) -> list[tuple[str, Any]]:
        """Each module with its path, which ends in a dot."""
        found = [(prefix and f"{prefix}.", self)]
        for name, child in self._own(Module) if recurse else ():
            found += child._descendants(found[0][0] + name)
        return found

    def named_modules(
        self, memo: None = None, prefix: str = "", remove_duplicate: bool = True
    ) -> Iterator[tuple[str, Any]]:
        return _once(
            [(path[:-1], module) for path, module in self._descendants(prefix)], remove_duplicate
        )

    def _parameters_by_path(
        self, prefix: str, recurse: bool, is_once: bool = True
    ) -> Iterator[tuple[str, Any]]:
        modules = self._descendants(prefix, recurse)
        return _once(
            [
                (path + name, own)
                for path, module in modules
                for name, own in module._own(Parameter)
            ],
            is_once,
        )

    def named_parameters(
        self, prefix: str = "", recurse: bool = True, remove_duplicate: bool = True
    ) -> Iterator[tuple[str, Any]]:
        return self._parameters_by_path(prefix, recurse, remove_duplicate)

    def named_buffers(self, prefix: str = "", recurse: bool = True) -> Iterator[tuple[str, Any]]:
        modules = self._descendants(prefix, recurse)
        return _once(
            [(path + name, own) for path, module in modules for name, own in module._own_buffers()]
        )

    def children(self) -> Iterator[Any]:
        return (child for _, child in self.named_children())

    def modules(self) -> Iterator[Any]:
        return (module for _, module in self.named_modules())

    def parameters(self, recurse: bool = True) -> Iterator[Any]:
        return (parameter for _, parameter in self.named_parameters("", recurse))

    def buffers(self, recurse: bool = True) -> Iterator[Any]:
        return (buffer for _, buffer in self.named_buffers("", recurse))

    def _check_plain_state(self, *methods: str) -> None:
        for name in methods:
            if hasattr(type(self), name):
                refuse(f"Tilescope has no model of a module with its own {name}")

    def _register_load_state_dict_pre_hook(self, hook: Any, with_module: bool = False) -> Any:
        hooks = vars(self).setdefault("_loading", [])
        return Hook(hooks, functools.partial(hook, self) if with_module else hook, False)

    def register_load_state_dict_pre_hook(self, hook: Any) -> Any:
        return self._register_load_state_dict_pre_hook(hook, True)

    def state_dict(self) -> Any:
        state = collections.OrderedDict()
        for path, module in self._descendants():
            module._check_plain_state("_save_to_state_dict", "get_extra_state")
            buffers = [
                (name, own) for name, own in module._own_buffers() if module._persistent[name]
            ]
            state.update(
                {path + name: own.detach() for name, own in module._own(Parameter) + buffers}
            )
        return state

    def load_state_dict(self, state_dict: Any, strict: bool = True) -> Any:
        state, given = Module.state_dict(self), collections.OrderedDict(state_dict)
        for path, module in self._descendants():
            module._check_plain_state("_load_from_state_dict")
            for hook in machine.own_attribute(module, "_loading", ()):
                complaints: Any = [], [], []
                hook._call(given, path, {}, True, *complaints)
                if any(complaints):
                    refuse("Tilescope has no model of a hook that reports keys or errors")
        state_dict = given
        odd = _Loaded(
            [name for name in state if name not in state_dict],
            [name for name in state_dict if name not in state],
        )
        if strict and any(odd):
            raise RuntimeError(
                f"the keys {odd[0]} are missing, and the keys {odd[1]} are unexpected"
            )
        for name in [name for name in state if name in state_dict]:
            if state[name]._shape != state_dict[name]._shape:
                raise RuntimeError(
                    f"{name} has shape {state[name]._shape}, and cannot take one of {state_dict[name]._shape}"
                )
            state[name].copy_(state_dict[name].detach())
        return odd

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

    def to(
        self, *args: Any, dtype: Any = None, device: Any = None, non_blocking: bool = False
    ) -> Any:
        for given in [own.dtype if isinstance(own, Tensor) else own for own in (*args, dtype)]:
            for x in [*self.parameters(), *self.buffers()] if isinstance(given, core.dtype) else ():
                if isinstance(x, _Complex):
                    refuse("Tilescope has no model of a complex buffer that changes its type")
                if x._type in FLOATS and x._type != given._name:
                    x.data, x._grad = (
                        cast(x.data, given._name),
                        None if x._grad is None else cast(x._grad, given._name),
                    )
        return self

    def type(self, dst_type: Any) -> Any:
        if any(x._type not in FLOATS for x in [*self.parameters(), *self.buffers()]):
            refuse("Module.type would also convert this module's integers; use .to()")
        return self.to(core.DTYPES[dst_type._name])

    def cpu(self) -> Any:
        return self

    share_memory = cpu

    def cuda(self, device: Any = None) -> Any:
        return self

    def bfloat16(self) -> Any:
        return self.to(core.DTYPES["bfloat16"])

    def float(self) -> Any:
        return self.to(core.DTYPES["float32"])

    def double(self) -> Any:
        return self.to(core.DTYPES["float64"])

    def half(self) -> Any:
        return self.to(core.DTYPES["float16"])

    def _get_name(self) -> str:
        return type(self).__name__

    def extra_repr(self) -> str:
        return ""

    def _child_lines(self) -> list[str]:
        return [f"({name}): {child!r}" for name, child in self._own(Module)]

    def __repr__(self) -> str:
        own, children = self.extra_repr(), self._child_lines()
        lines = "\n".join([own] * (own != "") + children)
        inside = "\n  " + lines.replace("\n", "\n  ") + "\n" if children or "\n" in own else own
        return f"{self._get_name()}({inside})"


def _once(named: list[tuple[str, Any]], is_wanted: bool = True) -> Iterator[tuple[str, Any]]:
    """Lists a shared member only once, under its first name."""
    if not is_wanted:
        return iter(named)
    first: dict[int, tuple[str, Any]] = {}
    for name, value in named:
        first.setdefault(id(value), (name, value))
    return iter(list(first.values()))
