"""A synthetic atmosphere and scene for timing the correction."""

from dataclasses import dataclass
from typing import Any

import numpy as np


@dataclass
class Sky:
    """Terms with water vapor bands in the right places, as B[node, band, 4]."""

    wavelengths: Any
    nodes: Any
    terms: Any

    @staticmethod
    def for_bands(count: int, nodes: Any = (0.5, 1, 1.5, 2, 3, 4), last_nm: float = 2500) -> "Sky":
        nm = np.linspace(380, last_nm, count)
        lines = ((820, 12, 0.2), (940, 25, 0.8), (1130, 25, 1), (1380, 35, 4), (1880, 50, 4))
        depth = sum(
            strength * np.exp(-(((nm - centre) / width) ** 2)) for centre, width, strength in lines
        )
        passed = np.exp(-np.sqrt(np.array(nodes))[:, None] * depth)
        haze = np.broadcast_to((450 / nm) ** 4, passed.shape)
        slots = (0 * haze, 2 * haze * np.sqrt(passed), 45 * (500 / nm) ** 1.3 * passed, 0.15 * haze)
        return Sky(nm, np.array(nodes, float), np.stack(slots, -1).astype(np.float32))

    def operands(self) -> dict[str, Any]:
        return {
            "atmosphere": self.terms,
            "vapor-levels": self.nodes,
            "wavelengths": self.wavelengths,
        }


def vapor_field(lines: int, samples: int) -> Any:
    """Swells of 1 to 3 g/cm² across the scene, and a little scatter from pixel to pixel."""
    y, x = np.ogrid[:lines, :samples]
    scatter = np.random.default_rng(1).normal(0, 0.03, (lines, samples))
    return (2 + 0.6 * np.sin(x / 90) + 0.4 * np.sin(y / 140 + x / 300) + scatter).astype(np.float32)


def ground_line(sky: Sky, samples: int) -> Any:
    """[band, sample]: sloping spectra of varied brightness."""
    random = np.random.default_rng(2)
    tilt = np.outer(sky.wavelengths - 1200, random.uniform(-3e-4, 3e-4, samples))
    return (random.uniform(0.1, 0.5, samples) * np.exp(tilt)).astype(np.float32)
