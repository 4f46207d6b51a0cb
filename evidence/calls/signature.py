"""Prints a real call's signature, with no annotations, or nothing if it has none that can be read."""

import inspect
import pkgutil
import re


def show(path: str, is_member: bool) -> None:
    try:
        call = pkgutil.resolve_name(path)
    except AttributeError:
        return
    try:
        parameters = list(inspect.signature(call).parameters.values())[is_member:]
    except (TypeError, ValueError):
        parameters = None
    if parameters is not None and not any(own.name in ("args", "kwds") for own in parameters[:1]):
        plain = [own.replace(annotation=own.empty) for own in parameters]
        print(inspect.Signature(plain))
        return
    # A native function states it in its first line.
    stated = re.match(r"\s*[\w.]+(\([^:\[\n]*?\))( ->|\n)", call.__doc__ or "")
    if stated:
        print(stated[1].replace("\\", ""))
