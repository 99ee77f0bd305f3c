"""A whole scene into an array through the GDAL driver, beside the C API doing the same."""

import json
import sys

from bench.library import BUILD, ROOT
from bench.sweep import commands
from bench.sweep.harness import Sweep, Unavailable
from bench.sweep.results import Row
from bench.sweep.shapes import AVIRIS_3, HYMAP, MB, Form
from bench.sweep.stored import file_case, stored_scene

DRIVER = Row("A scene through the GDAL driver, on the CPU", "× the C call")
PLUGIN = BUILD / "lib" / "gdalplugins" / "gdal_CUBEKILN.so"


def run(sweep: Sweep) -> None:
    """A scene read through the GDAL driver, beside the C call."""
    if not PLUGIN.exists():
        raise Unavailable("needs the GDAL driver to be built")
    environment = {"GDAL_DRIVER_PATH": PLUGIN.parent, "PYTHONPATH": ROOT}
    cases = [
        (AVIRIS_3, Form("bil", "float32"), 500 * MB),
        (HYMAP, Form("bip", "int16"), 300 * MB),
        (sweep.shapes[-1], Form("bsq", "uint16"), 300 * MB),
    ]
    for case in sweep.some(cases):
        with sweep.case(file_case(*case)), stored_scene(sweep, *case) as scene:
            options = [f"{name}={value}" for name, value in scene.options.items()]
            reader = [sys.executable, "-m", "bench.sweep.driver_reader", PLUGIN, scene.raw]
            output = commands.run(*reader, "device=cpu", *options, environment=environment).output
            seconds = json.loads(output.splitlines()[-1])
            sweep.compare(DRIVER, seconds["driver"], seconds["call"])
