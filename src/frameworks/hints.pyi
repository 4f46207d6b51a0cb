# Annotations that the interpreter does not enforce, for arguments that a call reads leniently or checks itself.

from typing import Any, TypeAlias

# A tensor, or a number or nested lists that a library makes one of.
Data: TypeAlias = Any
# One whole number, or several.
Ints: TypeAlias = Any
# Anything, read as true or false.
Flag: TypeAlias = Any
# An element type, in any of the ways that the library takes.
Type: TypeAlias = Any
