"""What a case varies: the shape of a line, and the form in which its values are stored."""

import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

MB, GB = 10**6, 10**9

# Line, band and sample in NumPy's order; the lookup adds vapor.
CUBE_AXES = {"bil": "lbs", "bip": "lsb", "bsq": "bls"}
LOOKUP_AXES = {"bil": "lvbs", "bip": "lvsb", "bsq": "vbls"}


def lines_text(count: int) -> str:
    return "one line" if count == 1 else f"{count} lines"


@dataclass(frozen=True)
class Shape:
    name: str
    samples: int
    bands: int
    levels: int = 100

    def __str__(self) -> str:
        return f"{self.name} {self.samples} × {self.bands}, {self.levels} levels"

    def lines_in(self, size: float, bytes_per_value: int) -> int:
        """The fewest lines that hold `size` bytes."""
        return max(1, math.ceil(size / (self.samples * self.bands * bytes_per_value)))

    def with_lookup_of(self, other: "Shape") -> "Shape":
        """With so few levels that the lookup of a line is no larger than the other's."""
        values = other.samples * other.bands * other.levels
        return replace(self, levels=min(self.levels, values // (self.samples * self.bands)))


AVIRIS_NG = Shape("AVIRIS-NG", 598, 425)
AVIRIS_3 = Shape("AVIRIS-3", 1234, 284)
EMIT = Shape("EMIT", 1242, 285)
ENMAP = Shape("EnMAP", 1000, 224)
PRISMA = Shape("PRISMA", 1000, 239)
HYMAP = Shape("HyMap", 512, 126)
SENSORS = (AVIRIS_NG, AVIRIS_3, EMIT, ENMAP, PRISMA, HYMAP)

WHOLE_SCENE = EMIT.samples * EMIT.bands * 1280 * 4  # bytes


def random_shapes(seed: int, count: int) -> list[Shape]:
    """Odd widths. Bands and levels are stratified, so that any seed has both few and many."""
    random = np.random.default_rng(seed)

    def spread(least: int, most: int) -> list[int]:
        shares = (random.permutation(count) + random.random(count)) / count
        return [round(least * (most / least) ** share) for share in shares]

    sizes = zip(spread(200, 1500), spread(30, 500), spread(8, 100), strict=True)
    return [Shape("random", samples | 1, bands, levels) for samples, bands, levels in sizes]


@dataclass(frozen=True)
class Form:
    layout: str
    dtype: str

    def __str__(self) -> str:
        return f"{self.layout} {self.dtype}"

    @property
    def axes(self) -> str:
        return CUBE_AXES[self.layout]

    @property
    def itemsize(self) -> int:
        return int(np.dtype(self.dtype).itemsize)

    @property
    def is_integer(self) -> bool:
        return "int" in self.dtype

    @property
    def scale(self) -> float:
        return 0.002 if self.is_integer else 1

    def store(self, bil: Any) -> Any:
        """A copy of a cube of physical values, in this form."""
        values = bil * (1 / self.scale) if self.is_integer else bil
        order = [CUBE_AXES["bil"].index(axis) for axis in self.axes]
        return values.transpose(order).astype(self.dtype, order="C")


# All twelve. Any three in a row have every layout, and any four every type.
FORMS = [
    Form(layout, dtype)
    for layout, dtype in zip(
        [*CUBE_AXES] * 4, ["float32", "int16", "float64", "uint16"] * 3, strict=True
    )
]
