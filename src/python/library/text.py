"""Printing, and the methods of strings."""

from typing import Any

from python import machine
from python.library.objects import _extends


def print(
    *values: Any,
    sep: str | None = " ",
    end: str | None = "\n",
    file: Any = None,
    flush: bool = False,
) -> None:
    text = (" " if sep is None else sep).join([str(value) for value in values]) + (
        "\n" if end is None else end
    )
    (machine.write if file is None else file.write)(text)


def display(*values: Any) -> None:
    """A notebook's."""
    for value in values:
        print(repr(value))


def repr(value: Any, /) -> str:
    return machine.special(value, "__repr__")(value)


def ascii(value: Any, /) -> str:
    def escaped(code: int) -> str:
        return (
            f"\\x{code:02x}"
            if code < 256
            else f"\\u{code:04x}"
            if code < 65536
            else f"\\U{code:08x}"
        )

    return "".join(letter if letter < "\x80" else escaped(ord(letter)) for letter in repr(value))


def bin(number: int, /) -> str:
    return f"{machine.index(number):#b}"


def oct(number: int, /) -> str:
    return f"{machine.index(number):#o}"


def hex(number: int, /) -> str:
    return f"{machine.index(number):#x}"


def _field(name: str, args: tuple[Any, ...], kwargs: Any) -> Any:
    """What `{0.shape[1]}` and its like stand for."""
    first, *rest = name.replace("[", ".[").split(".")
    if first.isdigit() and int(first) >= len(args):
        raise IndexError(f"Replacement index {first} out of range for positional args tuple")
    value = args[int(first)] if first.isdigit() else kwargs[first]
    for part in rest:
        key = part[1:-1]
        value = (
            value[int(key) if key.isdigit() else key] if part[0] == "[" else getattr(value, part)
        )
    return value


def _formatted(template: str, args: tuple[Any, ...], kwargs: Any, numbers: Any) -> str:
    parts, at = [], 0
    while at < len(template):
        letter = template[at]
        at += 1
        if letter not in "{}" or template[at : at + 1] == letter:
            parts.append(letter)
            at += letter in "{}"
            continue
        start, depth = at, 1
        while depth and at < len(template):
            depth += (template[at] == "{") - (template[at] == "}")
            at += 1
        if depth or letter == "}":
            raise ValueError(f"Single '{letter}' encountered in format string")
        name, _, spec = template[start : at - 1].partition(":")
        name, _, conversion = name.partition("!")
        value = _field(name if name[:1] not in ".[" else f"{next(numbers)}{name}", args, kwargs)
        if conversion:
            value = _CONVERSIONS[conversion](value)
        parts.append(format(value, _formatted(spec, args, kwargs, numbers)))
    return "".join(parts)


_CONVERSIONS: dict[str, Any] = {"s": str, "r": repr, "a": ascii}


def _interpolated(template: str, given: Any) -> str:
    """`template % given`"""
    values = list(given)[::-1] if isinstance(given, tuple) else [given]
    before, sign, rest = template.partition("%")
    parts = [before]
    while sign:
        if rest[:1] == "(":
            key, _, rest = rest[1:].partition(")")
            values = [given[key]]
        length = len(rest) - len(rest.lstrip("-+ #0123456789.*"))
        options, kind = rest[:length], rest[length : length + 1]
        if kind != "%" and len(values) <= options.count("*"):
            raise TypeError("not enough arguments for format string")
        while "*" in options:
            options = options.replace("*", str(values.pop()), 1)
        before, sign, rest = rest[length + 1 :].partition("%")
        parts += ["%" if kind == "%" else _converted(values.pop(), options, kind), before]
    if values and not isinstance(given, dict):
        raise TypeError("not all arguments converted during string formatting")
    return "".join(parts)


def _converted(value: Any, options: str, kind: str) -> str:
    sizes = options.lstrip("-+ #0")
    flags = options.removesuffix(sizes)
    width, point, precision = sizes.partition(".")
    precision = point and f".{precision or 0}"
    if kind in _CONVERSIONS:
        return format(
            _CONVERSIONS[kind](value), f"{'<' if '-' in flags else '>'}{width}{precision}"
        )
    if kind == "" or kind not in "diuoxXeEfFgG":
        raise ValueError(f"unsupported format character '{kind}'")
    if isinstance(value, str):
        raise TypeError(f"%{kind} format: a real number is required, not str")
    is_whole = kind in "diuoxX"
    if is_whole and precision:
        machine.refuse(f"Tilescope has no model of a precision in %{kind}")
    sign = "+" if "+" in flags else " " * (" " in flags)
    spec = (
        f"<{sign}{'#' * ('#' in flags)}"
        if "-" in flags
        else f"{sign}{'#' * ('#' in flags)}{'0' * ('0' in flags)}"
    )
    return format(
        int(value) if is_whole else float(value),
        f"{spec}{width}{precision}{'d' if kind in 'iu' else kind}",
    )


@_extends(str)
class _Str:
    join = machine.join
    __mod__ = _interpolated

    def format(self: Any, /, *args: Any, **kwargs: Any) -> str:
        return _formatted(self, args, kwargs, iter(range(1 << 30)))

    def split(self: Any, sep: str | None = None, maxsplit: int = -1) -> list[str]:
        return machine.split(self, sep, maxsplit)

    def rsplit(self: Any, sep: str | None = None, maxsplit: int = -1) -> list[str]:
        return [part[::-1] for part in machine.split(self[::-1], sep and sep[::-1], maxsplit)][::-1]

    def splitlines(self: Any, keepends: bool = False) -> list[str]:
        if any(end in self for end in "\v\f\x1c\x1d\x1e\x85\u2028\u2029") or (
            keepends and "\r" in self
        ):
            machine.refuse("splitlines is modelled only for the usual ends of lines")
        *lines, last = self.replace("\r\n", "\n").replace("\r", "\n").split("\n")
        return [line + "\n" * keepends for line in lines] + [last] * (last != "")

    def partition(self: Any, sep: str, /) -> tuple[str, str, str]:
        parts = machine.split(self, sep, 1)
        return (parts[0], sep, parts[1]) if len(parts) == 2 else (self, "", "")

    def rpartition(self: Any, sep: str, /) -> tuple[str, str, str]:
        parts = self.rsplit(sep, 1)
        return (parts[0], sep, parts[1]) if len(parts) == 2 else ("", "", self)

    def strip(self: Any, chars: str | None = None, /) -> str:
        return self.lstrip(chars).rstrip(chars)

    def replace(self: Any, old: str, new: str, count: int = -1, /) -> str:
        if old:
            return new.join(machine.split(self, old, count))
        return new.join(
            ["", *self, ""]
            if count < 0 or count > len(self)
            else [*["", *self][:count], self[max(count - 1, 0) :]]
        )

    def find(self: Any, sub: str, start: int | None = None, end: int | None = None, /) -> int:
        within = self[start:end]
        return (
            slice(start, end).indices(len(self))[0] + len(sub and within.partition(sub)[0])
            if sub in within
            else -1
        )

    def rfind(self: Any, sub: str, start: int | None = None, end: int | None = None, /) -> int:
        after = self[start:end][::-1].find(sub[::-1])
        return -1 if after < 0 else slice(start, end).indices(len(self))[1] - after - len(sub)

    def index(self: Any, sub: str, start: int | None = None, end: int | None = None, /) -> int:
        if sub not in self[start:end]:
            raise ValueError("substring not found")
        return self.find(sub, start, end)

    def count(self: Any, sub: str, start: int | None = None, end: int | None = None, /) -> int:
        return len(self[start:end].split(sub)) - 1 if sub else len(self[start:end]) + 1

    def startswith(self: Any, prefix: Any, start: int = 0, /) -> bool:
        if isinstance(prefix, tuple):
            return any(self.startswith(one, start) for one in prefix)
        return self[start:][: len(prefix)] == prefix

    def endswith(self: Any, suffix: Any, /) -> bool:
        if isinstance(suffix, tuple):
            return any(self.endswith(one) for one in suffix)
        return suffix == "" or self[-len(suffix) :] == suffix

    def removeprefix(self: Any, prefix: str, /) -> str:
        return self[len(prefix) :] if self.startswith(prefix) else self

    def removesuffix(self: Any, suffix: str, /) -> str:
        return self[: len(self) - len(suffix)] if self.endswith(suffix) else self

    def ljust(self: Any, width: int, fillchar: str = " ", /) -> str:
        return self + fillchar * (width - len(self))

    def rjust(self: Any, width: int, fillchar: str = " ", /) -> str:
        return fillchar * (width - len(self)) + self

    def center(self: Any, width: int, fillchar: str = " ", /) -> str:
        missing = max(width - len(self), 0)
        return (fillchar * (missing // 2 + (missing & width & 1)) + self).ljust(width, fillchar)

    def zfill(self: Any, width: int, /) -> str:
        sign = self[:1] if self[:1] in "+-" else ""
        return sign + self[len(sign) :].rjust(width - len(sign), "0")

    def capitalize(self: Any) -> str:
        return self[:1].upper() + self[1:].lower()

    def title(self: Any) -> str:
        pairs = zip(" " + self, self, strict=False)
        return "".join(
            own.lower() if before.lower() != before.upper() else own.upper()
            for before, own in pairs
        )

    def swapcase(self: Any) -> str:
        return "".join(letter.lower() if letter.isupper() else letter.upper() for letter in self)

    def isupper(self: Any) -> bool:
        return self == self.upper() != self.lower()

    def islower(self: Any) -> bool:
        return self == self.lower() != self.upper()

    def isascii(self: Any) -> bool:
        return all(letter < "\x80" for letter in self)

    def isdigit(self: Any) -> bool:
        if self.isnumeric() and not self.isascii():
            machine.refuse("isdigit is modelled only for ASCII")
        return self.isnumeric()

    isdecimal = isdigit

    def isidentifier(self: Any) -> bool:
        return self.replace("_", "a").isalnum() and not self[0].isnumeric()

    def __getattr__(self, name: str) -> Any:
        if name in (
            "encode",
            "translate",
            "casefold",
            "expandtabs",
            "format_map",
            "rindex",
            "istitle",
            "isprintable",
        ):
            machine.refuse(f"Tilescope has no model of str.{name}")
        raise AttributeError(f"'str' object has no attribute '{name}'")
