"""Other people's readers get our outputs back whole, and writing never costs a user a file."""

import csv
import gzip
import os
import resource
import signal
import subprocess
import time
import zipfile

import numpy as np
import pytest
from support.cubes import ORDERS, SAMPLES, V, W, assert_same, listed, with_no_data, write_envi

EXPECTED = with_no_data(V / 2, (0, 0, 0))
GOOD = [1, 0] + [1] * 10
TERMS = (500000, 4.330127018922194, 2.5, 4000000, 2.5, -4.330127018922194)
KEPT = (
    *("wavelengths_nm", "fwhm_nm", "bad_bands", "band_names", "units", "description"),
    *("time_utc", "sun_zenith_deg"),
)


@pytest.fixture
def cube(tmp_path):
    extra = (
        f"fwhm = {listed([9.5] * 12)}\nbbl = {listed(GOOD)}\n"
        f"band names = {listed('abcdefghijkλ')}\n"
        "data ignore value = 1000\nreflectance scale factor = 2\ndata units = W/(m^2 sr um)\n"
        "acquisition time = 2020-01-02T03:04:05Z\nsun elevation = 50\ndescription = {Ångström}\n"
        "map info = {UTM, 1, 1, 500000, 4000000, 5, 5, 11, North, WGS-84, rotation=30}\n"
    )
    write_envi(tmp_path / "in.img", extra=extra)
    return tmp_path / "in.img"


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.mark.parametrize("interleave", ORDERS)
@pytest.mark.parametrize("name", ["out.img", "out.tif", "out.h5"])
def test_we_read_it_back(files, cube, name, interleave):
    out = cube.with_name(name)
    files.convert(cube, out, interleave=interleave)
    assert_same(files.values(out), EXPECTED)
    before, after = files.info(cube), files.info(out)
    assert [after[key] for key in KEPT] == [before[key] for key in KEPT]
    assert after["geotransform"] == pytest.approx(TERMS)
    assert "cubekiln_operation=convert" in after["provenance"]


@pytest.mark.parametrize("interleave", ORDERS)
@pytest.mark.parametrize("name", ["out.img", "out.tif"])
def test_gdal_reads_it(files, gdal, cube, name, interleave):
    files.convert(cube, cube.with_name(name), interleave=interleave)
    dataset = gdal.Open(str(cube.with_name(name)))
    assert_same(dataset.ReadAsArray().transpose(1, 2, 0), EXPECTED)
    bands = [dataset.GetRasterBand(number + 1) for number in range(12)]
    assert [float(band.GetMetadataItem("wavelength")) for band in bands] == W
    assert np.isnan(bands[3].GetNoDataValue())
    assert dataset.GetGeoTransform() == pytest.approx(TERMS)
    assert dataset.GetSpatialRef().GetUTMZone() == 11
    if name == "out.tif":
        assert bands[3].GetMetadataItem("FWHM_UM", "IMAGERY") == "0.0095"
        assert [int(band.GetMetadataItem("bbl")) for band in bands] == GOOD


@pytest.mark.filterwarnings("ignore:Image data contains NaN")
@pytest.mark.parametrize("interleave", ORDERS)
def test_spectral_python_reads_it(files, cube, interleave):
    envi = pytest.importorskip("spectral.io.envi")
    files.convert(cube, cube.with_name("out.img"), interleave=interleave)
    image = envi.open(cube.with_name("out.hdr"))
    assert_same(np.asarray(image.load()), EXPECTED)
    assert (image.bands.centers, image.bands.bandwidths) == (W, [9.5] * 12)
    assert (image.metadata["bbl"], image.metadata["interleave"]) == (GOOD, interleave)


def test_h5py_numpy_and_csv_read_it(files, h5py, cube):
    for name in ("out.h5", "out.npy", "out.csv"):
        files.convert(cube, cube.with_name(name))
    with h5py.File(cube.with_name("out.h5")) as file:
        assert_same(file["converted"][:], EXPECTED)
        assert (list(file["wavelength"]), list(file["bbl"])) == (W, GOOD)
        assert list(file.attrs["geotransform"]) == pytest.approx(TERMS)
    assert_same(np.load(cube.with_name("out.npy")), EXPECTED)
    table = np.loadtxt(cube.with_name("out.csv"), delimiter=",", skiprows=1)
    assert_same(table[:, 2:].reshape(V.shape), EXPECTED)
    assert_same(files.values(cube.with_name("out.csv")), EXPECTED)

    files.convert(cube, cube.with_name("pixel.csv"), lines=2, samples=3)
    assert_same(files.values(cube.with_name("pixel.csv")), EXPECTED[2:3, 3:4])
    assert files.info(cube.with_name("pixel.csv"))["units"] == "W/m2/um/sr"


@pytest.mark.parametrize(
    "terms", [(1, 2, 0, 3, 0, 4), (1, -2, 0, 3, 0, 2), (1, 3, 4, 2, -4, 3), (1, 2, 0.5, 3, 0, -2)]
)
def test_odd_grids_survive_envi(files, gdal, tmp_path, terms):
    gdal.GetDriverByName("GTiff").Create(str(tmp_path / "a.tif"), 2, 2).SetGeoTransform(terms)
    report = files.convert(tmp_path / "a.tif", tmp_path / "b.img")
    assert files.info(tmp_path / "b.img")["geotransform"] == pytest.approx(terms)
    if not report.get("warnings"):
        assert gdal.Open(str(tmp_path / "b.img")).GetGeoTransform() == pytest.approx(terms)


def test_long_lists_stay_readable_for_gdal(files, gdal, tmp_path):
    centres = list(np.linspace(400, 2500, 3000))
    header = write_envi(tmp_path / "a.img", np.ones((1, 1, 3000)), wavelengths=centres)
    for name in ("b.img", "c.tif"):
        files.convert(header, tmp_path / name)
        dataset = gdal.Open(str(tmp_path / name))
        assert dataset.GetRasterBand(3000).GetMetadataItem("wavelength") == "2500"


def test_a_users_text_stays_text(cubekiln, gdal, tmp_path):
    text = 'a}\nbands = 1\n;{"é", ü'
    dataset = gdal.GetDriverByName("GTiff").Create(str(tmp_path / "a{é}.tif"), 2, 2, 2)
    dataset.SetMetadataItem("TIFFTAG_IMAGEDESCRIPTION", text)
    dataset.GetRasterBand(1).SetDescription(text)
    dataset.GetRasterBand(2).SetDescription("second")
    del dataset
    assert cubekiln("info", "a{é}.tif")["description"] == text
    cubekiln("convert", "a{é}.tif", "b}\n.img")
    assert gdal.Open(str(tmp_path / "b}\n.img")).RasterCount == 2
    report = cubekiln("info", "b}\n.img")
    assert report["description"] == 'a) bands = 1 ;("é", ü'
    assert report["band_names"][1] == "second"
    cubekiln("convert", "a{é}.tif", "c.csv")
    with (tmp_path / "c.csv").open(encoding="utf-8") as table:
        assert next(csv.reader(table)) == [text.replace("\n", " "), "second"]


def test_no_output_is_an_input(files, cube):
    cube.with_name("soft.img").symlink_to(cube)
    os.link(cube, cube.with_name("hard.npy"))
    before = contents(cube.parent)
    for name in ("in.img", "in.hdr", "in", "soft.img", "hard.npy"):
        with pytest.raises(RuntimeError, match=r"write over|in\.img"):
            files.convert(cube.with_suffix(".hdr"), cube.with_name(name), overwrite="on")
    assert contents(cube.parent) == before


@pytest.mark.parametrize("form", ["/vsizip/{{{0}}}/a.tif", "/vsisubfile/35,{0}"])
def test_no_output_is_the_file_behind_a_virtual_input(files, cube, form):
    tiff, packed = cube.with_name("a.tif"), cube.with_name("packed.dat")
    files.convert(cube, tiff)
    with zipfile.ZipFile(packed, "w") as archive:
        archive.write(tiff, "a.tif")  # unpacked, from byte 35
    with pytest.raises(RuntimeError, match="write over the input"):
        files.convert(form.format(packed), packed, overwrite=True)


@pytest.mark.parametrize(
    ("old", "named", "new"),
    [("b.HDR", "b.img", "b.hdr"), ("b.hdr", "b.HDR", "b.HDR"), ("b.hdr", "b.img.hdr", "b.img.hdr")],
)
def test_no_header_outlives_its_data(files, cube, old, named, new):
    write_envi(cube.with_name("b.img")).rename(cube.with_name(old))
    files.convert(cube, cube.with_name(named), interleave="bsq", overwrite=True)
    assert {path.name for path in cube.parent.glob("b.*")} == {"b.img", new}
    assert_same(files.values(cube.with_name("b.img")), EXPECTED)


def test_a_header_without_data_is_not_removed_unasked(files, cube):
    cube.with_name("b.HDR").write_text("ENVI\n")
    with pytest.raises(RuntimeError, match=r"b\.HDR: it exists already"):
        files.convert(cube, cube.with_name("b.img"))


def test_georeferencing_is_kept_or_the_job_refused(files, gdal, cube):
    def placed(**options):
        path = cube.with_name("placed.tif")
        gdal.Translate(str(path), str(cube.with_suffix(".img")), **options)
        return path

    in_feet = placed(outputSRS="EPSG:2227", outputBounds=[0, 5, 7, 0])
    files.convert(in_feet, cube.with_name("feet.img"))
    files.convert(cube.with_name("feet.img"), cube.with_name("feet.tif"))
    system = gdal.Open(str(cube.with_name("feet.tif"))).GetSpatialRef()
    assert system.GetLinearUnits() == pytest.approx(1200 / 3937, rel=1e-9)

    turned = placed(outputSRS="+proj=ob_tran +o_proj=longlat +o_lat_p=30 +datum=WGS84")
    with pytest.raises(RuntimeError, match="cannot hold its coordinate system"):
        files.convert(turned, cube.with_name("b.tif"))


def test_a_neighbour_keeps_its_header(files, cube):
    header = cube.with_suffix(".hdr").read_bytes()
    files.convert(SAMPLES / "names_only.img", cube.with_suffix(".bsq"), overwrite="on")
    assert cube.with_suffix(".hdr").read_bytes() == header
    assert_same(files.values(cube.with_suffix(".bsq")), V)
    assert_same(files.values(cube.with_suffix(".hdr")), EXPECTED)


def test_a_new_header_does_not_capture_a_neighbour(files, tmp_path):
    data = tmp_path / "a.img"
    write_envi(data)
    files.convert(data, tmp_path / "a.img.bsq", interleave="bsq")
    assert not (tmp_path / "a.img.hdr").exists()
    for path in (data, tmp_path / "a.img.bsq"):
        assert_same(files.values(path), V)

    zipped = tmp_path / "e.img.gz"
    write_envi(tmp_path / "e.img")
    zipped.write_bytes(gzip.compress(data.read_bytes()))
    (tmp_path / "e.img").unlink()
    with pytest.raises(RuntimeError, match=r"e\.img\.gz"):
        files.convert(data, tmp_path / "e.img", interleave="bsq", overwrite="on")
    assert_same(files.values(zipped), V)


def test_only_a_namesake_that_could_be_misread_moves_the_header(files, tmp_path):
    header = write_envi(tmp_path / "a.img", dtype="<f4")
    (tmp_path / "b.dat").write_bytes(bytes(V.size * 4))
    (tmp_path / "c.notes").write_text("a remark")
    for name, expected in [("b.img", "b.img.hdr"), ("c.img", "c.hdr")]:
        files.convert(header, tmp_path / name)
        assert [path.name for path in tmp_path.glob(f"{name[0]}*.hdr")] == [expected]


@pytest.mark.parametrize("name", ["out.img", "out.tif", "out.h5", "out.npy", "out.csv"])
def test_replacing_needs_overwrite(files, cube, name):
    out = cube.with_name(name)
    out.write_text("old")
    with pytest.raises(RuntimeError, match="--overwrite"):
        files.convert(cube, out)
    assert out.read_text() == "old"
    files.convert(cube, out, overwrite="on")
    assert_same(files.values(out), EXPECTED)


@pytest.mark.parametrize(
    "name", ["o.txt", "o.nc", "o.ZARR", "o.nii", "o.nii.gz", "o.png", "o.nc.hdr"]
)
def test_the_extension_of_another_format_is_refused(cubekiln, cube, name):
    cubekiln.refuses("convert", cube, name, saying="format", status=2)
    assert not list(cube.parent.glob("o.*"))


def test_titles_are_no_formulas_and_read_back(files, tmp_path):
    names = ["=1+1", "+A1", "@SUM(A1)", "-A1", "'=x", "plain"]
    extra = f"band names = {listed(names)}\n"
    files.convert(
        write_envi(tmp_path / "a.img", V[..., :6], extra=extra, wavelengths=None),
        tmp_path / "a.csv",
    )
    with (tmp_path / "a.csv").open() as table:
        assert next(csv.reader(table)) == [f"'{name}" for name in names[:-1]] + ["plain"]
    assert files.info(tmp_path / "a.csv")["band_names"] == names


@pytest.mark.parametrize("name", ["out.img", "out.tif", "out.h5"])
def test_warnings_are_recorded_and_handed_on(files, tmp_path, name):
    header = write_envi(tmp_path / "a.img", extra="band names = {one, two}\n")
    (warning,) = files.convert(header, tmp_path / name)["warnings"]
    files.convert(tmp_path / name, tmp_path / "next.h5")
    for path in (name, "next.h5"):
        assert f"cubekiln_warnings={warning}" in files.info(tmp_path / path)["provenance"]


@pytest.mark.parametrize("name", ["out.npy", "out.csv"])
def test_an_interleave_that_the_format_lacks_is_pointed_out(files, cube, name):
    for interleave, is_lacking in (("bip", False), ("bil", True)):
        report = files.convert(cube, cube.with_name(name), interleave=interleave, overwrite=1)
        assert ("interleave has no effect" in str(report.get("warnings"))) == is_lacking


def sparse_cube(path, lines):
    """Takes no room on the disk."""
    header = write_envi(path, np.zeros((1, 1024, 256)), "<u1", wavelengths=None)
    header.write_text(header.read_text().replace("lines = 1", f"lines = {lines}"))
    os.truncate(path, lines * 1024 * 256)
    return path


@pytest.mark.parametrize("name", ["out.img", "out.tif", "out.h5", "out.npy"])
def test_what_will_not_fit_is_refused_with_its_size(files, tmp_path, name):
    huge = sparse_cube(tmp_path / "in.img", 2**25)
    with pytest.raises(RuntimeError, match=r"32\.\d TiB and not fit on the disk"):
        files.convert(huge, tmp_path / name)
    assert sorted(os.listdir(tmp_path)) == ["in.hdr", "in.img"]


@pytest.mark.parametrize("name", ["out.tif", "out.h5"])
def test_an_output_of_over_a_gigabyte(cubekiln, files, tmp_path, name):
    source = sparse_cube(tmp_path / "in.img", 1000)
    with source.open("r+b") as data:
        data.seek(-1, os.SEEK_END)
        data.write(b"\7")
    cubekiln("convert", source, name)
    try:
        assert (tmp_path / name).stat().st_size > 10**9
        assert files.values(tmp_path / name, lines=999, samples=1023)[0, 0, -2:].tolist() == [0, 7]
    finally:
        (tmp_path / name).unlink()


def test_a_file_size_limit_leaves_the_old_output(cubekiln, files, cube):
    files.convert(SAMPLES / "names_only.img", cube.with_name("out.img"))
    before = contents(cube.parent)
    cubekiln.refuses(
        *("convert", cube, "out.img", "--overwrite"),
        saying="size limit",
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000)),
    )
    assert contents(cube.parent) == before


def test_a_read_error_halfway_leaves_the_old_output(files, h5py, tmp_path):
    source, out = tmp_path / "in.h5", tmp_path / "out.img"
    with h5py.File(source, "w") as file:
        values = np.ones((100, 100, 100), "f4")
        dataset = file.create_dataset("cube", data=values, chunks=(10, 100, 100), compression=1)
        dataset.id.write_direct_chunk((80, 0, 0), b"not deflated")
    files.convert(SAMPLES / "names_only.img", out)
    before = contents(tmp_path)
    with pytest.raises(RuntimeError, match="cannot read lines"):
        files.convert(source, out, axes="bip", memory="4M", overwrite="on")
    assert contents(tmp_path) == before


def test_a_kill_leaves_the_old_output(cubekiln, files, tmp_path):
    source = sparse_cube(tmp_path / "in.img", 1000)
    folder = tmp_path / "results"
    folder.mkdir()
    files.convert(SAMPLES / "names_only.img", folder / "out.img")
    before = contents(folder)
    with subprocess.Popen(
        [cubekiln.path, "convert", source, folder / "out.img", "--overwrite"]
    ) as job:
        while job.poll() is None and bytes_written(job.pid) < 2**20:
            time.sleep(0.002)
        job.kill()
    assert job.returncode == -signal.SIGKILL
    finished = {name: data for name, data in contents(folder).items() if ".partial" not in name}
    assert finished == before


def bytes_written(process):
    with open(f"/proc/{process}/io") as counters:
        return int(counters.readlines()[1].split()[1])


def test_gdals_one_big_read_does_no_harm(cubekiln, files, cube):
    settings = {"env": {**os.environ, "GDAL_ONE_BIG_READ": "YES"}}
    cubekiln("convert", cube, "out.bil", "--interleave", "bil", **settings)
    cubekiln("convert", "out.bil", "out.tif", "--interleave", "bip", **settings)
    assert_same(files.values(cube.with_name("out.tif")), EXPECTED)
