"""`torch.utils.data`. Batches come in PyTorch's order, and use up its random numbers as it does."""

import itertools
import math
from collections.abc import Iterator
from typing import Any

import torch

from frameworks import graph
from frameworks.hints import Flag
from frameworks.shared import randomness
from frameworks.shared.arrays import Array, is_number, refuse
from frameworks.torch import random
from frameworks.torch.core import Tensor


class Dataset:
    def __class_getitem__(cls, item: Any) -> Any:
        return cls

    def __getitem__(self, index: Any) -> Any:
        raise NotImplementedError(f"the dataset {type(self).__name__} has no __getitem__")


class IterableDataset(Dataset):
    pass


class TensorDataset(Dataset):
    def __init__(self, *tensors: Any) -> None:
        if any(x.size(0) != tensors[0].size(0) for x in tensors):
            raise AssertionError("the tensors of a dataset differ in length")
        self.tensors = tensors

    def __getitem__(self, index: Any) -> Any:
        return tuple([x[index] for x in self.tensors])

    def __len__(self) -> int:
        return len(self.tensors[0])


class Subset(Dataset):
    def __init__(self, dataset: Any, indices: Any) -> None:
        self.dataset, self.indices = dataset, indices

    def __getitem__(self, index: Any) -> Any:
        return self.dataset[
            [self.indices[i] for i in index] if isinstance(index, list) else self.indices[index]
        ]

    def __len__(self) -> int:
        return len(self.indices)


def random_split(dataset: Any, lengths: Any, generator: Any = None) -> list[Any]:
    count, lengths = len(dataset), list(lengths)
    if math.isclose(sum(lengths), 1) and sum(lengths) <= 1:
        lengths = [math.floor(count * share) for share in lengths]
        for i in range(count - sum(lengths)):
            lengths[i % len(lengths)] += 1
    if sum(lengths) != count:
        raise ValueError(f"the lengths add up to {sum(lengths)}, but the dataset has {count} items")
    order = torch.randperm(count, generator=generator).tolist()
    return [
        Subset(dataset, order[end - length : end])
        for end, length in zip(itertools.accumulate(lengths), lengths, strict=True)
    ]


def _fresh_seed(generator: Any) -> int | None:
    """None if the generator has had no seed."""
    state = (generator or random.default_generator)._state
    return None if state is None else graph.draws("int64", 1, state, "integers", (0, 1 << 63))[0]


class Sampler:
    def __class_getitem__(cls, item: Any) -> Any:
        return cls


class SequentialSampler(Sampler):
    def __init__(self, data_source: Any) -> None:
        self.data_source = data_source

    def __iter__(self) -> Iterator[int]:
        return iter(range(len(self)))

    def __len__(self) -> int:
        return len(self.data_source)


class RandomSampler(Sampler):
    def __init__(
        self,
        data_source: Any,
        replacement: bool = False,
        num_samples: int | None = None,
        generator: Any = None,
    ) -> None:
        self.data_source, self.replacement, self.generator = data_source, replacement, generator
        self.num_samples = len(data_source) if num_samples is None else num_samples
        if self.num_samples < 1:
            raise ValueError("there is nothing to sample")

    def __iter__(self) -> Iterator[int]:
        count, generator = len(self.data_source), self.generator
        if generator is None and (seed := _fresh_seed(None)) is not None:
            generator = torch.Generator().manual_seed(seed)
        # It draws in rounds, and begins a last one even if it needs none of that.
        size = 32 if self.replacement else count
        for start in range(0, self.num_samples + 1, size):
            wanted = min(size, self.num_samples - start)
            drawn = (
                torch.randint(count, (wanted,), generator=generator)
                if self.replacement
                else torch.randperm(count, generator=generator)
            )
            yield from drawn.tolist()[:wanted]

    def __len__(self) -> int:
        return self.num_samples


class SubsetRandomSampler(Sampler):
    def __init__(self, indices: Any, generator: Any = None) -> None:
        self.indices, self.generator = indices, generator

    def __iter__(self) -> Iterator[int]:
        for i in torch.randperm(len(self), generator=self.generator).tolist():
            yield self.indices[i]

    def __len__(self) -> int:
        return len(self.indices)


class BatchSampler(Sampler):
    def __init__(self, sampler: Any, batch_size: int, drop_last: bool) -> None:
        if batch_size < 1:
            raise ValueError(f"a batch cannot have {batch_size} items")
        self.sampler, self.batch_size, self.drop_last = sampler, batch_size, drop_last

    def __iter__(self) -> Iterator[list[Any]]:
        items = iter(self.sampler)
        while len(batch := list(itertools.islice(items, self.batch_size))) >= (
            self.batch_size if self.drop_last else 1
        ):
            yield batch

    def __len__(self) -> int:
        return (
            len(self.sampler) + (0 if self.drop_last else self.batch_size - 1)
        ) // self.batch_size


def default_collate(batch: Any) -> Any:
    first = batch[0]
    if isinstance(first, Array):
        return torch.stack(
            [item if isinstance(item, Tensor) else torch.as_tensor(item) for item in batch]
        )
    if is_number(first):
        return torch.tensor(list(batch), dtype=torch.float64 if type(first) is float else None)
    if isinstance(first, str):
        return batch
    if isinstance(first, dict):
        return {key: default_collate([item[key] for item in batch]) for key in first}
    if not isinstance(first, (list, tuple)):
        raise TypeError(
            f"a batch is made of tensors, arrays, numbers, dicts or lists, not {type(first).__name__}"
        )
    if any(len(item) != len(first) for item in batch):
        raise RuntimeError("the items of a batch differ in length")
    parts = [default_collate(part) for part in zip(*batch, strict=True)]
    return type(first)(*parts) if hasattr(first, "_fields") else parts


class DataLoader:
    def __init__(
        self,
        dataset: Any,
        batch_size: int = 1,
        shuffle: Flag = None,
        sampler: Any = None,
        batch_sampler: Any = None,
        num_workers: int = 0,
        collate_fn: Any = None,
        pin_memory: Flag = False,
        drop_last: bool = False,
        *,
        generator: Any = None,
    ) -> None:
        self.dataset, self.batch_size, self.drop_last, self.generator = (
            dataset,
            batch_size,
            drop_last,
            generator,
        )
        self.num_workers, self.collate_fn = num_workers, collate_fn or default_collate
        self._is_stream = isinstance(dataset, IterableDataset)
        if shuffle and (sampler is not None or batch_sampler is not None or self._is_stream):
            raise ValueError("shuffle goes with neither a sampler nor an iterable dataset")
        if num_workers and self._is_stream:
            refuse("Tilescope has no model of an iterable dataset with workers")
        if sampler is None:
            sampler = (
                RandomSampler(dataset, generator=generator)
                if shuffle
                else SequentialSampler(dataset)
            )
        self.sampler = sampler
        self.batch_sampler = (
            BatchSampler(dataset if self._is_stream else sampler, batch_size, drop_last)
            if batch_sampler is None
            else batch_sampler
        )

    def __len__(self) -> int:
        return len(self.batch_sampler)

    def __iter__(self) -> Iterator[Any]:
        # PyTorch draws its workers' seed now, even if it has none.
        _fresh_seed(self.generator)
        return (self._fetch(batch) for batch in self.batch_sampler)

    def _fetch(self, batch: list[Any]) -> Any:
        if self._is_stream:
            return self.collate_fn(batch)
        dataset = self.dataset
        while type(dataset) is Subset:
            dataset, batch = dataset.dataset, [dataset.indices[i] for i in batch]
        # One step for each tensor shows better than one for each item.
        if type(dataset) is TensorDataset and self.collate_fn is default_collate:
            rows = torch.tensor([int(i) for i in batch])
            return [x[rows].contiguous() for x in dataset.tensors]
        drawn = randomness.Stream._draws
        items = [dataset[i] for i in batch]
        if self.num_workers and randomness.Stream._draws != drawn:
            refuse(
                "Tilescope has no model of random numbers in a loader's workers; pass num_workers=0"
            )
        return self.collate_fn(items)
