"""sense and recover on files."""

import math

import numpy as np
import pytest
from support.cubes import write_envi

MASK = 2**64 - 1
DIAGNOSTICS = ("iterations", "residual", "correlation", "noise_variance", "status", "retries")


def split_mix(state):
    while True:
        state = (state + 0x9E3779B97F4A7C15) & MASK
        bits = ((state ^ (state >> 30)) * 0xBF58476D1CE4E5B9) & MASK
        bits = ((bits ^ (bits >> 27)) * 0x94D049BB133111EB) & MASK
        yield bits ^ (bits >> 31)


def branches(seed, count):
    return [bits for _, bits in zip(range(count), split_mix(seed), strict=False)]


def normal(random):
    while True:
        u, v = (((next(random) >> 11) + 1) / 2**53 for _ in range(2))
        value = (v - 0.5) * 1.75 / u
        if value**2 <= -4 * math.log(u):
            return value


def sign(random):
    return -1 if next(random) >> 63 else 1


def smooth(*shape):
    return 100 + np.random.default_rng(2).normal(size=shape).cumsum(-1)


def test_the_generator_is_split_mix():
    assert next(split_mix(0)) == 0xE220A8397B1DCDAF


@pytest.mark.parametrize(("distribution", "draw"), [("gaussian", normal), ("bernoulli", sign)])
def test_seeded_matrices_follow_the_documented_recipe(cubekiln, tmp_path, distribution, draw):
    size = ("--measurements", 11, "--length", 23)
    cubekiln("sensing-matrix", "phi.npy", *size, "--distribution", distribution, "--seed", 7)
    values = [[draw(split_mix(seed)) for seed in branches(row, 23)] for row in branches(7, 11)]
    expected = (np.array(values) / math.sqrt(11)).astype(np.float32)
    np.testing.assert_array_equal(np.load(tmp_path / "phi.npy"), expected)


def test_an_image_goes_there_and_back(cubekiln, tmp_path, device):
    image = smooth(9, 100)
    np.save(tmp_path / "image.npy", image)
    cubekiln("sense", "image.npy", "bernoulli:50x100", "y.tif", "--device", device)
    outputs = ("--diagnostics", "rows.csv", "--weights", "weights.npy")
    report = cubekiln("recover", "y.tif", "bernoulli:50x100", "x.npy", *outputs, "--device", device)
    assert report["rows"] == 9
    assert np.abs(np.load(tmp_path / "x.npy") - image).mean() < 1
    assert np.load(tmp_path / "weights.npy").shape == (9, 2)
    rows = np.genfromtxt(tmp_path / "rows.csv", delimiter=",", names=True)
    assert (rows.shape, rows.dtype.names) == ((9,), DIAGNOSTICS)
    assert (rows["residual"] < 1e-9).all()


@pytest.mark.parametrize(("along", "length", "rows"), [("sample", 7, 5 * 12), ("band", 12, 5 * 7)])
def test_a_cubes_diagnostics_have_a_line_for_each_row(cubekiln, tmp_path, along, length, rows):
    write_envi(tmp_path / "y.img")
    options = ("--along", along, "--diagnostics", "rows.csv", "--iterations", 1)
    cubekiln("recover", "y.img", f"gaussian:{length}x20", "x.npy", *options)
    titles, *lines = (tmp_path / "rows.csv").read_text().splitlines()
    assert titles == ",".join(DIAGNOSTICS)
    assert [line.split(",")[0] for line in lines] == ["1"] * rows


@pytest.mark.parametrize("extension", ["npy", "img", "tif", "h5"])
def test_spectra_are_rows_in_each_format(cubekiln, tmp_path, device, extension):
    cube = smooth(3, 5, 40)
    phi = np.random.default_rng(1).normal(size=(18, 40))
    np.save(tmp_path / "cube.npy", cube)
    np.save(tmp_path / "phi.npy", phi)
    np.save(tmp_path / "flat.npy", cube.reshape(15, 40) @ phi.T)
    spectra = ("--along", "band", "--device", device)
    cubekiln("sense", "cube.npy", "phi.npy", f"y.{extension}", *spectra)
    cubekiln("recover", f"y.{extension}", "phi.npy", "x.npy", "--block", 10, *spectra)
    cubekiln("recover", "flat.npy", "phi.npy", "rows.npy", "--block", 10, "--device", "cpu")
    expected = np.load(tmp_path / "rows.npy").reshape(cube.shape)
    np.testing.assert_allclose(np.load(tmp_path / "x.npy"), expected, rtol=1e-8)


def test_a_dictionary_has_its_atoms_in_columns(cubekiln, tmp_path):
    random = np.random.default_rng(4)
    atoms, phi = random.normal(size=(40, 60)), random.normal(size=(30, 40))
    signal = atoms[:, 20:25] @ np.arange(1, 6)
    for name, array in {"atoms": atoms, "phi": phi, "y": phi @ signal}.items():
        np.save(tmp_path / f"{name}.npy", array)
    options = ("--dictionary", "atoms.npy", "--block", 5, "--prune", 1e-3, "--iterations", 100)
    report = cubekiln("recover", "y.npy", "phi.npy", "x.npy", *options)
    assert report["rows_converged"] == 1
    np.testing.assert_allclose(np.load(tmp_path / "x.npy").ravel(), signal, atol=1e-7)


def test_a_bad_row_is_a_warning_and_a_bad_matrix_an_error(cubekiln, tmp_path):
    y = smooth(3, 20)
    y[1, 4] = np.nan
    np.save(tmp_path / "y.npy", y)
    done = cubekiln.attempt("recover", "y.npy", "gaussian:20x45", "x.npy")
    assert done.returncode == 0
    assert "1 of 3 rows hold NaN" in done.stderr
    assert np.isnan(np.load(tmp_path / "x.npy")).any(1).tolist() == [False, True, False]
    cubekiln.refuses("recover", "y.npy", "gaussian:45x20", "z.npy", saying="20 values, expected 45")
    assert not (tmp_path / "z.npy").exists()


def test_spectra_come_back_from_a_csv_of_their_measurements(cubekiln, tmp_path):
    np.save(tmp_path / "cube.npy", np.random.default_rng(3).random((1, 5, 16)))
    for name in ("y.npy", "y.csv"):
        cubekiln("sense", "cube.npy", "gaussian:8x16:1", name, "--along", "band")
        cubekiln("recover", name, "gaussian:8x16:1", f"{name}.npy", "--along", "band")
    np.testing.assert_allclose(*(np.load(tmp_path / f"y.{kind}.npy") for kind in ("npy", "csv")))


def test_regular_subsampling_is_filled_in(cubekiln, tmp_path, device):
    signal = 2 + np.sin(np.arange(128) / 9)[None]
    np.save(tmp_path / "phi.npy", np.eye(128)[::2])
    np.save(tmp_path / "y.npy", signal[:, ::2])
    job = ["recover", "y.npy", "phi.npy", "x.npy", "--device", device, "--overwrite"]
    assert "learnt no correlation" in cubekiln(*job, "--scaling", "reference")["warnings"][0]
    assert not cubekiln(*job)["warnings"]
    np.testing.assert_allclose(np.load(tmp_path / "x.npy"), signal, atol=0.3)


def test_numbered_titles_above_a_matrix_are_refused(cubekiln, tmp_path):
    (tmp_path / "phi.csv").write_text("0,1,2,3\n1,0,1,0\n")
    np.save(tmp_path / "x.npy", np.ones((2, 4)))
    cubekiln.refuses("sense", "x.npy", "phi.csv", "y.npy", saying="may be titles")
