"""Python with NumPy buffers, against mpi4py and beside Transom's own C."""

import subprocess
import sys
from pathlib import Path

from driver.table import Contestant, Row, Table
from driver.workshop import BENCHMARKS, Unavailable, Workshop, run_step

MPI4PY = "mpi4py==4.1.2"
SMALL = {
    "put, 8 B": "call=put",
    "get, 8 B": "call=get",
    "fetch-and-op": "call=fetch_and_op,type=int64",
}
MANNERS = [("", "", 5), (", explicit type and target", ",arguments=explicit", 3)]


def interpreter(workshop: Workshop) -> str:
    """The one that the package was built for, which every contestant uses."""
    cache = workshop.transom.prefix / "python" / "interpreter.txt"
    if not cache.exists():
        raise Unavailable("the Python package was not built")
    python = cache.read_text().strip()
    if subprocess.run([python, "-c", "import numpy"], capture_output=True, check=False).returncode:
        raise Unavailable(f"{python} lacks NumPy")
    return python


def install_mpi4py(workshop: Workshop, python: str) -> Path:
    """Its wheel has a module for each MPI, and picks that of the library in MPI4PY_LIBMPI."""
    module = next((workshop.transom.prefix / "python" / "transom").glob("_native.*.so"))
    folder = workshop.cache / f"mpi4py-{module.suffixes[0].lstrip('.')}"
    if not (folder / "mpi4py").exists():
        print(f"Installing {MPI4PY} in {folder}", file=sys.stderr)
        run_step(python, "-m", "pip", "install", "--only-binary=:all:", "--target", folder, MPI4PY)
    return folder


def contestants(workshop: Workshop, script: str = "one_sided.py") -> list[Contestant]:
    transom, python = workshop.transom, interpreter(workshop)
    quiet = {"OPENBLAS_NUM_THREADS": "1"}  # NumPy's own threads would spin on the ranks' cores

    def programs(package: str) -> dict[str, list[str]]:
        return dict.fromkeys(
            ("python", "python_only"), [python, str(BENCHMARKS / "python" / script), package]
        )

    ours = {**quiet, "PYTHONPATH": str(transom.prefix / "python")}
    result = [Contestant("Transom", "ours", transom, programs("transom"), ours)]
    for mpi in workshop.peers("mpich", "openmpi"):
        theirs = {
            **quiet,
            "PYTHONPATH": str(install_mpi4py(workshop, python)),
            "MPI4PY_LIBMPI": str(mpi.prefix / "lib" / "libmpi.so"),
            "LD_LIBRARY_PATH": str(mpi.prefix / "lib"),
        }
        result.append(Contestant(f"mpi4py, {mpi.name}", "peer", mpi, programs("mpi4py"), theirs))
    c = [str(workshop.c_benchmark(transom))]
    return [*result, Contestant("Transom, C", "reference", transom, {"python": c})]


def sweep_contestants(workshop: Workshop) -> list[Contestant]:
    return contestants(workshop, "sweep.py")


TABLES = [
    Table(
        "python",
        "Python: NumPy buffers on an allocated window",
        [
            *(
                Row(f"{label}{manner}", f"rma,window=allocate,{word}{setting}", goal, "python")
                for manner, setting, goal in MANNERS
                for label, word in SMALL.items()
            ),
            Row("put, 1 MiB", "rma,window=allocate,call=put,bytes=1M", 0.95, "python"),
            Row("put, 32 MiB", "rma,window=allocate,call=put,bytes=32M", 0.95, "python"),
            *(
                Row(
                    f"add_at, 100,000 indices into {label}",
                    f"call=add_at,bytes={size}",
                    30,
                    "python_only",
                )
                for label, size in (("1,024 elements", "8K"), ("131,072 elements", "1M"))
            ),
        ],
        contestants,
    )
]
