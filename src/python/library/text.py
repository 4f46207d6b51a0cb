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
    """IPython's `display`."""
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


def _formatted(template: str, args: tuple[Any, ...], kwargs: Any, numbers: list[bool]) -> str:
    """`numbers` says, for each positional field so far, whether its number was left out."""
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
        is_counted = name[:1] in ".["
        if is_counted or name[:1].isdigit():
            numbers.append(is_counted)
            if is_counted != numbers[0]:
                raise ValueError(
                    "cannot switch between automatic field numbering and manual field specification"
                )
        value = _field(f"{len(numbers) - 1}{name}" if is_counted else name, args, kwargs)
        if conversion:
            if conversion not in _CONVERSIONS:
                raise ValueError(f"Unknown conversion specifier {conversion}")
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
    if values and not isinstance(given, (dict, list)):
        raise TypeError("not all arguments converted during string formatting")
    return "".join(parts)


def _converted(value: Any, options: str, kind: str) -> str:
    sizes = options.lstrip("-+ #0")
    flags = options.removesuffix(sizes)
    width, point, precision = sizes.partition(".")
    precision = point and f".{precision or 0}"
    if kind == "c":
        value, kind = value if isinstance(value, str) else chr(value), "s"
    if kind in _CONVERSIONS:
        return format(
            _CONVERSIONS[kind](value), f"{'<' if '-' in flags else '>'}{width}{precision}"
        )
    if kind == "" or kind not in "diuoxXeEfFgG":
        raise ValueError(f"unsupported format character '{kind}'")
    is_whole = kind in "diuoxX"
    if kind in "oxX":
        value = machine.index(value)
    elif not is_whole:
        value = machine.real(value)
    elif isinstance(value, (str, list, tuple)) or value is None:
        raise TypeError(f"%{kind} format: a real number is required, not {type(value).__name__}")
    if is_whole and precision:
        machine.refuse(f"Tilescope has no model of a precision in %{kind}")
    sign = "+" if "+" in flags else " " * (" " in flags)
    spec = (
        f"<{sign}{'#' * ('#' in flags)}"
        if "-" in flags
        else f"{sign}{'#' * ('#' in flags)}{'0' * ('0' in flags)}"
    )
    return format(
        int(value) if is_whole else value,
        f"{spec}{width}{precision}{'d' if kind in 'iu' else kind}",
    )


def _has_room(text: str, start: int | None, end: int | None) -> bool:
    """Whether even an empty string lies between these bounds."""
    if not start:
        return True
    first, last, _ = slice(start, end).indices(len(text))
    return start <= len(text) and first <= last


def _found(place: int) -> int:
    if place < 0:
        raise ValueError("substring not found")
    return place


def _affixes(name: str, given: Any) -> Any:
    if not isinstance(given, (str, tuple)):
        raise TypeError(
            f"{name} first arg must be str or a tuple of str, not {type(given).__name__}"
        )
    return given if isinstance(given, tuple) else (given,)


def _filling(fillchar: str, count: int) -> str:
    if len(fillchar) != 1:
        raise TypeError("The fill character must be exactly one character long")
    return fillchar * count


@_extends(str)
class _Str:
    join = machine.join
    __mod__ = _interpolated

    def format(self: Any, /, *args: Any, **kwargs: Any) -> str:
        return _formatted(self, args, kwargs, [])

    def format_map(self: Any, mapping: Any, /) -> str:
        return _formatted(self, (), mapping, [])

    def __str__(self) -> str:
        return machine.unwrap(self)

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
        if not _has_room(self, start, end):
            return -1
        within = self[start:end]
        return (
            slice(start, end).indices(len(self))[0] + len(sub and within.partition(sub)[0])
            if sub in within
            else -1
        )

    def rfind(self: Any, sub: str, start: int | None = None, end: int | None = None, /) -> int:
        after = self[start:end][::-1].find(sub[::-1])
        return (
            -1
            if after < 0 or not _has_room(self, start, end)
            else slice(start, end).indices(len(self))[1] - after - len(sub)
        )

    def index(self: Any, sub: str, start: int | None = None, end: int | None = None, /) -> int:
        return _found(self.find(sub, start, end))

    def rindex(self: Any, sub: str, start: int | None = None, end: int | None = None, /) -> int:
        return _found(self.rfind(sub, start, end))

    def count(self: Any, sub: str, start: int | None = None, end: int | None = None, /) -> int:
        within = self[start:end]
        return (
            len(within.split(sub)) - 1 if sub != "" else len(within) + _has_room(self, start, end)
        )

    def startswith(
        self: Any, prefix: Any, start: int | None = None, end: int | None = None, /
    ) -> bool:
        within = self[start:end]
        for own in _affixes("startswith", prefix):
            if within[: len(own)] == own:
                return _has_room(self, start, end)
        return False

    def endswith(
        self: Any, suffix: Any, start: int | None = None, end: int | None = None, /
    ) -> bool:
        within = self[start:end]
        for own in _affixes("endswith", suffix):
            if own == "" or within[-len(own) :] == own:
                return _has_room(self, start, end)
        return False

    def removeprefix(self: Any, prefix: str, /) -> str:
        return self[len(prefix) :] if self.startswith(prefix) else self

    def removesuffix(self: Any, suffix: str, /) -> str:
        return self[: len(self) - len(suffix)] if self.endswith(suffix) else self

    def ljust(self: Any, width: int, fillchar: str = " ", /) -> str:
        return self + _filling(fillchar, width - len(self))

    def rjust(self: Any, width: int, fillchar: str = " ", /) -> str:
        return _filling(fillchar, width - len(self)) + self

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

    def istitle(self: Any) -> bool:
        return self == self.title() != self.lower()

    def casefold(self: Any) -> str:
        return "".join([letter.upper().lower() for letter in self])

    def expandtabs(self: Any, tabsize: int = 8) -> str:
        parts, column = [], 0
        for letter in self:
            parts.append(
                letter
                if letter != "\t"
                else " " * (tabsize - column % tabsize)
                if tabsize > 0
                else ""
            )
            column = 0 if letter in "\r\n" else column + len(parts[-1])
        return "".join(parts)

    @staticmethod
    def maketrans(old: Any, new: str | None = None, dropped: str = "", /) -> dict[int, Any]:
        if new is None:
            return {ord(key) if isinstance(key, str) else key: old[key] for key in old}
        if len(old) != len(new):
            raise ValueError("the first two maketrans arguments must have equal length")
        return dict(zip(map(ord, old), map(ord, new), strict=False)) | dict.fromkeys(
            map(ord, dropped)
        )

    def translate(self: Any, table: Any, /) -> str:
        parts = [table.get(ord(letter), letter) for letter in self]
        return "".join([chr(part) if isinstance(part, int) else part or "" for part in parts])

    def isprintable(self: Any) -> bool:
        return all(letter == "\\" or len(repr(letter)) == 3 for letter in self)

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
        if name in ("encode", "__add__", "__mul__", "__eq__", "__lt__", "__hash__", "__format__"):
            machine.refuse(f"Tilescope has no model of str.{name}")
        raise AttributeError(f"'{type(self).__name__}' object has no attribute '{name}'")
