"""Measures calls, and prints figures and targets in one form for every benchmark."""

import importlib
import statistics
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any


def optional(module: str) -> Any:
    """A peer's module, or None with a line that says so."""
    try:
        return importlib.import_module(module)
    except ImportError:
        print(f"  ({module} is not installed)")
        return None


def median_seconds(
    call: Callable[[], object],
    repeats: int = 9,
    warm_ups: int = 2,
    clock: Callable[[], float] = time.perf_counter,
) -> float:
    """The time of a call that returns only when its result is complete."""
    times = []
    for _ in range(warm_ups + repeats):
        start = clock()
        call()
        times.append(clock() - start)
    return statistics.median(times[warm_ups:])


def medians_in_turn(*calls: Callable[[], object], budget: float = 0.04) -> list[float]:
    """The time of each call, in about `budget` seconds for all. They take three turns each, so that
    a change in the machine's speed reaches them alike."""
    turns = 3
    times: list[list[float]] = [[] for _ in calls]
    for _ in range(turns):
        for call, record in zip(calls, times, strict=True):
            end = time.perf_counter() + budget / turns / len(calls)
            while True:
                start = time.perf_counter()
                call()
                record.append(time.perf_counter() - start)
                if start + record[-1] >= end:
                    break
    return [statistics.median(record) for record in times]


def best_seconds(
    call: Callable[[], object], outputs: Path | None = None, repeats: int = 3
) -> float:
    """The best time of a call. Files that match the pattern `outputs` are removed before each run,
    so that none pays for dropping another's pages."""
    times = []
    for _ in range(repeats):
        for path in outputs.parent.glob(outputs.name) if outputs else ():
            path.unlink()
        start = time.perf_counter()
        call()
        times.append(time.perf_counter() - start)
    return min(times)


def synchronized(call: Callable[[], object], wait: Callable[[], object]) -> Callable[[], None]:
    """For a peer that returns before the GPU is done."""

    def call_and_wait() -> None:
        call()
        wait()

    return call_and_wait


def heading(text: str) -> None:
    print(f"\n{text}", flush=True)


def show(label: str, seconds: float, remark: str = "") -> float:
    """Prints a time and hands it back."""
    print(f"  {label:<52}{seconds * 1e3:>12.4f} ms  {remark}".rstrip(), flush=True)
    return seconds


def _verdict(label: str, value: float, limit: str, met: bool) -> None:
    print(f"  target: {label}: {value:.3g} ({limit}) {'met' if met else 'MISSED'}", flush=True)


def at_least(label: str, value: float, least: float) -> None:
    _verdict(label, value, f"at least {least:g}", value >= least)


def at_most(label: str, value: float, most: float) -> None:
    _verdict(label, value, f"at most {most:g}", value <= most)
