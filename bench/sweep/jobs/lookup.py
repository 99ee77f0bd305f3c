"""The lookup, beside a fill of as many bytes as it reads and writes."""

from dataclasses import replace
from functools import cache

from bench.sweep.calls import BuiltInLookup, Lookup
from bench.sweep.harness import Sweep
from bench.sweep.results import Result, Row
from bench.sweep.scenes import Scene, built_in, given
from bench.sweep.shapes import GB, Form, Shape
from bench.timing import medians_in_turn

ON_DEVICE = Row("Lookup on the device, 1 GB out", "× a fill", 1.15)
BUILT_IN = Row("Lookup on the device, 1 GB out, built-in atmosphere", "× a fill", 1.15)
ON_CPU = Row("Lookup on the CPU, 1 GB out", "× a fill", 1.25)
LINE_ON_CPU = Row("Lookup on the CPU, one line", "× a fill", 1.25)


def large_scene(sweep: Sweep, shape: Shape) -> Scene:
    return sweep.scene(given(shape), sweep.lines(shape, GB, 4 * shape.levels))


def beside_fill(sweep: Sweep, row: Row, lookup: Lookup) -> Result:
    ours, *fills = medians_in_turn(lookup.checked(), *lookup.place.fills(lookup.memory))
    return sweep.compare(row, ours, min(fills))


def on_device(sweep: Sweep) -> None:
    """The lookup on the device, beside a fill."""
    ranked_on_device(sweep)
    for shape, forms in sweep.variants(3):
        with sweep.case(usual := replace(shape, levels=100)):
            lines = sweep.lines(usual, GB, 4 * usual.levels)
            scene = sweep.scene(built_in(sweep.library, usual), lines)
            for form in forms:
                with sweep.case(form):
                    beside_fill(sweep, BUILT_IN, BuiltInLookup(scene, form, sweep.device))


@cache
def ranked_on_device(sweep: Sweep) -> list[tuple[Shape, Form]]:
    """Measures the cases once, and gives them worst first."""
    device, figures = sweep.device, {}
    for shape, forms in sweep.variants(12):
        with sweep.case(shape):
            scene = large_scene(sweep, shape)
            for form in forms:
                with sweep.case(form):
                    result = beside_fill(sweep, ON_DEVICE, Lookup(scene, form, device))
                    figures[shape, form] = result.figure
    return sorted(figures, key=lambda case: -figures[case])


def on_cpu(sweep: Sweep) -> None:
    """The lookup on the CPU, beside a fill on the same threads."""
    for shape, forms in sweep.variants(3):
        with sweep.case(shape):
            scene = large_scene(sweep, shape)
            for form in forms:
                with sweep.case(form):
                    beside_fill(sweep, ON_CPU, Lookup(scene, form, sweep.host))
                    beside_fill(sweep, LINE_ON_CPU, Lookup(scene, form, sweep.host, lines=1))
