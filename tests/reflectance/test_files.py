"""Tables, the lookup and the correction on files that the tests make."""

import shutil
import subprocess
from pathlib import Path

import h5py
import numpy as np
import pytest
from support.cubes import write_envi
from support.modtran import channel_file, write_runs

from bench.library import Library
from bench.sky import Sky

VERSION_1_TABLE = Path(__file__).parent / "table_version_1.h5"
SKY = Sky.for_bands(126)
MAP_INFO = "map info = {UTM, 1, 1, 500000, 4000000, 5, 5, 11, North, WGS-84}"


def write_cube(path, values, wavelengths, extra=""):
    """`values` is [line, band, sample]."""
    cube, header = values.transpose(0, 2, 1), f"{extra}\n{MAP_INFO}\n"
    write_envi(path, cube, "<f4", "bil", header, list(wavelengths))


@pytest.fixture
def radiance(cubekiln, tmp_path):
    """table.h5 and scene.img: a ground of 0.3 under 2 g/cm², with one pixel missing."""
    for name, array in {
        "b": SKY.terms,
        "levels": SKY.nodes,
        "nm": SKY.wavelengths,
        "fwhm": np.full(126, 16.0),
    }.items():
        np.save(tmp_path / f"{name}.npy", array)
    cubekiln("save-table", "b.npy", "levels.npy", "nm.npy", "table.h5", "--fwhm", "fwhm.npy")
    _, path, gain, albedo = SKY.terms[3].T
    values = np.tile((path + gain * 0.3 / (1 - albedo * 0.3))[:, None], (20, 1, 30))
    values[1, :, 2] = -9999
    write_cube(tmp_path / "scene.img", values, SKY.wavelengths, "data ignore value = -9999")
    return values


@pytest.fixture
def modtran(tmp_path):
    return write_runs(tmp_path / "runs")


def test_a_table_of_format_version_1_opens_whole(cubekiln, tmp_path):
    report = cubekiln("load-table", VERSION_1_TABLE, "b.npy", "--levels", 2, "--aerosol", 0.2)
    assert (report["wavelengths_nm"], report["fwhm_nm"]) == ([500, 900], [9.4, 9.4])
    assert (report["aerosol_nodes"], report["vapor_nodes"]) == ([0.1, 0.3], [1, 2])
    np.testing.assert_allclose(
        np.load(tmp_path / "b.npy")[:, 1], [[0, 0.2, 30, 0.1], [0, 0.4, 30, 0.1]], rtol=1e-6
    )


def test_modtran_files_give_that_table(cubekiln, modtran, tmp_path):
    cubekiln("import-table", modtran, "table.h5")
    with h5py.File(tmp_path / "table.h5") as made, h5py.File(VERSION_1_TABLE) as kept:
        assert made.attrs["format_version"] == 1
        assert made["provenance"].attrs["model"] == b"MODTRAN"
        np.testing.assert_allclose(made["direct_up"][:], made["gain"][:] * 0.5 / 0.75, rtol=1e-6)
        for name in set(kept) - {"provenance"}:
            np.testing.assert_array_equal(made[name][:], kept[name][:])
    assert cubekiln("load-table", modtran, "b.npy")["aerosol"] == 0.1
    cubekiln.refuses("load-table", modtran, "c.npy", "--aerosol", 0.5, saying="0.1 to 0.3")


def test_damaged_tables_are_refused(cubekiln, modtran, tmp_path):
    victim = modtran / "LUT_H2OSTR-2.0000_AOT550-0.3000.chn"
    for text, phrase in [
        (channel_file(0, 1e-6)[:-60], "cut short"),
        (channel_file(0.5, 1e-6), "albedo of 0"),
        ("", "no channel rows"),
    ]:
        victim.write_text(text)
        cubekiln.refuses("import-table", modtran, "out.h5", saying=[victim.name, phrase])
    victim.unlink()
    cubekiln.refuses("import-table", modtran, "out.h5", saying="no run for H2OSTR 2, AOT550 0.3")

    shutil.copy(VERSION_1_TABLE, tmp_path / "newer.h5")
    with h5py.File(tmp_path / "newer.h5", "r+") as table:
        table.attrs["format_version"] = 3
    cubekiln.refuses("import-table", "newer.h5", "out.h5", saying="version '3'")
    (tmp_path / "short.h5").write_bytes(VERSION_1_TABLE.read_bytes()[:3000])
    done = cubekiln.attempt("import-table", "short.h5", "out.h5")
    assert (
        done.stderr == "cubekiln: short.h5: it is not an HDF5 or netCDF-4 file, or is cut short\n"
    )
    assert not (tmp_path / "out.h5").exists()


@pytest.mark.parametrize("interleave", ["bil", "bip", "bsq"])
def test_lookup_streams_a_window_within_its_memory(
    cubekiln, radiance, device, tmp_path, interleave
):
    cubekiln("convert", "scene.hdr", "cube.img", "--interleave", interleave)
    window = ["--lines", "1:18", "--samples", "2:21", "--bands", "10:99", "--memory", "400K"]
    report = cubekiln(
        "lookup",
        "cube.img",
        "out.h5",
        "--table",
        "table.h5",
        "--levels",
        8,
        "--keep-bad-bands",
        *window,
        "--device",
        device,
    )
    assert report["slabs"] > 18
    assert report["host_bytes"] <= 400 * 1024
    with h5py.File(tmp_path / "out.h5") as result:
        found = result["reflectance"][:]
        np.testing.assert_allclose(result["vapor"][:], np.arange(1, 9) / 2)
        np.testing.assert_allclose(result["wavelength"][:], SKY.wavelengths[10:100])
    assert found.shape == (18, 8, 90, 20)
    assert np.isnan(found[0, :, :, 0]).all()
    assert np.isnan(found).sum() == 8 * 90
    np.testing.assert_allclose(found[1:, 3], 0.3, rtol=1e-5)


def test_bands_must_match_the_table(cubekiln, radiance, tmp_path):
    write_cube(tmp_path / "near.img", radiance, SKY.wavelengths + 1.5)
    assert cubekiln("lookup", "near.img", "near.h5", "--table", "table.h5")[
        "band_offset_nm"
    ] == pytest.approx(1.5)
    write_cube(tmp_path / "far.img", radiance, SKY.wavelengths + 1.7)
    cubekiln.refuses(
        "lookup", "far.img", "far.h5", "--table", "table.h5", saying=["381.70 nm", "380.00 nm"]
    )


def test_a_band_without_gain_is_bad_at_every_level(cubekiln, radiance, tmp_path):
    with h5py.File(tmp_path / "table.h5", "r+") as table:
        table["gain"][0, 5, 7] = 0
    cubekiln("lookup", "scene.img", "out.npy", "--table=table.h5", "--lines=0", "--keep-bad-bands")
    assert np.isnan(np.load(tmp_path / "out.npy")).all(axis=(0, 1, 3)).nonzero()[0].tolist() == [7]
    assert 7 in cubekiln("correct", "scene.img", "out.img", "--table", "table.h5")["bad_bands"]


def test_likely_slips_are_pointed_out(cubekiln, radiance):
    lookup = ["lookup", "scene.img", "out.h5"]
    cubekiln.refuses(*lookup, "--atmosphere", "table.h5", saying="goes in the option table")
    report = cubekiln(*lookup, "--table", "table.h5", "--interleave", "bip")
    assert any("interleave: it has no effect" in warning for warning in report["warnings"])


def test_a_lookup_too_large_for_the_disk_is_refused_first(cubekiln, radiance, tmp_path):
    write_cube(tmp_path / "long.img", radiance, SKY.wavelengths)
    header = tmp_path / "long.hdr"
    header.write_text(header.read_text().replace("lines = 20", "lines = 2000000"))
    subprocess.run(
        ["truncate", "-s", str(2000000 * 126 * 30 * 4), tmp_path / "long.img"], check=True
    )
    cubekiln.refuses(
        "lookup", "long.img", "out.h5", "--table", "table.h5", "--levels", 10000, saying="275.0 TiB"
    )


@pytest.mark.parametrize("suffix", [".img", ".tif", ".h5"])
def test_outputs_keep_the_metadata_and_say_how_they_were_made(
    cubekiln, radiance, device, tmp_path, suffix
):
    options = ["--table", "table.h5", "--output-type", "int16", "--device", device]
    report = cubekiln("correct", "scene.hdr", f"out{suffix}", *options)
    assert (report["pixels"], report["no_data_pixels"]) == (600, 1)
    out, state = cubekiln("info", f"out{suffix}"), cubekiln("info", f"out_state{suffix}")
    assert out["geotransform"] == state["geotransform"] == [500000, 5, 0, 4000000, 0, -5]
    assert out["wavelengths_nm"] == pytest.approx(SKY.wavelengths)
    assert out["fwhm_nm"] == pytest.approx([16] * 126)
    opaque = SKY.wavelengths[out["bad_bands"]]
    assert np.minimum(abs(opaque - 1380), abs(opaque - 1880)).max() < 60
    assert len(opaque) >= 5
    assert all(
        word in str(out["provenance"])
        for word in ("table.h5", "output-type=int16", "cubekiln_version")
    )

    cubekiln("convert", f"out{suffix}", "values.npy")
    values = np.load(tmp_path / "values.npy")
    assert np.isnan(values[1, 2]).all()
    np.testing.assert_allclose(np.delete(values[2:], out["bad_bands"], 2), 0.3, atol=2e-4)
    cubekiln(
        "correct",
        "scene.hdr",
        "again.npy",
        "--table",
        "table.h5",
        "--vapor-map",
        f"out_state{suffix}",
    )
    np.testing.assert_allclose(np.load(tmp_path / "again_state.npy")[2:, :, 0], 2, atol=1e-3)


def test_the_quicklook_does_not_depend_on_the_slabs(cubekiln, radiance, device, tmp_path):
    image = pytest.importorskip("PIL.Image")
    common = ["--table", "table.h5", "--device", device]
    cubekiln("correct", "scene.hdr", "a.img", "--quicklook", "a.png", *common)
    assert (
        cubekiln(
            "correct", "scene.hdr", "b.img", "--quicklook", "b.png", "--memory", "200K", *common
        )["slabs"]
        > 20
    )
    whole, cut = (np.asarray(image.open(tmp_path / name)) for name in ("a.png", "b.png"))
    np.testing.assert_array_equal(whole, cut)
    assert whole.shape[1:] == (1220, 3)
    assert len(np.unique(whole.reshape(-1, 3), axis=0)) > 100


def test_two_outputs_may_not_share_a_header(cubekiln, radiance, tmp_path):
    words = ["correct", "scene.hdr", "out.img", "--table", "table.h5", "--state", "out.dat"]
    cubekiln.refuses(*words, "--overwrite", saying="would write over state")
    assert list(tmp_path.glob("out*")) == []


@pytest.mark.parametrize("dead", [0, np.nan])
def test_vapor_is_found_without_a_dead_band(cubekiln, radiance, tmp_path, device, dead):
    band = np.abs(SKY.wavelengths - 1130).argmin()
    radiance[:, band] = dead
    write_cube(tmp_path / "dead.img", radiance, SKY.wavelengths, "data ignore value = -9999")
    whole = cubekiln("correct", "scene.img", "a.npy", "--table", "table.h5", "--device", device)
    report = cubekiln("correct", "dead.img", "c.npy", "--table", "table.h5", "--device", device)
    assert f"band {band} is dead" in report["warnings"][0]
    assert report["vapor_mean"] == pytest.approx(whole["vapor_mean"], abs=0.01)


def test_a_file_whose_lines_are_fastest_gives_what_its_bil_does(radiance, tmp_path):
    bil = (radiance * np.linspace(0.5, 1, 20 * 30).reshape(20, 1, 30)).astype(np.float32)
    np.save(tmp_path / "turned.npy", np.ascontiguousarray(bil.transpose(1, 2, 0)))
    library = Library()

    def result(operation, cube, terms, **options):
        operands = {"radiance": cube, **terms}
        out = np.empty(*library.output_layout(operation, "reflectance", operands, **options))
        library.run(operation, {**operands, "reflectance": out}, **options)
        return out

    for operation, terms, axes in [
        ("correct", SKY.operands(), (1, 2, 0)),
        ("lookup", {"atmosphere": SKY.terms}, (0, 1, 2, 3)),
    ]:
        np.testing.assert_array_equal(
            result(operation, tmp_path / "turned.npy", terms, axes="band,sample,line"),
            result(operation, bil, terms, layout="bil").transpose(axes),
        )
