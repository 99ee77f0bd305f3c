"""The correction on the device, beside a copy of as many bytes as it reads and writes."""

from collections.abc import Callable
from functools import partial

from bench.sweep.calls import Call, Correction
from bench.sweep.harness import Sweep
from bench.sweep.results import Row
from bench.sweep.scenes import Atmosphere, built_in, given
from bench.sweep.shapes import EMIT, MB, WHOLE_SCENE, Shape, lines_text
from bench.timing import medians_in_turn


def rows(title: str, for_floats: float | None, for_integers: float | None) -> tuple[Row, Row]:
    return (
        Row(f"{title}, floats", "× a copy", for_floats),
        Row(f"{title}, 16-bit integers", "× a copy", for_integers),
    )


TABLE = rows("Correction on the device, given atmosphere", 1.6, 2.2)
LEVEL = rows("Correction on the device, built-in atmosphere", 1.6, 2.2)
HILLS = rows("Correction on the device, built-in atmosphere with heights", 2.4, 3.3)
MID_SIZED = rows("Correction of 64 MB on the device, given atmosphere", None, None)

LARGE = 500 * MB  # the least that the targets are for, where a call's fixed costs weigh most


def beside_copy(sweep: Sweep, row: Row, call: Call) -> None:
    ours, copy = medians_in_turn(call.checked(), call.place.copy(call.memory))
    sweep.compare(row, ours, copy)


def measure(
    sweep: Sweep,
    by_type: tuple[Row, Row],
    atmosphere: Callable[[Shape], Atmosphere],
    forms_per_shape: int,
    size: int = LARGE,
) -> None:
    device = sweep.device
    for shape, forms in sweep.variants(forms_per_shape):
        with sweep.case(shape):
            # The smaller of the input and the output has the given size.
            cases = [(form, sweep.lines(shape, size, min(form.itemsize, 4))) for form in forms]
            if shape == EMIT and size == LARGE:
                cases += [(form, sweep.lines(shape, WHOLE_SCENE, 4)) for form in forms[:3]]
            scene = sweep.scene(atmosphere(shape), max(lines for _, lines in cases))
            for form, lines in cases:
                with sweep.case(f"{lines_text(lines)}, {form}"):
                    correction = Correction(scene, form, device, lines)
                    beside_copy(sweep, by_type[form.is_integer], correction)


def with_table(sweep: Sweep) -> None:
    """The correction on the device with an atmosphere array, beside a copy."""
    measure(sweep, TABLE, given, 12)


def on_level_ground(sweep: Sweep) -> None:
    """The same with the built-in atmosphere, repeated."""
    measure(sweep, LEVEL, partial(built_in, sweep.library), 6)


def on_hills(sweep: Sweep) -> None:
    """The same with each pixel's height."""
    measure(sweep, HILLS, partial(built_in, sweep.library, hills=True), 6)


def mid_sized(sweep: Sweep) -> None:
    """The correction of a small scene on the device, beside a copy."""
    measure(sweep, MID_SIZED, given, 3, 64 * MB)
