"""`torch.nn.utils.rnn`."""

import collections
from typing import Any

import torch

from frameworks import graph
from frameworks.torch.core import Tensor, named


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
    return named(torch.stack(rows, 0 if batch_first else 1), "CopySlices")


_named_tuple: Any = collections.namedtuple
_Fields: Any = _named_tuple(
    "PackedSequence", "data batch_sizes sorted_indices unsorted_indices", defaults=(None, None)
)


class PackedSequence(_Fields):
    """Its data is the first item of each sequence, longest first; then each second item, and so on."""

    def to(self, *args: Any, **kwargs: Any) -> Any:
        return self._replace(data=self.data.to(*args, **kwargs))


def pack_padded_sequence(
    input: Tensor, lengths: Any, batch_first: bool = False, enforce_sorted: bool = True
) -> Any:
    x, counts = input.transpose(0, 1) if batch_first else input, torch.as_tensor(lengths).long()
    order = places = None
    if not enforce_sorted:
        counts, order = counts.sort(descending=True)
        x, places = x.index_select(1, order), order.argsort()
    listed = graph.cells(counts)
    if counts.shape != x.shape[1:2] or not 0 < min(listed) <= max(listed) <= len(x):
        raise RuntimeError(f"each of {x.shape[1]} sequences needs a length from 1 to {len(x)}")
    if listed != sorted(listed, reverse=True):
        raise RuntimeError("the lengths must fall, unless enforce_sorted is False")
    sizes = [len([count for count in listed if count > time]) for time in range(listed[0])]
    data = torch.cat([x[time, :size] for time, size in enumerate(sizes)])
    return PackedSequence(named(data, "PackPaddedSequence"), torch.tensor(sizes), order, places)


def pack_sequence(sequences: Any, enforce_sorted: bool = True) -> Any:
    lengths = [len(x) for x in sequences]
    return pack_padded_sequence(pad_sequence(sequences), lengths, False, enforce_sorted)


def pad_packed_sequence(
    sequence: Any,
    batch_first: bool = False,
    padding_value: float = 0.0,
    total_length: int | None = None,
) -> Any:
    data, batch_sizes, _, places = sequence
    sizes = graph.cells(batch_sizes)
    if total_length is not None and total_length < len(sizes):
        raise ValueError(f"total_length is less than the longest sequence, of {len(sizes)}")
    rows = data.split(sizes + [0] * ((total_length or 0) - len(sizes)))
    padded = pad_sequence(rows, True, padding_value)
    lengths = torch.tensor([len([size for size in sizes if size > i]) for i in range(sizes[0])])
    padded = padded.transpose(0, 1) if batch_first else padded
    if places is None:
        return padded, lengths
    return padded.index_select(int(not batch_first), places), lengths[places]
