"""RPCs and ground control points reach every output, and follow a window."""

import numpy as np
import pytest
from support.cubes import RPC, write_envi

POINTS = [(0, 0, 500000, 4000000), (7, 0, 500070, 4000010), (0.5, 5, 500010, 3999950)]


@pytest.fixture(params=["RPC", "GCP_POLYNOMIAL"])
def method(request):
    return request.param


@pytest.fixture
def source(gdal, tmp_path, method):
    write_envi(tmp_path / "a.img")
    dataset = gdal.Translate(str(tmp_path / "a.tif"), str(tmp_path / "a.img"))
    if method == "RPC":
        dataset.SetMetadata({key: str(value) for key, value in RPC.items()}, "RPC")
    else:
        system = gdal.osr.GetUserInputAsWKT("EPSG:32611")
        dataset.SetGCPs([gdal.GCP(x, y, 0, sample, line) for sample, line, x, y in POINTS], system)
    del dataset
    return tmp_path / "a.tif"


def place_of(gdal, path, method, sample, line):
    dataset = gdal.Open(str(path))
    options = [f"METHOD={method}", "DST_SRS=EPSG:4326", "RPC_PIXEL_ERROR_THRESHOLD=1e-6"]
    worked, place = gdal.Transformer(dataset, None, options).TransformPoint(0, sample, line)
    assert worked
    return place[:2]


@pytest.mark.parametrize("name", ["b.tif", "b.img", "b.h5"])
def test_a_window_lies_where_it_did(files, gdal, source, method, name):
    files.convert(source, source.with_name(name), samples="2:6", lines="1:4")
    files.convert(source.with_name(name), source.with_name("c.tif"))
    expected = place_of(gdal, source, method, 3.5, 3)
    found = place_of(gdal, source.with_name("c.tif"), method, 1.5, 2)
    np.testing.assert_allclose(found, expected, rtol=0, atol=1e-7)


def test_gdal_reads_them_in_an_envi_header(files, gdal, source, method):
    files.convert(source, source.with_name("b.img"))
    dataset = gdal.Open(str(source.with_name("b.img")))
    if method == "RPC":
        assert float(dataset.GetMetadataItem("LONG_SCALE", "RPC")) == 0.02
    else:
        point = dataset.GetGCPs()[2]
        assert (point.GCPPixel, point.GCPLine) == (0.5, 5)
        assert pytest.approx(place_of(gdal, source, method, 0.5, 5)) == (point.GCPX, point.GCPY)
