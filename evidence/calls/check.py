"""Prints all that can be seen of one call. Tilescope and the real library both run this."""

from collections.abc import Callable
from typing import Any


def described(adapter: Any, value: Any) -> str:
    if adapter.is_tensor(value):
        return adapter.described(value)
    if isinstance(value, (list, tuple)):
        items = ", ".join([described(adapter, item) for item in value])
        return f"[{items}]" if isinstance(value, list) else f"({items})"
    return repr(value)


def tensors_in(adapter: Any, value: Any) -> list[Any]:
    if isinstance(value, (list, tuple)):
        return [x for item in value for x in tensors_in(adapter, item)]
    return [value] if adapter.is_tensor(value) else []


def weights_for(adapter: Any, y: Any) -> Any:
    """An upstream gradient whose cells tell neighbours apart."""
    size = 1
    for length in y.shape:
        size *= length
    cells = [(1.0, -0.5, 2.0, 0.25, 1.5)[i % 5] for i in range(size)]
    return adapter.tensor(cells, tuple(y.shape), adapter.dtype(y))


def check(adapter: Any, call: Any, make_inputs: Callable[[], Any], prints: bool = False) -> None:
    def floats_in(value: Any) -> list[Any]:
        return [x for x in tensors_in(adapter, value) if "float" in adapter.dtype(x)]

    def show_changes(label: str) -> None:
        for place, x in enumerate(inputs):
            now = described(adapter, x)
            if now != seen[place]:
                print(f"{label}: input {place} is {now}")
                seen[place] = now

    inputs = make_inputs()
    seen = [described(adapter, x) for x in inputs]
    stage = "result"
    try:
        y = call(*inputs)
        print("result:", described(adapter, y))
        show_changes("after the call")
        if prints and adapter.is_tensor(y):
            print("text:", repr(f"{y!s} {y!r}"))
        stage = "gradient"
        if adapter.gradients and floats_in(y) and floats_in(inputs):
            gradients = adapter.gradients(
                lambda *given: floats_in(call(*given)),
                make_inputs(),
                [weights_for(adapter, part) for part in floats_in(y)],
            )
            print("gradient:", described(adapter, list(gradients)))
        stage = "after a write"
        if adapter.overwrite and inputs:
            for part in tensors_in(adapter, y):
                adapter.overwrite(part)
            show_changes(stage)
    except (NameError, ImportError):
        raise
    except Exception as error:  # noqa: BLE001 (any error is the answer)
        print(f"{stage}: raises {type(error).__name__} {str(error)[:100]!r}")
