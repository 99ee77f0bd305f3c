"""The radiance equation in NumPy's float64, on a sample of pixels."""

from typing import Any

import numpy as np

from bench.sweep.places import on_host


class WrongResult(Exception):
    pass


def require(condition: Any, complaint: str) -> None:
    if not condition:
        raise WrongResult(complaint)


def require_within(what: str, found: Any, expected: Any, tolerance: float) -> None:
    """The tolerance is absolute up to 1, and relative beyond. NaN matches only NaN."""
    error = abs(found - expected) / np.maximum(1, abs(expected))
    worst = np.where(np.isnan(found) & np.isnan(expected), 0, error).max()
    require(worst <= tolerance, f"{what} is off by {worst:.2g}, and {tolerance:g} is allowed")


class Pixels:
    """The four corners of a scene, and others at random."""

    def __init__(self, lines: int, samples: int, count: int) -> None:
        random = np.random.default_rng(0)
        self.lines = np.r_[0, 0, lines - 1, lines - 1, random.integers(lines, size=count)]
        self.samples = np.r_[0, samples - 1, 0, samples - 1, random.integers(samples, size=count)]

    def of_map(self, image: Any) -> Any:
        return image[self.lines, self.samples].astype(float)

    def of(self, array: Any, axes: str) -> Any:
        """[pixel, band] of a cube or [vapor, pixel, band] of a lookup, on the host or the GPU."""
        sizes = dict(zip(axes, array.shape, strict=True))
        indices = {
            "v": np.arange(sizes.get("v", 0))[:, None, None],
            "l": self.lines[:, None],
            "s": self.samples[:, None],
            "b": np.arange(sizes["b"]),
        }
        flat = np.ravel_multi_index([indices[axis] for axis in axes], array.shape)
        return on_host(array.ravel()[flat]).astype(float)

    def reflectance(self, cube: Any, axes: str) -> Any:
        """The physical values of a corrected cube."""
        stored = self.of(cube, axes)
        return np.where(stored == -9999, np.nan, stored / 1e4) if cube.dtype == np.int16 else stored


def radiance_of(reflectance: Any, terms: Any) -> Any:
    _, path, gain, albedo = np.moveaxis(terms, -1, 0)
    return path + gain * reflectance / (1 - albedo * reflectance)


def reflectance_of(radiance: Any, terms: Any) -> Any:
    _, path, gain, albedo = np.moveaxis(terms, -1, 0)
    ratio = (radiance - path) / gain
    return ratio / (1 + ratio * albedo)


def neighbours(nodes: Any, values: Any) -> list[tuple[Any, Any]]:
    """The indices and weights that interpolate linearly between rising nodes."""
    position = np.interp(values, nodes, np.arange(len(nodes)))
    below = position.astype(int)
    above = np.minimum(below + 1, len(nodes) - 1)
    return [(below, 1 - (position - below)), (above, position - below)]
