"""What the shared library exports and needs, and how the program behaves."""

import os
import pty
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest

from bench.library import BUILD, ROOT

LIBRARY = BUILD / "lib" / "libcubekiln.so.1"


def output_of(*command):
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout


def test_only_our_symbols_are_exported():
    rows = [line.split() for line in output_of("nm", "-D", "--defined-only", LIBRARY).splitlines()]
    names = [name for _, kind, name in rows if kind != "A"]
    assert len(names) > 20
    assert [name for name in names if not name.startswith("ckn_")] == []


def test_the_library_needs_no_driver_and_no_file_library():
    dynamic = output_of("readelf", "-d", LIBRARY)
    assert "NODELETE" in dynamic
    assert not any(name in dynamic for name in ("libcuda", "libgdal", "libhdf5"))


@pytest.mark.parametrize(
    "binary",
    [
        "bin/cubekiln",
        "lib/libcubekiln.so.1",
        "lib/libcubekiln_gdal_io.so",
        "lib/libcubekiln_idl.so",
        "lib/gdalplugins/gdal_CUBEKILN.so",
    ],
)
def test_no_library_is_taken_from_the_current_folder(binary, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("LD_LIBRARY_PATH", raising=False)
    (tmp_path / "libc.so.6").write_text("came with the scene")
    assert "libc.so.6 => /" in output_of("ldd", BUILD / binary)


@pytest.mark.parametrize("module", ["missing", "damaged"])
def test_array_calls_work_without_the_file_module(tmp_path, module):
    (tmp_path / "lib").mkdir()
    shutil.copy(LIBRARY, tmp_path / "lib")
    if module == "damaged":
        (tmp_path / "lib" / "libcubekiln_gdal_io.so").write_text("not a library")
    program = """if True:
        import numpy as np
        from bench.library import Library
        library, out = Library(), np.zeros(1, "f4")
        try:
            library.run("info", {"cube": "cube.img"})
        except RuntimeError as error:
            print(error)
        terms = np.array([0, 1, 10, 0.25], "f4")
        library.run("lookup", {"radiance": out + 11, "atmosphere": terms, "reflectance": out})
        print(f"{out[0]:.4f}")
        """
    environment = {**os.environ, "CUBEKILN_BUILD": str(tmp_path)}
    printed = subprocess.check_output([sys.executable, "-c", program], cwd=ROOT, env=environment)
    assert b"files need GDAL and HDF5" in printed
    assert printed.endswith(b"0.8000\n")


def test_exit_statuses_and_help(cubekiln):
    cubekiln.refuses("frobnicate", saying="unknown command", status=2)
    cubekiln.refuses("lookup", "only-one", saying="required", status=2)
    cubekiln.refuses("info", "cube.img", "--colour", "red", saying="--colour", status=2)
    cubekiln.refuses("info", "cube.img", "--threads", "-1", saying="0 to 65536", status=2)
    cubekiln.refuses("info", "cube.img", saying="cube.img")
    assert "cubekiln lookup radiance.hdr" in cubekiln.attempt("lookup", "--help").stdout


def test_a_report_that_cannot_be_written_is_a_failure(cubekiln):
    command = [cubekiln.path, "devices", "--json"]
    with Path("/dev/full").open("wb") as full:
        done = subprocess.run(command, stdout=full, stderr=subprocess.PIPE, check=False)
    assert done.returncode == 1
    assert b"cannot write the report" in done.stderr


@pytest.fixture
def long_job(cubekiln, tmp_path):
    """A command that takes a second or so: noise is slow on one thread."""
    np.save(tmp_path / "ground.npy", np.full((600, 500, 100), 1, "u1"))
    np.save(tmp_path / "b.npy", np.tile(np.array([0, 1, 10, 0.25], "f4"), (2, 100, 1)))
    np.save(tmp_path / "levels.npy", np.array([1.0, 2.0]))
    words = "simulate ground.npy out.npy --atmosphere b.npy --vapor-levels levels.npy --vapor 1"
    return [cubekiln.path, *words.split(), "--snr", "9", "--threads", "1", "--device", "cpu"]


def test_ctrl_c_leaves_the_old_output_and_nothing_else(long_job, tmp_path):
    (tmp_path / "out.npy").write_text("old")
    before = set(tmp_path.iterdir())
    with subprocess.Popen([*long_job, "--overwrite"], cwd=tmp_path, stderr=subprocess.PIPE) as job:
        while job.poll() is None and not is_writing(job.pid):
            time.sleep(0.002)
        job.send_signal(signal.SIGINT)
        assert b"cancelled" in job.stderr.read()
    assert job.returncode == 1
    assert set(tmp_path.iterdir()) == before
    assert (tmp_path / "out.npy").read_text() == "old"


def is_writing(pid):
    with open(f"/proc/{pid}/io") as counters:
        return int(counters.read().split("wchar:")[1].split()[0]) > 10**6


def test_a_terminal_gets_a_bar_and_a_closing_line(long_job, tmp_path):
    screen, terminal = pty.openpty()
    subprocess.run(long_job, cwd=tmp_path, stderr=terminal, check=True, timeout=120)
    shown = os.read(screen, 1 << 16).decode()
    assert "simulate [#" in shown
    assert " left" in shown
    assert "on cpu" in shown
    piped = subprocess.run(
        [*long_job, "--overwrite", "--lines", "0:9", "--quiet"],
        cwd=tmp_path,
        capture_output=True,
        check=True,
    )
    assert piped.stdout + piped.stderr == b""
