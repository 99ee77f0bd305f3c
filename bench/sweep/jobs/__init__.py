"""Each job by name. Its rows, with their targets, are at the top of its file."""

from collections.abc import Callable

from bench.sweep.harness import Sweep
from bench.sweep.jobs import auto, correct, driver, files, gdl, line, lookup, peers, simulate

JOBS: dict[str, Callable[[Sweep], None]] = {
    "lookup": lookup.on_device,
    "lookup-cpu": lookup.on_cpu,
    "correct": correct.with_table,
    "built-in": correct.on_level_ground,
    "heights": correct.on_hills,
    "correct-mid": correct.mid_sized,
    "line": line.run,
    "simulate": simulate.run,
    "auto": auto.run,
    "gdl": gdl.run,
    "raw": files.raw,
    "compressed": files.compressed,
    "driver": driver.run,
    "torch-lookup": peers.lookup,
    "torch-correct": peers.correct,
}
