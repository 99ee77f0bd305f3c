"""The command line of the sweep."""

import argparse
import sys
import time
from pathlib import Path

import bench.sweep
from bench.sweep.commands import core_count
from bench.sweep.harness import Sweep
from bench.sweep.jobs import JOBS

WORST_FEW = 4


def parse() -> argparse.Namespace:
    jobs = "\n".join(f"  {name:<15}{job.__doc__}" for name, job in JOBS.items())
    parser = argparse.ArgumentParser(
        prog="python3 -m bench.sweep",
        description=bench.sweep.__doc__,
        epilog=f"jobs:\n{jobs}\n\nFiles go to TMPDIR. The words of CUBEKILN_BENCH_PREFIX go before "
        "each command that is started.",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    add = parser.add_argument
    add("jobs", nargs="*", metavar="JOB", help="by default, all")
    add("--seed", type=int, default=0, metavar="N", help="picks the random shapes and the forms")
    add("--quick", action="store_true", help="take fewer cases")
    add("--all", action="store_true", help=f"list every case, and not the worst {WORST_FEW}")
    add("--json", type=Path, metavar="FILE", help="save every case's figure, after each job")
    add("--size", type=float, default=1, metavar="X", help="multiply the scenes' sizes by this")
    add("--rehearse", action="store_true", help="let the CPU stand in for the GPU")
    arguments = parser.parse_intermixed_args()
    if unknown := [name for name in arguments.jobs if name not in JOBS]:
        parser.error(f"no job is called {unknown[0]}; the jobs are {', '.join(JOBS)}")
    return arguments


def conditions(sweep: Sweep) -> str:
    words = [f"{core_count()} cores", f"seed {sweep.seed}"]
    words += ["quick"] * sweep.quick + ["the CPU in place of the GPU"] * sweep.rehearse
    words += [f"{sweep.size:g} of the size that the targets are for"] * (sweep.size != 1)
    return ", ".join(words)


def main() -> int:
    arguments = parse()
    sweep = Sweep(arguments.seed, arguments.size, arguments.quick, arguments.rehearse)
    results = sweep.results
    for name in arguments.jobs or JOBS:
        start, earlier_rows = time.perf_counter(), len(results.rows)
        with sweep.case(name):
            JOBS[name](sweep)
        for row in list(results.rows)[earlier_rows:]:
            print(results.listing(row, None if arguments.all else WORST_FEW))
        print(f"({name} took {time.perf_counter() - start:.1f} s)\n", flush=True)
        if arguments.json:
            results.save(arguments.json)
    print(f"{conditions(sweep)}\n\n{results.markdown()}\n")
    for line in results.skipped:
        print(f"SKIPPED {line}")
    for line in results.failures:
        print(f"FAILED {line.splitlines()[0]}")
    return 1 if results.failures else 0


if __name__ == "__main__":
    sys.exit(main())
