"""Work grows only as the job does. It is counted in bytes read, which no other load sways."""

import gzip
import zipfile

import numpy as np
import pytest
from support.cubes import V, assert_same, bytes_read, write_envi

CUBE = np.random.default_rng(1).uniform(1, 2, (512, 128, 32)).astype("f4")


def passes_to_read(files, path, stored):
    """How many times over the file `stored` is read in slabs of a few lines, counting what
    comes back from a scratch file."""
    found = np.empty_like(CUBE)
    files.info(path)
    before = bytes_read()
    files.convert(path, found, interleave="bip", memory="8M")
    passes = (bytes_read() - before) / stored.stat().st_size
    assert_same(found, CUBE)
    return passes


@pytest.mark.parametrize("packing", ["gzip", "zip", "vrt.zip"])
def test_packed_bsq_is_unpacked_only_to_be_checked_and_read(files, gdal, tmp_path, packing):
    header = write_envi(tmp_path / "a.img", CUBE, "<f4", "bsq", wavelengths=None)
    packed = tmp_path / f"b.{packing}"
    if packing == "gzip":
        packed.write_bytes(gzip.compress((tmp_path / "a.img").read_bytes(), 1))
        (tmp_path / "b.hdr").write_text(header.read_text() + "file compression = 1\n")
    else:
        with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
            for name in ("a.img", "a.hdr"):
                archive.write(tmp_path / name, name)
    path = packed if packing == "gzip" else f"/vsizip/{packed}/a.img"
    if packing == "vrt.zip":
        gdal.Translate(str(tmp_path / "b.vrt"), path)
        path = tmp_path / "b.vrt"
    assert passes_to_read(files, path, packed) < 5


@pytest.mark.parametrize("interleave", ["BAND", "PIXEL"])
def test_a_vrt_decodes_tall_strips_once(files, gdal, tmp_path, interleave):
    write_envi(tmp_path / "a.img", CUBE, "<f4", wavelengths=None)
    options = f"-co COMPRESS=DEFLATE -co ZLEVEL=1 -co BLOCKYSIZE=512 -co INTERLEAVE={interleave}"
    gdal.Translate(str(tmp_path / "b.tif"), str(tmp_path / "a.img"), options=options)
    gdal.Translate(str(tmp_path / "b.vrt"), str(tmp_path / "b.tif"))
    assert passes_to_read(files, tmp_path / "b.vrt", tmp_path / "b.tif") < 2.5


def test_neighbours_are_found_in_a_crowded_folder(files, tmp_path):
    for number in range(300):
        (tmp_path / f"{number}.jpg").touch()
    assert_same(files.values(write_envi(tmp_path / "odd.cube")), V)
    np.savetxt(tmp_path / "run.gain", [4] * 12)
    assert_same(files.values(write_envi(tmp_path / "run_rdn.img")), V / 4)

    write_envi(tmp_path / "other.dat", V + 1, "<f4")
    files.convert(tmp_path / "odd.cube", tmp_path / "other.img", overwrite=True)
    files.convert(tmp_path / "other.dat", tmp_path / "odd.img", overwrite=True)
    for name, expected in [("other.dat", V + 1), ("other.img", V), ("odd.cube", V)]:
        assert_same(files.values(tmp_path / name), expected)
