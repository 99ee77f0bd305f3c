"""Imitations of the kinds of ISOFIT table that the published data lacks."""

import h5py
import netCDF4
import numpy as np

AXES = {"wl": [500, 900], "AERFRAC_2": [0.1, 0.3], "H2OSTR": [1, 2, 3]}
PASSED = np.random.default_rng(1).uniform(0.4, 0.9, (2, 2, 3))


def write_single_part(path, passed, axes=AXES):
    terms = {"rhoatm": 0.02, "sphalb": 0.1, "transm_down_dif": passed, "transm_up_dir": 0.9}
    unused = ("transm_down_dir", "transm_up_dif", "dir-dir", "dir-dif", "dif-dir", "dif-dif")
    with netCDF4.Dataset(path, "w") as file:
        file.RT_mode = "transm"
        for name, nodes in axes.items():
            file.createDimension(name, len(nodes))
            file.createVariable(name, "f8", (name,))[:] = nodes
        file.createVariable("coszen", "f8", ())[:] = 0.8
        file.createVariable("solar_irr", "f8", ("wl",))[:] = 150
        for name, values in (terms | dict.fromkeys(unused, 0)).items():
            file.createVariable(name, "f8", tuple(axes))[:] = values


def test_a_single_part_table_with_an_aerosol_fraction(cubekiln, tmp_path):
    write_single_part(tmp_path / "lut.nc", PASSED)
    cubekiln("import-table", "lut.nc", "table.h5")
    with h5py.File(tmp_path / "table.h5") as table:
        assert list(table["aerosol"]) == AXES["AERFRAC_2"]
        expected = PASSED.transpose(1, 2, 0) * 150 * 0.8 / np.pi
        np.testing.assert_allclose(table["gain"][:], expected, rtol=1e-6)


def test_an_unfinished_run_is_named(cubekiln, tmp_path):
    write_single_part(tmp_path / "lut.nc", PASSED * [[1, 1, 1], [1, 0, 1]])
    cubekiln.refuses("import-table", "lut.nc", "table.h5", saying=["0.3, 2", "unfinished"])


def test_each_sun_of_an_axis_has_its_own_cosine(cubekiln, tmp_path):
    write_single_part(tmp_path / "lut.nc", PASSED[..., None], AXES | {"solar_zenith": [20, 60]})
    cubekiln("import-table", "lut.nc", "table.h5", "--table-at", "solar_zenith=60")
    with h5py.File(tmp_path / "table.h5") as table:
        expected = PASSED.transpose(1, 2, 0) * 150 * 0.5 / np.pi
        np.testing.assert_allclose(table["gain"][:], expected, rtol=1e-6)
        assert float(table["provenance"].attrs["sun_zenith_deg"]) == 60
