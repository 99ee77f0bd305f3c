"""Prints the seconds that a scene takes through the driver and the C API, if the two agree.

    python3 -m bench.sweep.driver_reader PLUGIN RADIANCE [NAME=VALUE...]

It is a process of its own, so that GDAL's libraries stay out of the sweep's.
"""

import ctypes
import json
import os
import sys
from typing import Any

import numpy as np

from bench.library import Library
from bench.sweep.reference import require
from bench.timing import best_seconds

GDAL_OF_RASTER, GF_READ = 2, 0
GDAL_TYPES = {"int16": 3, "float32": 6}


def string_list(texts: list[str]) -> Any:
    return (ctypes.c_char_p * (len(texts) + 1))(*map(os.fsencode, texts))


def read_through_driver(gdal: Any, path: str, options: list[str], bsq: Any) -> None:
    drivers, (bands, lines, samples) = string_list(["CUBEKILN"]), bsq.shape
    opened = gdal.GDALOpenEx(os.fsencode(path), GDAL_OF_RASTER, drivers, string_list(options), None)
    require(opened, "GDAL did not open the scene")
    dataset, window = ctypes.c_void_p(opened), (0, 0, samples, lines)
    buffer = (ctypes.c_void_p(bsq.ctypes.data), samples, lines, GDAL_TYPES[bsq.dtype.name])
    status = gdal.GDALDatasetRasterIO(dataset, GF_READ, *window, *buffer, bands, None, 0, 0, 0)
    gdal.GDALClose(dataset)
    require(status == 0, "GDAL did not read the scene")


def main(plugin: str, path: str, *options: str) -> None:
    gdal = ctypes.CDLL(plugin)  # which finds the functions of the GDAL that it is linked to
    gdal.GDALOpenEx.restype = ctypes.c_void_p
    gdal.GDALAllRegister()
    library, source = Library(), {"radiance": path}
    settings = dict(option.split("=", 1) for option in options) | {"interleave": "bsq"}
    shape, dtype = library.output_layout("correct", "reflectance", source, **settings)
    expected, found = np.full(shape, 1, dtype), np.full(shape, 2, dtype)
    call = library.prepare("correct", {**source, "reflectance": expected}, **settings)
    seconds = {
        "call": best_seconds(call, repeats=2),
        "driver": best_seconds(lambda: read_through_driver(gdal, path, [*options], found), None, 2),
    }
    require(np.array_equal(found, expected, equal_nan=True), "the driver and the C call differ")
    print(json.dumps(seconds))


if __name__ == "__main__":
    main(*sys.argv[1:])
