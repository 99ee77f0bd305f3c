"""What every job works with: the machine, the choice of cases, and the record of results."""

import importlib
import traceback
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from itertools import cycle, islice
from pathlib import Path
from typing import Any, TypeVar

from bench.library import Library
from bench.sweep.places import Gpu, Host, Place
from bench.sweep.results import Result, Results, Row
from bench.sweep.scenes import Atmosphere, Scene
from bench.sweep.shapes import AVIRIS_NG, FORMS, HYMAP, SENSORS, Form, Shape, random_shapes

T = TypeVar("T")


class Unavailable(Exception):
    """The machine lacks something that a job or a case needs."""


def needed(module: str) -> Any:
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise Unavailable(f"needs {module} ({error})") from error


def milliseconds(seconds: float) -> str:
    return f"{seconds * 1e3:.4g} ms"


def against(ours: float, yardstick: float) -> str:
    return f"{milliseconds(ours)} against {milliseconds(yardstick)}"


class Sweep:
    def __init__(self, seed: int, size: float, quick: bool, rehearse: bool) -> None:
        self.seed, self.size, self.quick, self.rehearse = seed, size, quick, rehearse
        self.library, self.host, self.results = Library(), Host(), Results()
        sensors = (AVIRIS_NG, HYMAP) if quick else SENSORS
        self.shapes = [*sensors, *random_shapes(seed, 2 if quick else 4)]
        self._names: list[str] = []

    @cached_property
    def device(self) -> Place:
        if self.rehearse:
            return self.host
        if not self.library.has_gpu():
            raise Unavailable("needs a GPU")
        return Gpu(needed("cupy"))

    @cached_property
    def fastest(self) -> Place:
        try:
            return self.device
        except Unavailable:
            return self.host

    def scene(self, atmosphere: Atmosphere, lines: int) -> Scene:
        """It is made on the GPU if there is one, wherever it will be used."""
        return Scene(self.library, self.fastest, atmosphere, lines)

    def lines(self, shape: Shape, size: float, bytes_per_value: int) -> int:
        return shape.lines_in(size * self.size, bytes_per_value)

    def variants(self, count: int) -> Iterator[tuple[Shape, list[Form]]]:
        """Each shape with the next `count` forms in rotation, from a start that the seed sets."""
        forms = islice(cycle(FORMS), self.seed % len(FORMS), None)
        for shape in self.shapes:
            yield shape, list(islice(forms, min(count, 4) if self.quick else count))

    def some(self, cases: Sequence[T]) -> Sequence[T]:
        """All, or every other one if the sweep is quick."""
        return cases[1::2] if self.quick else cases

    @contextmanager
    def case(self, name: object) -> Iterator[None]:
        """Names what is recorded inside, and goes on after a failure there. Cases nest, and the
        outermost is the job."""
        self._names.append(str(name))
        where = ", ".join(self._names)
        try:
            yield
        except Unavailable as lack:
            self.results.skipped.append(f"{where}: {lack}")
            print(f"SKIPPED {self.results.skipped[-1]}", flush=True)
        except Exception as error:
            frames = traceback.extract_tb(error.__traceback__)[1:][-4:]
            trail = " > ".join(f"{Path(frame.filename).name}:{frame.lineno}" for frame in frames)
            self.results.failures.append(f"{where}: {type(error).__name__}: {error}")
            print(f"FAILED {self.results.failures[-1]} ({trail})", flush=True)
        finally:
            self._names.pop()

    def record(self, row: Row, figure: float, remark: str = "") -> Result:
        result = Result(", ".join(self._names[1:]), figure, remark)
        self.results.rows.setdefault(row, []).append(result)
        return result

    def compare(self, row: Row, ours: float, yardstick: float, remark: str = "") -> Result:
        """Records the ratio of two times."""
        times = against(ours, yardstick)
        return self.record(row, ours / yardstick, f"{times}; {remark}" if remark else times)
