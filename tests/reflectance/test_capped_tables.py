"""MODTRAN caps its wettest runs at saturation, and leaves them the names that were asked for."""

import h5py
import numpy as np
import pytest
from support.scenes import AIRCRAFT, NM

from bench.library import Library

EVEN = np.arange(1, 9) / 2


@pytest.fixture(scope="module")
def terms_at():
    """The built-in atmosphere's B, at any vapor to within 0.003 g/cm²."""
    terms, levels = np.empty((1500, NM.size, 4), "f4"), np.empty(1500)
    operands = {"wavelengths": NM, "atmosphere": terms, "vapor-levels": levels}
    Library().run("make-atmosphere", operands, fwhm=16, levels=1500, **AIRCRAFT)

    def nearest(vapor):
        rows = np.abs(levels - np.array(vapor)[:, None]).argmin(1)
        return terms[rows], levels[rows]

    return nearest


@pytest.fixture
def nodes_read(cubekiln, terms_at, tmp_path):
    def read(named, cap):
        terms, true = terms_at(np.minimum(named, cap))
        np.save(tmp_path / "b.npy", terms)
        np.save(tmp_path / "named.npy", np.where(np.array(named) <= cap, true, named))
        np.save(tmp_path / "nm.npy", NM)
        cubekiln("save-table", "b.npy", "named.npy", "nm.npy", "t.h5")
        with h5py.File(tmp_path / "t.h5", "r+") as table:
            table["provenance"].attrs["model"] = "MODTRAN"
        return cubekiln("load-table", "t.h5", "read.npy")["vapor_nodes"]

    return read


@pytest.mark.parametrize(
    ("named", "cap", "expected"),
    [
        (EVEN, 3.73, [*EVEN[:-1], 3.73]),
        (EVEN, 2.8, [*EVEN[:5], 2.8]),
        (EVEN, 3.52, EVEN[:-1]),
        ([0.5, 1, 2, 4], 3.2, [0.5, 1, 2, 3.2]),
        (EVEN, 9, EVEN),
        ([0.1, 0.5, 6], 9, [0.1, 0.5, 6]),
        ([0.05, 0.1, 0.3, 6], 9, [0.05, 0.1, 0.3, 6]),
        ([1, 2], 9, [1, 2]),
    ],
)
def test_a_capped_node_is_placed_or_dropped(nodes_read, tmp_path, named, cap, expected):
    assert nodes_read(named, cap) == pytest.approx(expected, abs=0.05 * np.diff(named)[-1])
    gain = np.load(tmp_path / "read.npy")[:, np.abs(NM - 940).argmin(), 2]
    assert (np.diff(gain) < 0).all()
