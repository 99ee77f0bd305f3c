"""A scene of several strips, on which windows would differ if they were corrected on their own."""

import ctypes
import os
import shutil
import subprocess

import numpy as np
import pytest
from conftest import BUILD, Program
from support.cubes import listed, write_envi

PLUGINS = BUILD / "lib" / "gdalplugins"
LINES, SAMPLES = 150, 250
NM = np.arange(420, 2420, 30.0)
SOIL = np.interp(NM, [400, 900, 1700, 2500], [0.08, 0.3, 0.4, 0.3])
CANOPY = np.interp(
    NM, [400, 550, 680, 760, 1300, 1450, 2500], [0.02, 0.08, 0.04, 0.4, 0.4, 0.12, 0.08]
)
MAP_INFO = "map info = {UTM, 1, 1, 500000, 4000000, 5, 5, 11, North, WGS-84}\n"


class Scene:
    """radiance.hdr, table.h5, obs and loc. From top to bottom the air gets wetter and the ground
    higher. Only the top is green, and a lake and a gap need the first pass's vapor."""

    def __init__(self, folder):
        self.folder = folder
        self.cubekiln = Program(folder)
        line, sample = np.indices((LINES, SAMPLES))
        shade = np.random.default_rng(1).uniform(0.6, 1.2, (LINES, SAMPLES, 1))
        ground = shade * np.where(line[..., None] < 40, CANOPY, SOIL)
        ground[abs(sample - 100) < 10] = 0.005
        ground[70:73, 200:] = np.nan
        extra = f"{MAP_INFO}fwhm = {listed([30] * NM.size)}\nbbl = {listed(1 * (NM > 430))}\n"
        extra += "acquisition time = 2020-04-04T19:00:00Z\n"
        write_envi(folder / "ground.img", ground, "<f4", extra=extra, wavelengths=list(NM))
        np.save(folder / "vapor.npy", (0.8 + line / 80).astype("f4"))
        obs = np.stack(np.broadcast_arrays(5000, 90, sample / 20, 150, 30 + line / 10), -1)
        loc = np.stack(np.broadcast_arrays(-117, 36, 200 + 2 * line + sample / 5), -1)
        write_envi(folder / "obs", obs, "<f4", wavelengths=None)
        write_envi(folder / "loc", loc, "<f4", wavelengths=None)
        self.cubekiln("make-table", "ground.hdr", "table.h5", "--obs", "obs", "--loc", "loc")
        words = ["--table", "table.h5", "--vapor-map", "vapor.npy", "--aerosol", 0.2]
        self.cubekiln("simulate", "ground.hdr", "radiance.img", *words)
        self.results = {}

    def corrected(self, query="table=table.h5&device=cpu", radiance="radiance.hdr"):
        """The GeoTIFF that the program writes with a connection string's options."""
        if (query, radiance) not in self.results:
            path = self.folder / f"expected{len(self.results)}.tif"
            self.cubekiln("correct", radiance, path, *(f"--{pair}" for pair in query.split("&")))
            self.results[query, radiance] = path
        return self.results[query, radiance]


@pytest.fixture(scope="session")
def scene_files(tmp_path_factory):
    return Scene(tmp_path_factory.mktemp("scene"))


@pytest.fixture
def scene(scene_files, monkeypatch):
    monkeypatch.chdir(scene_files.folder)
    return scene_files


@pytest.fixture(scope="session")
def gdal():
    """GDAL's Python bindings with the driver, though an earlier test may have started them."""
    module = pytest.importorskip("osgeo.gdal")
    module.UseExceptions()
    ctypes.CDLL(str(PLUGINS / "gdal_CUBEKILN.so")).GDALRegister_CUBEKILN()
    return module


@pytest.fixture
def tool():
    """Runs a program with the plug-in on GDAL's path, and requires that exit status."""

    def run(name, *words, status=0, **settings):
        if not shutil.which(name):
            pytest.skip(f"{name} is not installed")
        done = subprocess.run(
            [name, *map(str, words)],
            env={**os.environ, "GDAL_DRIVER_PATH": str(PLUGINS)},
            capture_output=True,
            text=True,
            timeout=120,
            check=False,
            **settings,
        )
        assert done.returncode == status, done.stderr
        return done

    return run


@pytest.fixture
def assert_same_pixels(gdal):
    def check(found, expected):
        first, second = gdal.Open(str(found)), gdal.Open(str(expected))
        assert first.GetGeoTransform() == second.GetGeoTransform()
        np.testing.assert_array_equal(first.ReadAsArray(), second.ReadAsArray(), strict=True)

    return check
