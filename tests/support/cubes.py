"""The small cube that the tests of files share, and a writer of ENVI files that owes us nothing."""

import re
from pathlib import Path

import numpy as np

SAMPLES = Path(__file__).parent.parent / "data" / "cubes"

W = [450, 550, 650, 865, 940, 1030, 1130, 1240, 1380, 1650, 2100, 2200]
_line, _sample, _band = np.indices((5, 7, 12))
V = 1000 * (_band + 1) + 10 * _line + _sample

ORDERS = {"bsq": (2, 0, 1), "bil": (0, 2, 1), "bip": (0, 1, 2)}
ENVI_TYPES = {"u1": 1, "i2": 2, "i4": 3, "f4": 4, "f8": 5, "u2": 12, "u4": 13, "i8": 14, "u8": 15}
RPC = {
    **{"LINE_OFF": 2, "SAMP_OFF": 3, "LAT_OFF": 36, "LONG_OFF": -117, "HEIGHT_OFF": 500},
    **{"LINE_SCALE": 2.5, "SAMP_SCALE": 3.5, "LAT_SCALE": 0.01, "LONG_SCALE": 0.02},
    "HEIGHT_SCALE": 100,
    "LINE_NUM_COEFF": "0.01 0.1 -1" + " 0" * 17,
    "SAMP_NUM_COEFF": "0.02 1 0.2" + " 0" * 17,
    **dict.fromkeys(["LINE_DEN_COEFF", "SAMP_DEN_COEFF"], "1" + " 0" * 19),
}
LARGE = np.random.default_rng(1).integers(0, 4000, (150, 130, 40)).astype("i2")


def bytes_read():
    return int(re.search(r"rchar: (\d+)", Path("/proc/self/io").read_text())[1])


def listed(values):
    return "{" + ", ".join(map(str, values)) + "}"


def write_envi(path, cube=V, dtype=">i2", interleave="bil", extra="", wavelengths=W):
    """Writes a [line, sample, band] cube and returns its header's path."""
    np.ascontiguousarray(cube.transpose(ORDERS[interleave]), dtype).tofile(path)
    lines, samples, bands = cube.shape
    text = (
        f"ENVI\nsamples = {samples}\nlines = {lines}\nbands = {bands}\n"
        f"data type = {ENVI_TYPES[dtype[1:]]}\ninterleave = {interleave}\n"
        f"byte order = {int(dtype[0] == '>')}\n"
    )
    if wavelengths:
        text += f"wavelength units = Nanometers\nwavelength = {listed(wavelengths)}\n"
    header = path.with_suffix(".hdr")
    header.write_text(text + extra, encoding="utf-8")
    return header


def with_no_data(cube, where=(0, 0)):
    cube = np.array(cube, float)
    cube[where] = np.nan
    return cube


def assert_same(found, expected):
    assert found.shape == np.shape(expected)
    np.testing.assert_allclose(found, expected, rtol=3e-7, equal_nan=True)
