"""The much-used parts of `statistics`. Whole numbers give one again where the result is whole."""

import math
from collections.abc import Iterable
from typing import Any


class StatisticsError(ValueError):
    pass


def _listed(data: Iterable[Any], least: int) -> list[Any]:
    values = list(data)
    if len(values) < least:
        raise StatisticsError(f"this needs at least {least} data point{'s' * (least > 1)}")
    return values


def _are_whole(values: list[Any]) -> bool:
    return all(isinstance(value, int) for value in values)


def _ratio(above: int, below: int) -> Any:
    return above / below if above % below else above // below


def fmean(data: Iterable[Any]) -> float:
    values = _listed(data, 1)
    return math.fsum(values) / len(values)


def mean(data: Iterable[Any]) -> Any:
    values = _listed(data, 1)
    if _are_whole(values):
        return _ratio(sum(values), len(values))
    rough = fmean(values)
    # What the division has rounded away is put back.
    return (
        rough + math.fsum(values + [-rough] * len(values)) / len(values)
        if math.isfinite(rough)
        else rough
    )


def median(data: Iterable[Any]) -> Any:
    values = sorted(_listed(data, 1))
    half = len(values) // 2
    return values[half] if len(values) % 2 else (values[half - 1] + values[half]) / 2


def _variance(data: Iterable[Any], lost: int) -> Any:
    values = _listed(data, 1 + lost)
    count = len(values)
    if _are_whole(values):
        return _ratio(
            count * sum([own * own for own in values]) - sum(values) ** 2, count * (count - lost)
        )
    centre = mean(values)
    return math.fsum([(own - centre) ** 2 for own in values]) / (count - lost)


def variance(data: Iterable[Any]) -> Any:
    return _variance(data, 1)


def pvariance(data: Iterable[Any]) -> Any:
    return _variance(data, 0)


def stdev(data: Iterable[Any]) -> float:
    return math.sqrt(variance(data))


def pstdev(data: Iterable[Any]) -> float:
    return math.sqrt(pvariance(data))
