"""Batches under a real Slurm and a real Open MPI, each with loopback as its only network."""

import shutil
import subprocess
from pathlib import Path

import pytest

pytestmark = pytest.mark.slow

HERE = Path(__file__).parent
JOBS = [f"correct in.img out/{n}.img SKY --quicklook out/{n}.png" for n in range(9)]
EACH_ONCE = dict.fromkeys(range(1, 10), 1)
WORKER = "cubekiln batch jobs.txt"
MPIRUN = "mpirun --allow-run-as-root --oversubscribe --bind-to none -n 3"
# sbatch --wait polls too seldom.
DRAIN = "; while [[ -n $(squeue --noheader) ]]; do sleep 0.1; done"


def launcher(batch, script, tool):
    if not shutil.which(tool):
        pytest.skip(f"{tool} is not installed")
    trial = subprocess.run(["bash", HERE / "on-loopback", "true"], capture_output=True, check=False)
    if trial.returncode != 0:
        pytest.skip(f"cannot make a private network: {trial.stderr.decode().strip()}")
    environment = batch.environment()
    environment["PATH"] = f"{batch.program.path.parent}:{environment['PATH']}"

    def run(commands):
        return subprocess.run(
            ["bash", HERE / script, "timeout", "240", "bash", "-ec", commands],
            cwd=batch.folder,
            env=environment,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            timeout=480,
            check=False,
        )

    batch.write(*JOBS)
    return run


@pytest.fixture
def slurm(batch):
    return launcher(batch, "with-slurm", "sbatch")


@pytest.fixture
def open_mpi(batch):
    return launcher(batch, "on-loopback", "mpirun")


def succeeds(done):
    assert done.returncode == 0, done.stdout


def shards(batch):
    return {record["shard"] for record in batch.report()}


def doomed_worker(batch):
    """Whoever has the fifth job dies with its header in place, and its data not yet."""
    variables = batch.disturbance(1, target="/4.img")
    return " ".join(["env", *(f"{key}={value}" for key, value in variables.items()), WORKER])


def check_that_running_again_mends_a_kill(batch, run, command):
    expected = batch.rehearse()
    killed = run(command.format(doomed_worker(batch)))
    in_place = batch.identities()
    assert "4.hdr" in in_place, killed.stdout
    assert "4.img" not in in_place
    succeeds(run(command.format(WORKER)))
    assert batch.contents() == expected
    assert batch.identities().items() >= in_place.items()
    assert batch.times_done()[5] == max(batch.times_done().values()) == 1
    assert shards(batch) == {"0/3", "1/3", "2/3"}


def test_a_killed_task_of_an_array(batch, slurm):
    check_that_running_again_mends_a_kill(batch, slurm, "sbatch --array=1-3 --wrap '{}'" + DRAIN)


def test_a_killed_task_of_srun(batch, slurm):
    check_that_running_again_mends_a_kill(batch, slurm, "srun -n 3 {}")


def test_a_killed_rank_of_mpirun(batch, open_mpi):
    check_that_running_again_mends_a_kill(batch, open_mpi, MPIRUN + " {}")


@pytest.mark.parametrize(
    ("command", "count"),
    [
        (f"sbatch --array=2-11:3%2 --wrap '{WORKER}'", 4),
        (f"sbatch --array=1,3,5 --wrap '{WORKER}'", 3),
        (f"sbatch --array=0-1 -n 2 --wrap 'srun {WORKER}'", 4),
        (f"sbatch -n 4 --wrap '{WORKER}'", 1),
        (f"srun -n 2 bash -c '((SLURM_PROCID)) || sbatch --wrap \"{WORKER}\"'", 1),
    ],
    ids=["steps", "list", "array of tasks", "no srun", "submitted from a task"],
)
def test_slurm_loses_no_job(batch, slurm, command, count):
    succeeds(slurm(command + DRAIN))
    assert [record["status"] for record in batch.report()] == ["done"] * 9
    assert batch.times_done() == EACH_ONCE
    assert shards(batch) == {f"{index}/{count}" for index in range(count)}


def test_an_uneven_array_is_refused(batch, slurm):
    succeeds(slurm(f"sbatch --array=1,2,6 --wrap '{WORKER} || echo status $?'" + DRAIN))
    logs = [log.read_text() for log in batch.folder.glob("slurm-*.out")]
    assert len(logs) == 3
    assert all("uneven gaps" in log and "status 2" in log for log in logs)


def test_a_bad_job_does_not_bring_down_the_other_ranks(batch, open_mpi):
    """Open MPI ends all ranks when one fails; here rank 0 has nothing but a malformed line."""
    batch.write("oops", *JOBS[:2])
    late = f"bash -c 'sleep $((OMPI_COMM_WORLD_RANK)); exec {WORKER}'"
    done = open_mpi(f"CUDA_VISIBLE_DEVICES=5,6 {MPIRUN} {late}")
    assert done.returncode == 1, done.stdout
    outcomes = [(record["status"], record["gpu"]) for record in batch.report()]
    assert outcomes == [("failed", "5"), ("done", "6"), ("done", "5")]
