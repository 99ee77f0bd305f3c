"""One line on the device, again and again, as in a loop over a scene."""

from bench.sweep.calls import Call, Correction, Lookup
from bench.sweep.harness import Sweep
from bench.sweep.jobs.lookup import beside_fill
from bench.sweep.results import Row
from bench.sweep.scenes import built_in, given
from bench.sweep.shapes import HYMAP
from bench.timing import medians_in_turn

TABLE = Row("One line on the device: correction, given atmosphere", "µs", 50)
BUILT_IN = Row("One line on the device: correction, built-in atmosphere", "µs", 50)
# Merely to fill 100 levels of a wider line can take longer than this target. So it holds for
# results up to the size of HyMap's, and whole ones are set beside a fill.
LOOKUP = Row("One line on the device: lookup, up to 26 MB out", "µs", 20)
WHOLE_LOOKUP = Row("One line on the device: lookup at every level", "× a fill")


def in_microseconds(sweep: Sweep, row: Row, call: Call) -> None:
    sweep.record(row, 1e6 * medians_in_turn(call.checked())[0])


def run(sweep: Sweep) -> None:
    """One line on the device, repeated: the correction and the lookup."""
    device = sweep.device
    for shape, forms in sweep.variants(3):
        with sweep.case(shape):
            with_table = sweep.scene(given(shape), 1)
            without = sweep.scene(built_in(sweep.library, shape), 1)
            for form in forms:
                with sweep.case(form):
                    in_microseconds(sweep, TABLE, Correction(with_table, form, device))
                    in_microseconds(sweep, BUILT_IN, Correction(without, form, device))
                    beside_fill(sweep, WHOLE_LOOKUP, Lookup(with_table, form, device))
        with sweep.case(smaller := shape.with_lookup_of(HYMAP)):
            scene = sweep.scene(given(smaller), 1)
            for form in forms:
                with sweep.case(form):
                    in_microseconds(sweep, LOOKUP, Lookup(scene, form, device))
