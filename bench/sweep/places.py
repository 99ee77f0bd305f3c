"""The host and the device behind one interface, so that each job is written once."""

import ctypes
from abc import ABC, abstractmethod
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from bench.library import BUILD
from bench.timing import synchronized

Timed = Callable[[], object]
PAGE = 4096


def on_host(array: Any) -> Any:
    return array if isinstance(array, np.ndarray) else array.get()


class Place(ABC):
    """Where arrays lie. `xp` is their module, and `device` the back end that works on them."""

    def __init__(self, xp: Any, device: str, wait: Timed) -> None:
        self.xp, self.device, self.wait = xp, device, wait
        self._scratch = xp.empty(0, np.uint8)

    @abstractmethod
    def put(self, array: Any) -> Any:
        """The array itself if it is here already, or else a copy."""

    @abstractmethod
    def fills(self, memory: Any) -> list[Timed]:
        """Ways to fill the bytes, of which the fastest is the yardstick."""

    def copy(self, memory: Any) -> Timed:
        """Reads one half of the bytes, and writes the other."""
        half = memory.size // 2 // PAGE * PAGE
        source, target = memory[:half], memory[half : 2 * half]
        return synchronized(partial(self.xp.copyto, target, source), self.wait)

    def scratch(self, size: int) -> Any:
        """Bytes that every case shares, since touching new pages costs more than most cases."""
        size += -size % PAGE
        if size > self._scratch.size:
            self._scratch = self.xp.empty(size, np.uint8)
        return self._scratch[:size]


class Host(Place):
    def __init__(self) -> None:
        super().__init__(np, "cpu", lambda: None)

    def put(self, array: Any) -> Any:
        return on_host(array)

    def fills(self, memory: Any) -> list[Timed]:
        fill = ctypes.CDLL(str(BUILD / "lib" / "libcubekiln_bench_ceilings.so")).fill
        start, size = ctypes.c_void_p(memory.ctypes.data), ctypes.c_int64(memory.size)
        return [partial(fill, start, size, bypass_cache) for bypass_cache in (0, 1)]


class Gpu(Place):
    def __init__(self, cupy: Any) -> None:
        super().__init__(cupy, "cuda", cupy.cuda.Device().synchronize)

    def put(self, array: Any) -> Any:
        return self.xp.asarray(array)

    def fills(self, memory: Any) -> list[Timed]:
        memset = partial(memory.data.memset_async, 1, memory.size)
        kernel = partial(memory.view(np.float32).fill, 1.5)
        return [synchronized(fill, self.wait) for fill in (memset, kernel)]
