"""A simulated clock, which ticks once for each instruction, so that every run gives the same times."""

from python import machine

_slept = [0.0]


def time() -> float:
    return machine.work() * 1e-8 + _slept[0]


perf_counter = monotonic = process_time = time


def time_ns() -> int:
    return int(time() * 1e9)


perf_counter_ns = monotonic_ns = time_ns


def sleep(seconds: float) -> None:
    _slept[0] += seconds
