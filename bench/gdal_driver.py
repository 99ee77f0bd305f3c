"""gdal_translate through the driver, beside the program and beside GDAL copying a finished file."""

import os
import shutil
import subprocess
import tempfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from bench.correct_files import BANDS, SAMPLES, write_scene
from bench.library import BUILD, PROGRAM, Library
from bench.sky import Sky
from bench.timing import heading, show

LINES = 640
NAME = "CUBEKILN:scene.img?table=table.h5&device=cpu&keep-bad-bands=on"
SETTINGS = {
    "PATH": f"{PROGRAM.parent}:{os.environ['PATH']}",
    "GDAL_DRIVER_PATH": str(BUILD / "lib" / "gdalplugins"),
    "GDAL_CACHEMAX": "256",
}


def write_inputs(folder: Path) -> None:
    library, sky = Library(), Sky.for_bands(BANDS)
    write_scene(library, sky, folder / "scene.img", LINES)
    library.run("save-table", {**sky.operands(), "table": folder / "table.h5"})


def usage_of(command: list[str], folder: Path) -> tuple[float, int]:
    """CPU seconds, and the peak resident memory in MiB."""
    for path in folder.glob("out*"):
        path.unlink()
    environment = {**os.environ, **SETTINGS}
    with subprocess.Popen(command, cwd=folder, env=environment, stdout=subprocess.DEVNULL) as child:
        _, status, usage = os.wait4(child.pid, 0)
    assert status == 0
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss // 1024


def main() -> None:
    heading(f"CPU time through GDAL's driver, {SAMPLES} x {LINES} x {BANDS} float32")
    if not shutil.which("gdal_translate"):
        print("  (GDAL's programs are not installed)")
        return
    correct = "cubekiln correct scene.img --table table.h5 --device cpu --keep-bad-bands --quiet"
    commands = {
        "cubekiln correct": f"{correct} out.tif",
        "gdal_translate, driver": f"gdal_translate -co INTERLEAVE=BAND {NAME} out.tif",
        "gdal_translate, finished file": "gdal_translate -co INTERLEAVE=BAND done.tif out.tif",
        "band by band (gdalinfo -mm), driver": f"gdalinfo -mm {NAME}",
        "band by band (gdalinfo -mm), finished file": "gdalinfo -mm done.tif",
        "one spectrum (gdallocationinfo), driver": f"gdallocationinfo {NAME} 600 300",
    }
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        # A child's peak memory starts from its parent's, so this process must stay small.
        with ProcessPoolExecutor(1) as other_process:
            other_process.submit(write_inputs, folder).result()
        usage_of(f"{correct} done.tif".split(), folder)
        for label, command in commands.items():
            seconds, peak = min(usage_of(command.split(), folder) for _ in range(2))
            show(label, seconds, f"peak memory {peak} MiB")


if __name__ == "__main__":
    main()
