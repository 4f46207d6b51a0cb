"""A program here has no command line, so its options take their defaults."""

import types
from typing import Any

from python import machine

_USUAL = {"store": None, "store_true": False, "store_false": True, "append": None, "count": None}


class Namespace(types.SimpleNamespace):
    def __contains__(self, name: str) -> bool:
        return name in vars(self)

    def __repr__(self) -> str:
        return f"Namespace({', '.join([f'{name}={own!r}' for name, own in vars(self).items()])})"


class ArgumentParser:
    def __init__(
        self,
        prog: Any = None,
        usage: Any = None,
        description: Any = None,
        epilog: Any = None,
        *,
        formatter_class: Any = None,
        add_help: bool = True,
        allow_abbrev: bool = True,
    ) -> None:
        # Each option's name, default and type.
        self._options: list[tuple[str, Any, Any]] = []
        self._defaults: dict[str, Any] = {}
        self._required: list[str] = []

    def add_argument(
        self,
        *names: str,
        action: Any = "store",
        nargs: Any = None,
        const: Any = None,
        default: Any = ...,
        type: Any = None,
        choices: Any = None,
        required: bool = False,
        help: Any = None,
        metavar: Any = None,
        dest: str | None = None,
    ) -> None:
        is_positional = not names[0].startswith("-")
        if action not in _USUAL or (is_positional and nargs not in (None, "?")):
            machine.refuse("Tilescope has no model of this kind of argument")
        if dest is None:
            first = ([name for name in names if name.startswith("--")] or names)[0]
            dest = first if is_positional else first.lstrip("-").replace("-", "_")
        if required or (is_positional and nargs is None):
            self._required.append(names[0])
        if default is ...:
            default = self._defaults.get(dest, _USUAL[action])
        self._options.append((dest, default, type))

    def add_argument_group(self, title: Any = None, description: Any = None) -> Any:
        return self

    def set_defaults(self, **kwargs: Any) -> None:
        self._defaults.update(kwargs)
        self._options = [(name, kwargs.get(name, old), read) for name, old, read in self._options]

    def parse_args(self, args: Any = None) -> Any:
        if args:
            machine.refuse("Tilescope reads no command line; change the options' defaults instead")
        if self._required:
            machine.refuse(f"there is no command line here, so {self._required[0]} needs a default")
        values: dict[str, Any] = {}
        for name, default, read in self._options:
            values.setdefault(name, read(default) if read and isinstance(default, str) else default)
        rest = {name: value for name, value in self._defaults.items() if name not in values}
        return Namespace(**values, **rest)

    def parse_known_args(self, args: Any = None) -> Any:
        return self.parse_args(args), []

    def __getattr__(self, name: str) -> Any:
        machine.refuse(f"ArgumentParser.{name} is not known here")
