"""A folder with a small scene, and `cubekiln batch` in it."""

import json
import os
import shutil
import subprocess
from collections import Counter

import numpy as np
import pytest
from support.cubes import write_envi

from bench.library import BUILD

LAUNCHERS = ("SLURM", "OMPI_", "PMI", "MPI_")
SKY = "--atmosphere b.npy --vapor-levels levels.npy --vapor 1.5"


class Batch:
    """Writes jobs.txt, runs it, and reads what comes of it. Outputs belong in out/."""

    def __init__(self, program):
        self.program = program
        self.folder = folder = program.folder
        self.out = folder / "out"
        self.state = folder / "jobs.txt.batch"
        self.out.mkdir()
        write_envi(folder / "in.img")
        np.save(folder / "b.npy", np.tile(np.array([0, 100, 2e4, 0.1], "f4"), (2, 12, 1)))
        np.save(folder / "levels.npy", np.array([1.0, 2.0]))

    def write(self, *lines):
        (self.folder / "jobs.txt").write_text("\n".join(lines).replace("SKY", SKY) + "\n")

    @staticmethod
    def environment(**more):
        """Without the variables of whatever launched the tests."""
        kept = {key: value for key, value in os.environ.items() if not key.startswith(LAUNCHERS)}
        return {**kept, **{key: str(value) for key, value in more.items()}}

    @staticmethod
    def disturbance(step=0, **more):
        """The variables that preload/disturb.c reads."""
        named = {f"DISTURB_{key.upper()}": value for key, value in {"step": step, **more}.items()}
        return {"LD_PRELOAD": BUILD / "lib" / "libtest_disturb.so", **named}

    def attempt(self, *flags, **variables):
        settings = {"env": self.environment(**variables), "stdin": subprocess.DEVNULL}
        return self.program.attempt("batch", "jobs.txt", *flags, **settings)

    def start(self, *flags, **variables):
        command = [self.program.path, "batch", "jobs.txt", *flags]
        environment = self.environment(**variables)
        return subprocess.Popen(
            command, cwd=self.folder, env=environment, stderr=subprocess.PIPE, text=True
        )

    def __call__(self, *flags, status=0, **variables):
        """Requires that exit status, and returns the statuses that this run reported."""
        before = len(self.report())
        done = self.attempt(*flags, **variables)
        assert done.returncode == status, done.stderr
        return [record["status"] for record in self.report()[before:]]

    def report(self):
        files = sorted(self.state.glob("report*.jsonl"))
        return [json.loads(line) for file in files for line in file.read_text().splitlines()]

    def times_done(self):
        return Counter(record["line"] for record in self.report() if record["status"] == "done")

    def contents(self):
        return {file.name: file.read_bytes() for file in self.out.iterdir()}

    def identities(self):
        """These change whenever a file is written again."""
        found = {file.name: file.stat() for file in self.out.iterdir()}
        return {
            name: (status.st_ino, status.st_mtime_ns)
            for name, status in found.items()
            if not name.endswith((".partial", ".cubekiln.lock"))
        }

    def clear(self):
        shutil.rmtree(self.state)
        for file in self.out.iterdir():
            file.unlink()

    def rehearse(self):
        """What an undisturbed run writes; it is removed again."""
        assert set(self()) == {"done"}
        expected = self.contents()
        self.clear()
        return expected


@pytest.fixture
def batch(cubekiln):
    return Batch(cubekiln)
