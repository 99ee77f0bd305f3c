"""A loop over lines through the IDL wrappers in GDL, beside the same calls from C.

Both run on the CPU, so that they differ only by the wrappers.
"""

import os
import tempfile
from pathlib import Path
from typing import Any

import numpy as np

from bench.library import BUILD, ROOT, TYPE_CODES
from bench.sweep import commands
from bench.sweep.calls import Call, Correction, Lookup
from bench.sweep.harness import Sweep, against
from bench.sweep.reference import require
from bench.sweep.results import Row
from bench.sweep.scenes import built_in, given
from bench.sweep.shapes import HYMAP, Form
from bench.timing import medians_in_turn

LOOKUP = Row("A line from GDL: lookup, up to 26 MB out", "ms more than the C call", 0.3)
TABLE = Row("A line from GDL: correction, given atmosphere", "ms more than the C call", 0.3)
BUILT_IN = Row("A line from GDL: correction, built-in atmosphere", "ms more than the C call", 0.3)
PLAIN = Row("A line from GDL: lookup", "× a loop in GDL itself")

OWN_ROUTINES = os.environ.get("GDL_PATH", "+/usr/share/gnudatalanguage/lib")
ENVIRONMENT = {
    "GDL_PATH": f"+{ROOT / 'idl'}:{Path(__file__).parent}:{OWN_ROUTINES}",
    "CUBEKILN_LIBRARY_DIR": BUILD / "lib",
}


def expression(value: Any, path: Path) -> str:
    """GDL's text for a value. An array gets there through the file."""
    if not isinstance(value, np.ndarray):
        return f"'{value}'" if isinstance(value, str) else f"{value}d"
    header = np.array([TYPE_CODES[value.dtype.name], value.ndim, *value.shape[::-1]], np.int64)
    path.write_bytes(header.tobytes() + value.tobytes())
    return f"sweep_read('{path}')"


def statement(routine: str, call: Call, result: Path) -> str:
    texts = {
        name.replace("-", "_"): expression(value, result.with_suffix(f".{name}"))
        for name, value in (call.inputs | call.options).items()
    }
    words = ["sweep_line", f"'{routine}'", f"'{result}'", texts.pop("radiance")]
    return ", ".join([*words, *(f"{name}={text}" for name, text in texts.items())])


def seconds_in_gdl(calls: list[tuple[str, Call]]) -> list[float]:
    """Makes the calls in one session, by the named routines, and checks their results."""
    with tempfile.TemporaryDirectory() as folder:
        results = [Path(folder, str(index)) for index in range(len(calls))]
        lines = [statement(*call, result) for call, result in zip(calls, results, strict=True)]
        script = Path(folder, "script.pro")
        script.write_text("\n".join([".compile sweep_line", *lines, "exit\n"]))
        output = commands.run("gdl", "-quiet", script, environment=ENVIRONMENT).output
        for (_, call), result in zip(calls, results, strict=True):
            require(result.exists(), f"GDL gave no result: {output[-1000:]}")
            call.check(np.fromfile(result, call.output.dtype, offset=8).reshape(call.output.shape))
        return [float(np.fromfile(result, np.float64, 1)[0]) for result in results]


def run(sweep: Sweep) -> None:
    """One line from GDL, repeated: its time beyond the C call's."""
    commands.require_program("gdl")
    for shape, (form,) in sweep.variants(1):
        with sweep.case(f"{shape}, {form}"):
            # In a longer lookup, two processes' times differ by more than the target.
            shorter = sweep.scene(given(shape.with_lookup_of(HYMAP)), 1)
            with_table = sweep.scene(given(shape), 1)
            without = sweep.scene(built_in(sweep.library, shape), 1)
            calls = {
                LOOKUP: Lookup(shorter, form, sweep.host),
                TABLE: Correction(with_table, form, sweep.host),
                BUILT_IN: Correction(without, form, sweep.host),
            }
            from_gdl = seconds_in_gdl([(call.operation, call) for call in calls.values()])
            for (row, call), ours in zip(calls.items(), from_gdl, strict=True):
                (from_c,) = medians_in_turn(call.checked(), budget=0.05)
                sweep.record(row, 1e3 * (ours - from_c), against(ours, from_c))
    with sweep.case(HYMAP):
        lookup = Lookup(sweep.scene(given(HYMAP), 1), Form("bil", "float32"), sweep.host)
        ours, plain = seconds_in_gdl([("lookup", lookup), ("plain", lookup)])
        sweep.compare(PLAIN, ours, plain)
