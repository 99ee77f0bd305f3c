"""The forward model with noise, beside a copy of as many bytes as it reads and writes."""

from bench.sweep.calls import Simulation
from bench.sweep.harness import Sweep
from bench.sweep.jobs.correct import LARGE, beside_copy
from bench.sweep.results import Row
from bench.sweep.scenes import given

NOISY = Row("`simulate` with noise, on the device", "× a copy", 4)


def run(sweep: Sweep) -> None:
    """simulate with noise on the device, beside a copy."""
    device = sweep.device
    for shape, forms in sweep.variants(4):
        with sweep.case(shape):
            scene = sweep.scene(given(shape), sweep.lines(shape, LARGE, 4))
            for form in forms:
                with sweep.case(form):
                    beside_copy(sweep, NOISY, Simulation(scene, form, device))
