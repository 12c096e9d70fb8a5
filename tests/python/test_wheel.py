"""A wheel holds a whole MPI: it runs in an environment that has nothing else but NumPy."""

import os
import subprocess
import sys
import venv
from pathlib import Path

import numpy as np

SOURCE = Path(__file__).parents[2]
MPI4PY = SOURCE / "build/mpi4py_wheel/mpi4py"
# mpi4py starts MPI and makes a communicator, and transom uses both.
WITH_MPI4PY = """
from mpi4py import MPI
from transom import Window

for comm in (MPI.COMM_WORLD, MPI.COMM_WORLD.Dup()):
    with Window(1, int, comm=comm) as counter:
        counter[0].fetch_add(0, 1)
        comm.Barrier()
        total = counter[0][0]
if comm.rank == 0:
    print(MPI.Get_library_version()[:7], total)
"""


def test_a_wheel_runs_an_example_under_its_own_mpiexec(tmp_path):
    def run(*command, **variables):
        environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
        options = {"cwd": tmp_path, "env": environment | variables, "text": True}
        return subprocess.run(command, check=True, stdout=subprocess.PIPE, **options).stdout

    # Without optimisation the build takes half as long.
    options = ["--no-build-isolation", "--no-deps", "--config-settings=cmake.build-type=None"]
    run(sys.executable, "-m", "pip", "wheel", *options, SOURCE)
    venv.create(tmp_path / "venv", symlinks=True)
    programs = tmp_path / "venv" / "bin"
    (wheel,) = tmp_path.glob("transom-*.whl")
    run(sys.executable, "-m", "pip", "--python", programs / "python", "install", "--no-deps", wheel)
    (packages,) = (tmp_path / "venv").glob("lib/*/site-packages")
    for part in Path(np.__file__).parents[1].glob("numpy*"):
        (packages / part.name).symlink_to(part)
    assert {"py.typed", "_native.pyi"} <= {path.name for path in (packages / "transom").iterdir()}

    example = SOURCE / "examples" / "python" / "histogram.py"
    output = run("mpiexec", "-n", "2", "python", example, PATH=str(programs))
    assert output.endswith("400000 samples in 2000 bins\n")

    assert MPI4PY.exists(), "scripts/test installs it"
    (packages / "mpi4py").symlink_to(MPI4PY)
    for abi in ("auto", "mpich", "openmpi"):
        command = ["mpiexec", "--abi", abi, "-n", "2", "python", "-c", WITH_MPI4PY]
        assert run(*command, PATH=str(programs)) == "Transom 2\n"

    run(programs / "mpicc", SOURCE / "examples" / "c" / "task_counter.c", "-o", "counter")
    assert run(programs / "mpiexec", "-n", "2", "./counter")
