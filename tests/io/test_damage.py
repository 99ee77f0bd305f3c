"""Damaged and changing inputs are refused, and the host lives on."""

import ctypes
import os
import signal
import subprocess
import sys
import tarfile
import threading
import time
import zipfile

import numpy as np
import pytest
from support.cubes import LARGE, V, assert_same, write_envi

from bench.library import BUILD, Library


def spoil(path):
    with path.open("r+b") as file:
        file.seek(path.stat().st_size // 2)
        file.write(bytes(100))


@pytest.mark.parametrize("packing", [zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED])
@pytest.mark.parametrize("name", ["b.img", "b.tif", "b.npy"])
def test_a_damaged_zip_member(files, tmp_path, packing, name):
    files.convert(write_envi(tmp_path / "a.img", LARGE, wavelengths=None), tmp_path / name)
    with zipfile.ZipFile(tmp_path / "c.zip", "w", packing) as archive:
        for path in tmp_path.glob("b.*"):
            archive.write(path, f"scène/{path.name}")
    member = f"/vsizip/{tmp_path}/c.zip/scène/{name}"
    assert_same(files.values(member), LARGE)
    spoil((tmp_path / "c.zip").rename(tmp_path / "d.zip"))
    with pytest.raises(RuntimeError, match=r"CRC|cannot read"):
        files.values(member.replace("c.zip", "d.zip"), lines=0)


def test_a_damaged_tarball(files, tmp_path):
    header = write_envi(tmp_path / "a.img", LARGE, wavelengths=None)
    with tarfile.open(tmp_path / "c.tgz", "w:gz", compresslevel=0) as archive:
        for path in (header, tmp_path / "a.img"):
            archive.add(path, path.name)
    assert_same(files.values(f"/vsitar/{tmp_path}/c.tgz/a.img"), LARGE)
    spoil((tmp_path / "c.tgz").rename(tmp_path / "d.tgz"))
    files.refuses(f"/vsitar/{tmp_path}/d.tgz/a.img", "CRC")


@pytest.mark.parametrize(
    ("name", "options", "victim"),
    [
        ("c.pix", "-co INTERLEAVING=TILED", "c.pix"),
        ("c.pix", "-co INTERLEAVING=TILED -co COMPRESSION=RLE", "c.pix"),
        ("c.pix", "-co INTERLEAVING=FILE", "c.001"),
        ("c.gpkg", "-a_srs EPSG:32611 -a_ullr 0 600 600 0", "c.gpkg"),
        ("c.tif", "-co TILED=YES", "c.tif"),
        ("c.img", "-of HFA -co USE_SPILL=YES", "c.ige"),
    ],
)
def test_a_cut_file_is_whole_or_refused(files, gdal, tmp_path, name, options, victim):
    image = np.random.default_rng(1).uniform(1, 2, (600, 600, 1)).astype("f4")
    write_envi(tmp_path / "a.img", image, "<f4", wavelengths=None)
    gdal.Translate(str(tmp_path / name), str(tmp_path / "a.img"), options=options)
    gdal.Translate(str(tmp_path / "c.vrt"), str(tmp_path / name))
    assert_same(files.values(tmp_path / name), image)
    size, refusals = (tmp_path / victim).stat().st_size, 0
    for share in (0.999, 0.96, 0.8, 0.5):
        os.truncate(tmp_path / victim, int(size * share))
        for path in (name, "c.vrt"):
            try:
                found = files.values(tmp_path / path)
            except RuntimeError:
                refusals += 1
            else:
                assert_same(found, image)
    assert refusals >= 2


@pytest.mark.parametrize("change", ["rewrite", "replace", "header"])
def test_an_input_that_changes_during_the_job(tmp_path, change):
    header = write_envi(tmp_path / "a.img", LARGE, wavelengths=None)
    victim = header if change == "header" else tmp_path / "a.img"
    os.utime(victim, (0, 0))

    @ctypes.CFUNCTYPE(ctypes.c_int, ctypes.c_double, ctypes.c_char_p, ctypes.c_void_p)
    def meddle(fraction, _message, _data):
        if 0 < fraction < 1:
            target = tmp_path / "b" if change == "replace" else victim
            target.write_bytes(victim.read_bytes())
            target.rename(victim)
        return 1

    library = Library()
    library._c.ckn_context_set_progress(library._context, meddle, None)
    with pytest.raises(RuntimeError, match=f"{victim.name}: it changed while it was read"):
        library.run("convert", {"cube": header, "converted": tmp_path / "o.npy"}, memory="2M")
    assert not list(tmp_path.glob("o.*"))


@pytest.mark.parametrize("name", ["flight%20scene_10.h5", "100%s%n/a_0.hdf5", "50%.h5"])
def test_a_percent_sign_in_an_hdf5_path(cubekiln, tmp_path, name):
    (tmp_path / name).parent.mkdir(exist_ok=True)
    cubekiln("convert", write_envi(tmp_path / "a.img"), name)
    for source in (name, f'HDF5:"{name}"://converted'):
        cubekiln("convert", source, "b.npy", "--overwrite")
        assert_same(np.load(tmp_path / "b.npy"), V)


def fork_beside_a_working_thread():
    """Runs in a process of its own."""
    stop = threading.Event()

    def convert(name):
        Library().run("convert", {"cube": "a.h5", "converted": name}, overwrite=True)

    def work():
        while not stop.is_set():
            convert("busy.tif")

    threading.Thread(target=work).start()
    try:
        for _ in range(30):
            time.sleep(0.007)
            if os.fork() == 0:
                signal.alarm(20)
                convert("child.tif")
                os._exit(0)
            assert os.wait()[1] == 0
    finally:
        stop.set()


def test_a_fork_beside_a_working_thread(files, tmp_path):
    files.convert(write_envi(tmp_path / "a.img", LARGE, wavelengths=None), tmp_path / "a.h5")
    environment = {**os.environ, "PYTHONPATH": ":".join(sys.path), "CUBEKILN_BUILD": str(BUILD)}
    subprocess.run([sys.executable, __file__], cwd=tmp_path, env=environment, check=True)
    assert_same(files.values(tmp_path / "child.tif"), LARGE)


def test_the_report_is_fresh_after_an_early_refusal(tmp_path):
    library = Library()
    for operation, operands in [("nonsense", {}), ("info", {"cube": np.ones((0, 2), "f4")})]:
        assert library.run("info", {"cube": write_envi(tmp_path / "a.img")})["bands"] == 12
        with pytest.raises(RuntimeError):
            library.run(operation, operands, **{"": "no name"})
        assert "bands" not in library.report()


if __name__ == "__main__":
    fork_beside_a_working_thread()
