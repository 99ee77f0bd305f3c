"""device=auto from host to host, in pageable memory, beside the faster of the back ends."""

from bench.library import Library
from bench.sweep.calls import Call, Correction, Lookup
from bench.sweep.harness import Sweep, milliseconds
from bench.sweep.results import Row
from bench.sweep.scenes import given
from bench.sweep.shapes import EMIT, FORMS, MB, WHOLE_SCENE, lines_text
from bench.timing import medians_in_turn

CORRECTION = Row("`device=auto`: correction", "× the faster back end", 1.15)
LOOKUP = Row("`device=auto`: lookup", "× the faster back end", 1.15)

SIZES = (0, 16 * MB, 128 * MB)  # of the result as float32; the first is one line


def beside_both(sweep: Sweep, row: Row, call: Call, chooser: Library) -> None:
    forced = [call.checked(device=name) for name in ("cpu", sweep.device.device)]
    cpu, cuda, auto = medians_in_turn(*forced, call.checked(chooser, device="auto"))
    both = f"cpu {milliseconds(cpu)}, cuda {milliseconds(cuda)}"
    sweep.compare(row, auto, min(cpu, cuda), f"took {chooser.report()['device']}; {both}")


def run(sweep: Sweep) -> None:
    """device=auto from one line to a scene, beside the faster of cpu and cuda."""
    # A context of its own, which learns nothing from the calls that it is compared with. One
    # call on the GPU puts it in use: starting CUDA is no part of what is timed.
    chooser, gpu = Library(), sweep.device.device
    Correction(sweep.scene(given(EMIT), 1), FORMS[0], sweep.host).checked(chooser, device=gpu)
    for shape, (form,) in sweep.variants(1):
        sizes = (*SIZES, WHOLE_SCENE) if shape == EMIT else SIZES
        with sweep.case(shape):
            scene = sweep.scene(given(shape), sweep.lines(shape, sizes[-1], 4))
            for row, kind, levels in ((CORRECTION, Correction, 1), (LOOKUP, Lookup, shape.levels)):
                for lines in sorted({sweep.lines(shape, size, 4 * levels) for size in sizes}):
                    with sweep.case(f"{lines_text(lines)}, {form}"):
                        beside_both(sweep, row, kind(scene, form, sweep.host, lines), chooser)
