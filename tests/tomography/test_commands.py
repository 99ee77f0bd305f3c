"""The tomography commands on files, and their exports as SciPy reads them."""

import zipfile

import numpy as np
import pytest
import scipy.sparse
from support.cubes import write_envi

SWEEP = "--count 5 --arc 40 --source-to-axis 60 --source-to-detector 64 --pitch 0.3 --offset 0,3"
PLACE = ["--views", "views.csv", "--voxel", "0.25,0.25,1", "--corner", "-4,0.1,2"]
BINS, SIZE = ["--bins", "40,24"], ["--size", "32,20,6"]


@pytest.fixture
def volume(cubekiln, tmp_path):
    cubekiln("make-views", "views.csv", *SWEEP.split())
    values = np.random.default_rng(1).random((6, 20, 32), np.float32)
    np.save(tmp_path / "volume.npy", values)
    return values


def assert_close(found, expected, tolerance):
    assert np.abs(found - expected).max() <= tolerance * np.abs(expected).max()


@pytest.mark.parametrize("model", ["exact", "joseph"])
def test_scipy_applies_the_saved_matrix_alike(cubekiln, tmp_path, volume, device, model):
    common = [*PLACE, "--model", model, "--device", device]
    report = cubekiln("save-matrix", "a.npz", *BINS, *SIZE, *common)
    cubekiln("project", "volume.npy", "data.npy", *BINS, *common)
    cubekiln("backproject", "data.npy", "back.npy", *SIZE, *common)
    assert zipfile.ZipFile(tmp_path / "a.npz").testzip() is None
    matrix = scipy.sparse.load_npz(tmp_path / "a.npz")
    data, back = np.load(tmp_path / "data.npy"), np.load(tmp_path / "back.npy")
    assert (data.shape, back.shape) == ((5, 24, 40), volume.shape)
    assert (matrix.nnz, matrix.has_canonical_format) == (report["entries"], True)
    assert_close(data.ravel(), matrix @ volume.ravel(), 1e-5)
    assert_close(back.ravel(), matrix.T @ data.ravel(), 1e-5)


def test_the_cpu_counts_a_sample_at_the_source_as_the_matrix_does(cubekiln, tmp_path):
    # The source lies in the middle of a layer, where only rounding decides.
    np.save(tmp_path / "views.npy", [[1.0, -1, 2, 4, -7, -1, 1, -1, 0, -1, -1, 1]])
    np.save(tmp_path / "ones.npy", np.ones((140, 33, 2), "f4"))
    common = ["--views", "views.npy", "--bins", "31,31", "--model", "joseph", "--device", "cpu"]
    cubekiln("save-matrix", "a.npz", "--size", "2,33,140", *common)
    cubekiln("project", "ones.npy", "data.npy", *common)
    sums = scipy.sparse.load_npz(tmp_path / "a.npz").sum(axis=1).A1
    assert_close(np.load(tmp_path / "data.npy").ravel(), sums, 1e-5)


@pytest.mark.usefixtures("volume")
def test_a_volume_that_no_ray_meets_is_refused(cubekiln, device):
    cubekiln("project", "volume.npy", "data.npy", *BINS, *PLACE)
    job = ["osem", "data.npy", "found.npy", *SIZE, "--device", device, "--overwrite", *PLACE[:-1]]
    assert not cubekiln(*job, PLACE[-1])["warnings"]
    cubekiln.refuses(*job, "500,0,0", saying="no ray meets it")


def test_osem_reads_other_formats_and_writes_residuals(cubekiln, tmp_path, volume):
    options = [*PLACE, *SIZE, "--subsets", 2, "--iterations", 3]
    for extension in ("npy", "tif", "h5", "img"):
        cubekiln("project", "volume.npy", f"data.{extension}", *BINS, *PLACE)
        report = cubekiln(
            "osem",
            f"data.{extension}",
            f"{extension}.npy",
            *options,
            "--residuals",
            f"{extension}.csv",
        )
        assert np.array_equal(np.load(tmp_path / f"{extension}.npy"), np.load(tmp_path / "npy.npy"))
        assert (
            np.loadtxt(tmp_path / f"{extension}.csv", delimiter=",").tolist() == report["residuals"]
        )
    assert report["residuals"] == sorted(report["residuals"], reverse=True)


def reconstructed(cubekiln, data, *options):
    cubekiln("osem", data, "out.npy", *PLACE, *SIZE, "--iterations", 2, "--overwrite", *options)
    return np.load(cubekiln.folder / "out.npy")


def test_flat_and_dead_are_read_as_the_counts_are(cubekiln, tmp_path, volume):
    cubekiln("project", "volume.npy", "data.npy", *BINS, *PLACE)
    flat = np.random.default_rng(2).integers(5000, 6000, (24, 40)).astype("f4")
    counts = np.ceil(flat * np.exp(-np.load(tmp_path / "data.npy")))
    dead = np.random.default_rng(3).random(counts.shape) < 0.1
    flat[9, 20] = np.nan
    stored = {"counts": counts.T * 4, "flat": np.nan_to_num(flat.T * 4, nan=7), "dead": dead.T}
    for name, array in {"counts": counts, "flat": flat, "dead": dead}.items():
        np.save(tmp_path / f"{name}.npy", array.astype("f4"))
        np.save(tmp_path / f"stored_{name}.npy", stored[name].astype("i2"))
    expected = reconstructed(cubekiln, "counts.npy", "--flat", "flat.npy", "--dead", "dead.npy")
    reading = "--axes sample,line,band --scale 0.25 --no-data 7"
    others = "--flat stored_flat.npy --dead stored_dead.npy"
    found = reconstructed(cubekiln, "stored_counts.npy", *reading.split(), *others.split())
    assert np.array_equal(found, expected)


def test_a_dead_mask_may_have_the_no_data_value_0(cubekiln, tmp_path, volume):
    cubekiln("project", "volume.npy", "data.npy", *BINS, *PLACE)
    dead = np.eye(24, 40, 8, "u1")
    np.save(tmp_path / "dead.npy", dead)
    marking = "data ignore value = 0\n"
    write_envi(tmp_path / "dead.img", dead[..., None], "<u1", extra=marking, wavelengths=None)
    expected = reconstructed(cubekiln, "data.npy", "--dead", "dead.npy")
    assert np.array_equal(reconstructed(cubekiln, "data.npy", "--dead", "dead.img"), expected)
    assert not np.array_equal(reconstructed(cubekiln, "data.npy"), expected)


def test_views_named_txt_are_read_back(cubekiln, tmp_path, volume):
    """Release 1.0 wrote ENVI files under any name."""
    cubekiln("make-views", "other.img", *SWEEP.split())
    (tmp_path / "other.img").rename(tmp_path / "other.txt")
    (tmp_path / "other.hdr").rename(tmp_path / "other.txt.hdr")
    for views in ("views.csv", "other.txt"):
        cubekiln("project", "volume.npy", f"{views}.npy", *BINS, "--views", views)
    assert np.array_equal(np.load(tmp_path / "other.txt.npy"), np.load(tmp_path / "views.csv.npy"))


def test_a_volume_may_exceed_the_working_memory(cubekiln, tmp_path, volume):
    cubekiln("project", "volume.npy", "data.npy", *BINS, *PLACE)
    for command in ("backproject", "osem"):
        cubekiln(command, "data.npy", "whole.npy", *SIZE, *PLACE, "--overwrite")
        cubekiln(command, "data.npy", "small.npy", *SIZE, *PLACE, "--overwrite", "--memory", "8K")
        assert np.array_equal(np.load(tmp_path / "whole.npy"), np.load(tmp_path / "small.npy"))
    cubekiln("project", "volume.npy", "rows.npy", *BINS, *PLACE, "--memory", "8K")
    assert np.array_equal(np.load(tmp_path / "rows.npy"), np.load(tmp_path / "data.npy"))


def test_crossings_make_a_table(cubekiln, tmp_path, volume):
    for name in ("points.csv", "points.npy"):
        cubekiln("crossings", name, *BINS, *SIZE, *PLACE, "--rays", 2420)
    table = np.genfromtxt(tmp_path / "points.csv", delimiter=",", names=True)
    assert table.dtype.names == ("ray", "x", "y", "z", "distance", "voxel")
    assert table["z"][[0, -1]] == pytest.approx([8, 2])
    assert np.array_equal(np.load(tmp_path / "points.npy")[0], table.tolist())


def test_refusals_leave_no_file(cubekiln, tmp_path, volume):
    cubekiln("project", "volume.npy", "data.npy", *BINS, *PLACE)
    (tmp_path / "nan.txt").write_text("0 0 nan 0 0 0 1 0 0 0 1 0\n")
    before = sorted(tmp_path.iterdir())
    cubekiln.refuses("project", "volume.npy", "o.npy", *BINS, "--views", "nan.txt", saying="NaN")
    cubekiln.refuses("project", "volume.npy", "o.npy", *PLACE, saying="bins", status=2)
    cubekiln.refuses("osem", "data.npy", "o.npy", *PLACE, "--size", 90000, saying="bytes")
    cubekiln.refuses("project", "volume.npy", "o.npy", *PLACE, "--bins", 3000000, saying="free")
    cubekiln.refuses("save-matrix", "o.mat", *BINS, *SIZE, *PLACE, saying=".npz", status=2)
    cubekiln.refuses("save-matrix", "o.npz", *BINS, *SIZE, *PLACE, "--memory", "9K", saying="KiB")
    assert sorted(tmp_path.iterdir()) == before


def test_the_fan_matrix_is_astras(cubekiln, tmp_path, published_data):
    folder = published_data / "kernels" / "tomo"
    grid = ["--bins", 48, "--size", "32,24", "--voxel", 0.5]
    cubekiln("save-matrix", "a.npz", "--views", folder / "fan_views.txt", *grid)
    parts = (np.load(folder / f"fan_csr_{part}.npy") for part in ("data", "indices", "indptr"))
    expected = scipy.sparse.csr_matrix(tuple(parts), shape=(24 * 48, 24 * 32))
    assert abs(scipy.sparse.load_npz(tmp_path / "a.npz") - expected).max() <= 2e-3
