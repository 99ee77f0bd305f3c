"""File jobs through the program, and finding it and the library."""

import os
import shutil
import signal
import subprocess
import time
from pathlib import Path

import numpy as np
import pytest
from support.cubes import V, write_envi

ROOT = Path(__file__).resolve().parents[2]

NOT_LOADED = """
check, max(strpos(ckn_read_text('/proc/self/maps'), 'libcubekiln')) lt 0, 'nothing was loaded'
"""
SAME = """
function same_reports, one, other
  compile_opt idl2
  if ~array_equal((one->keys())->toarray(), (other->keys())->toarray()) then return, 0
  foreach value, one, key do if total(key eq ['seconds', 'host_bytes', 'device_bytes']) eq 0 then $
    if ~array_equal(size(value), size(other[key])) || $
      ~array_equal(string(value), string(other[key])) then message, 'they differ in ' + key
  return, 1
end
"""


@pytest.fixture(autouse=True)
def temporary(tmp_path, monkeypatch):
    """IDL's temporary folder, which each test must leave empty."""
    folder = tmp_path / "temporary files"
    folder.mkdir()
    monkeypatch.setenv("IDL_TMPDIR", str(folder))
    yield folder
    assert list(folder.iterdir()) == []


def test_results_reports_warnings_and_errors_are_the_same(gdl, tmp_path, device):
    write_envi(
        tmp_path / "-a 'cube' $HOME; *.img", extra="band names = {a}\nbbl = {0" + ",1" * 11 + "}"
    )
    printed = gdl(
        f"""
        cube = "-a 'cube' $HOME; *.img"
        void = ckn_save_table(rebin([0, 1, 40, 0.1], 4, 3, 2), [1, 2], [500, 600, 700], $
          'a table.h5')
        seen = list()
        for via = 0, 1 do begin
          name = ckn_erode(cube, 'disc:2', output='eroded copy.img', /overwrite, lines='1:3', $
            device='{device}', via_program=via, report=report)
          file_copy, ['eroded copy.img', 'eroded copy.hdr'], strtrim(via, 2) + ['.img', '.hdr']
          check, same_reports(report, ckn_report()), 'the latest report'
          read = ckn_read_cube(cube, bands=[1, 4], interleave='bip', via_program=via, $
            info=info, /quiet)
          B = ckn_load_table('a table.h5', levels=5, vapor_levels=levels, via_program=via)
          said = !null
          foreach wrong, ['"missing.img"', 'cube, colour=3', 'cube, lines=99', 'cube'] do begin
            check, ~execute('x = ckn_convert(' + wrong + ', output=name, via_program=via, /quiet)')
            said = [said, !error_state.msg]
          endforeach
          seen->add, {{report: report, info: info, read: read, B: B, levels: levels, said: said, $
            floats: ckn_info(ckn_convert(name, output='f.img', /overwrite), via_program=via)}}
        endfor
        inside = seen[0]
        outside = seen[1]
        foreach i, [0, 1, 6] do check, same_reports(inside.(i), outside.(i)), 'reports'
        for i = 2, 5 do check, array_equal(size(inside.(i)), size(outside.(i))) && $
          array_equal(inside.(i), outside.(i)), (tag_names(inside))[i]
        void = ckn_erode([1, 2, 3], element='square:1')
        check, ~same_reports(outside.report, ckn_report()), 'a later call has its own report'
        refuses, 'x = ckn_convert(read, output="x.img", /via_program)', 'cube: with VIA_PROGRAM'
        refuses, 'x = ckn_convert(cube, /via_program)', 'converted: with VIA_PROGRAM'
        """,
        SAME,
    )
    assert printed.count("ignored its 1 band names") == 2
    for ending in ("img", "hdr"):
        assert (tmp_path / f"0.{ending}").read_bytes() == (tmp_path / f"1.{ending}").read_bytes()


def test_numbers_reach_the_program_as_they_reach_the_library(gdl, tmp_path):
    write_envi(tmp_path / "cube.img")
    gdl("""
        foreach scale, list(0.1, 1.2345678, 1d / 3, 0.1d + 0.2d, 1e-7, 7b) do begin
          for via = 0, 1 do begin
            name = ckn_convert('cube.img', output='a.img', /overwrite, scale=scale, $
              bands=[1, 4], no_data=-1e20, via_program=via)
            if via eq 0 then header = ckn_read_text('a.hdr')
          endfor
          check, array_equal(ckn_read_text('a.hdr'), header), strjoin(header)
        endforeach
        """)


def test_the_largest_integers_keep_their_sign(gdl, tmp_path):
    write_envi(tmp_path / "cube.img")
    gdl("""
        values = list(9223372036854775807ll, 18446744073709551615ull, 4294967295ul, -9999)
        texts = ['9.223372036854776e+18', '1.8446744073709552e+19', '4294967295', '-9999']
        foreach value, values, i do for via = 0, 1 do begin
          name = ckn_convert('cube.img', output='a.img', /overwrite, no_data=value, via_program=via)
          header = strjoin(ckn_read_text('a.hdr'))
          check, strpos(header, 'no-data=' + texts[i] + ' ') gt 0, header
        endfor
        """)


def test_the_environment_sends_what_can_go(gdl, tmp_path, monkeypatch):
    write_envi(tmp_path / "cube.img")
    monkeypatch.setenv("CUBEKILN_VIA_PROGRAM", "1")
    gdl(f"""
        line = ckn_read_cube(ckn_convert('cube.img', output='cube.h5'), lines=2)
        check, line[3, 4] eq {V[2, 3, 4]}, 'the value'
        {NOT_LOADED}
        check, array_equal(ckn_erode(line, element='square:1'), line), 'arrays stay inside'
        """)


@pytest.mark.parametrize("clashing", ["libgdal", pytest.param("libtbb", marks=pytest.mark.slow)])
def test_the_program_runs_without_the_hosts_libraries(
    gdl, cubekiln, tmp_path, monkeypatch, clashing
):
    """IDL's launcher puts its own folder first, and there lies a library that we cannot use."""
    ours = (cubekiln.path.parent.parent / "lib").glob("libcubekiln*.so")
    needed = subprocess.check_output(["ldd", *ours], text=True).split()
    theirs = tmp_path / "idl90" / "bin" / "bin.linux.x86_64"
    theirs.mkdir(parents=True)
    (theirs / next(word for word in needed if word.startswith(clashing))).write_text("another")
    write_envi(tmp_path / "cube.img")
    spy = tmp_path / "spy"
    spy.write_text(f'#!/bin/sh\nenv > environment\nexec "{cubekiln.path}" "$@"\n')
    spy.chmod(0o755)
    monkeypatch.setenv("CUBEKILN_PROGRAM", str(spy))
    monkeypatch.setenv("ENVI_DIR", "/opt/envi/")
    monkeypatch.setenv("GDAL_DATA", "/opt/envi/resource/gdal")
    own = os.environ.get("LD_LIBRARY_PATH") or "/opt/envious"
    monkeypatch.setenv("LD_LIBRARY_PATH", f"{theirs}:{own}:/opt/envi/lib")
    gdl("""
        refuses, 'x = ckn_info("cube.img")', 'did not load'
        check, (ckn_info('cube.img', /via_program))['bands'] eq 12, 'through the program'
        ckn_selftest, failed=failed
        check, failed[-1] eq 'files' && total(failed eq 'program') eq 0, 'the self-test'
        """)
    environment = (tmp_path / "environment").read_text()
    assert f"LD_LIBRARY_PATH={own}\n" in environment and "GDAL_DATA" not in environment
    assert "set CUBEKILN_VIA_PROGRAM=1" in (tmp_path / "cubekiln_selftest.txt").read_text()


def test_a_program_that_is_missing_or_does_not_start(gdl, tmp_path):
    (tmp_path / "broken").write_text("#!/bin/sh\necho 'libfmt: not found' >&2\nexit 127\n")
    (tmp_path / "broken").chmod(0o755)
    gdl("""
        setenv, 'CUBEKILN_PROGRAM=nowhere'
        refuses, 'x = ckn_devices(/via_program)', 'no program at nowhere'
        setenv, 'CUBEKILN_PROGRAM=./broken'
        refuses, 'x = ckn_devices(/via_program)', 'did not start: libfmt: not found'
        """)


@pytest.mark.parametrize(("target", "left"), [("receipt", []), ("out.img", ["out.hdr", "out.img"])])
def test_a_killed_workers_outputs_are_removed_or_completed(gdl, cubekiln, tmp_path, target, left):
    """It dies just after it has made its data file, or between the renames of header and data."""
    write_envi(tmp_path / "cube.img")
    disturb = cubekiln.path.parent.parent / "lib" / "libtest_disturb.so"
    step = 2 if target == "receipt" else 1
    doomed = tmp_path / "doomed"
    doomed.write_text(
        f"#!/bin/sh\n[ $# -gt 2 ] && export LD_PRELOAD={disturb} DISTURB_STEP={step} "
        f'DISTURB_TARGET={target}\nexec "{cubekiln.path}" "$@"\n'
    )
    doomed.chmod(0o755)
    gdl("""
        setenv, 'CUBEKILN_PROGRAM=./doomed'
        refuses, 'x = ckn_convert("cube.img", output="out.img", /via_program)', 'was killed'
        """)
    assert sorted(path.name for path in tmp_path.glob("out*")) == left
    assert not (tmp_path / ".cubekiln.lock").exists()


LONG_JOB = """
name = ckn_match('a.npy', 'a.npy', step=2, search=12, threads=1, device='cpu', output='out.npy', $
  /via_program, progress='watch')
"""
WATCH = """
function watch, fraction
  if fraction gt 0 then print, 'under way'
  flush, -1
  return, 1
end
"""


def worker_in(folder):
    """The process that has this test's own temporary folder among its arguments."""
    for process in Path("/proc").glob("[0-9]*"):
        try:
            if f"idl-job\0{folder}/".encode() in (process / "cmdline").read_bytes():
                return int(process.name)
        except OSError:
            continue
    return None


@pytest.mark.slow
@pytest.mark.parametrize("mishap", ["ctrl-c", "worker killed", "interpreter killed"])
def test_a_job_that_is_cut_short_leaves_nothing(gdl, tmp_path, temporary, mishap):
    np.save(tmp_path / "a.npy", np.random.default_rng(1).random((1500, 1500), "f4"))
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    command = gdl.command(LONG_JOB, WATCH)[:2]
    with subprocess.Popen(command, cwd=tmp_path, env=gdl.environment(), text=True, **pipes) as idl:
        idl.stdin.write("test_body\nretall\nprint, 'still ' + 'alive'\nexit\n")
        idl.stdin.close()
        assert any("under way" in line for line in idl.stdout)
        time.sleep(0.05)  # into the wait, where a job spends its time
        if mishap == "worker killed":
            os.kill(worker_in(temporary), signal.SIGKILL)
        else:
            idl.send_signal(signal.SIGINT if mishap == "ctrl-c" else signal.SIGKILL)
        printed = idl.stdout.read()
    assert ("still alive" in printed) == (mishap != "interpreter killed")
    assert ("was killed, or crashed" in printed) == (mishap == "worker killed")
    deadline = time.monotonic() + 10
    while worker_in(temporary):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    assert list(tmp_path.glob("out*")) == []
    if mishap == "interpreter killed":
        shutil.rmtree(next(temporary.iterdir()))


@pytest.mark.parametrize(
    ("routines", "libraries", "programs"),
    [
        ("idl", "build/lib", "build/bin"),
        ("share/cubekiln/idl", "lib", "bin"),
        ("share/cubekiln/idl", "lib64", "bin"),
        ("share/cubekiln/idl", f"lib/{os.uname().machine}-linux-gnu", "bin"),
    ],
)
def test_every_layout_is_found(gdl, cubekiln, tmp_path, routines, libraries, programs):
    prefix = tmp_path / "a prefix"
    shutil.copytree(ROOT / "idl", prefix / routines)
    for folder in (libraries, programs):
        (prefix / folder).mkdir(parents=True)
    (prefix / programs / "cubekiln").symlink_to(cubekiln.path)
    for library in (cubekiln.path.parent.parent / "lib").glob("libcubekiln*"):
        (prefix / libraries / library.name).symlink_to(library)
    printed = gdl(f"""
        !path = expand_path('+{prefix / routines}') + ':' + !path
        setenv, 'CUBEKILN_LIBRARY_DIR='
        check, (ckn_devices())['version'] eq (ckn_devices(/via_program))['version'], 'both run'
        print, ckn_library(), ckn_program(), format='("found ", a)'
        """)
    found = [os.path.normpath(line[6:]) for line in printed.splitlines() if line[:6] == "found "]
    assert found == [f"{prefix}/{libraries}/libcubekiln_idl.so", f"{prefix}/{programs}/cubekiln"]
