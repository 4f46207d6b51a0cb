"""Writing JSON."""

from typing import Any

from python import machine

_ESCAPES = {
    '"': '\\"',
    "\\": "\\\\",
    "\n": "\\n",
    "\r": "\\r",
    "\t": "\\t",
    "\b": "\\b",
    "\f": "\\f",
}
_WORDS = {
    "None": "null",
    "True": "true",
    "False": "false",
    "nan": "NaN",
    "inf": "Infinity",
    "-inf": "-Infinity",
}


def _escaped(letter: str, is_ascii: bool) -> str:
    code = ord(letter)
    if letter in _ESCAPES or (code >= 32 and (code < 127 or not is_ascii)):
        return _ESCAPES.get(letter, letter)
    units = [code] if code < 0x10000 else [0xD7C0 + (code >> 10), 0xDC00 + (code & 0x3FF)]
    return "".join([f"\\u{unit:04x}" for unit in units])


def _word(value: Any) -> str | None:
    if value is not None and not isinstance(value, (int, float)):
        return None
    text = repr(float(value) if isinstance(value, float) else machine.unwrap(value))
    return _WORDS.get(text, text)


def dumps(
    obj: Any,
    *,
    ensure_ascii: bool = True,
    indent: int | str | None = None,
    separators: tuple[str, str] | None = None,
    default: Any = None,
    sort_keys: bool = False,
) -> str:
    comma, colon = separators or (", " if indent is None else ",", ": ")
    step = " " * indent if isinstance(indent, int) else indent or ""

    def key_text(key: Any) -> str:
        name = key if isinstance(key, str) else _word(key)
        if name is None:
            raise TypeError(f"keys must be str, int, float, bool or None, not {type(key).__name__}")
        return text(name, "")

    def text(value: Any, margin: str) -> str:
        if isinstance(value, str):
            return '"' + "".join([_escaped(letter, ensure_ascii) for letter in value]) + '"'
        inner = margin + step
        if isinstance(value, dict):
            keys = sorted(value) if sort_keys else value
            ends, parts = "{}", [key_text(key) + colon + text(value[key], inner) for key in keys]
        elif isinstance(value, (list, tuple)):
            ends, parts = "[]", [text(item, inner) for item in value]
        elif default is None and _word(value) is None:
            raise TypeError(f"Object of type {type(value).__name__} is not JSON serializable")
        else:
            return _word(value) or text(default(value), margin)
        return ends[0] + inner + (comma + inner).join(parts) + margin + ends[1] if parts else ends

    return text(obj, "" if indent is None else "\n")
