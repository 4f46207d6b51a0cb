"""`torch.nn.utils.rnn`."""

from typing import Any

import torch


def pad_sequence(
    sequences: Any,
    batch_first: bool = False,
    padding_value: float = 0.0,
    padding_side: str = "right",
) -> Any:
    if padding_side not in ("left", "right"):
        raise RuntimeError("padding_side is left or right")
    given = list(sequences)
    longest, rows = max(map(len, given)), []
    for x in given:
        parts = [x, x.new_full((longest - len(x), *x.shape[1:]), padding_value)]
        rows.append(torch.cat(parts if padding_side == "right" else parts[::-1]).to(given[0].dtype))
    return torch.stack(rows, 0 if batch_first else 1)
