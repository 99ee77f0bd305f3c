"""Starts other programs, behind the words of CUBEKILN_BENCH_PREFIX."""

import os
import re
import shlex
import subprocess
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from bench.sweep.harness import Unavailable

PREFIX = shlex.split(os.environ.get("CUBEKILN_BENCH_PREFIX", ""))


@dataclass
class Finished:
    output: str = ""  # and errors
    peak_mib: float = 0


def run(*words: object, environment: Mapping[str, object] | None = None) -> Finished:
    settings = os.environ | {name: str(value) for name, value in (environment or {}).items()}
    finished = Finished()
    with subprocess.Popen(
        [*PREFIX, *map(str, words)],
        env=settings,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    ) as child:
        ended = threading.Event()
        threading.Thread(target=_watch_memory, args=(child.pid, finished, ended)).start()
        try:
            finished.output = child.communicate()[0]
        finally:
            ended.set()
    if child.returncode != 0:
        raise RuntimeError(f"{words[0]} ended with {child.returncode}: {finished.output[-1000:]}")
    return finished


def _watch_memory(pid: int, finished: Finished, ended: threading.Event) -> None:
    """getrusage will not do, since a child's peak there starts from its parent's."""
    while not ended.wait(0.02):
        with suppress(OSError):
            sizes = re.findall(r"Vm(?:HWM|RSS):\s*(\d+)", Path(f"/proc/{pid}/status").read_text())
            finished.peak_mib = max([finished.peak_mib, *(int(kib) / 1024 for kib in sizes)])


def require_program(name: str) -> None:
    try:
        run("sh", "-c", f"command -v {name}")
    except RuntimeError:
        raise Unavailable(f"needs {name}") from None


def core_count() -> int:
    return len(os.sched_getaffinity(0))


@contextmanager
def on_cores(count: int) -> Iterator[None]:
    """Confines this thread, and the programs that it starts."""
    allowed = os.sched_getaffinity(0)
    os.sched_setaffinity(0, sorted(allowed)[:count])
    try:
        yield
    finally:
        os.sched_setaffinity(0, allowed)
