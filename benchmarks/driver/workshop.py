"""Installs the peers, and builds programs for each MPI."""

import os
import shlex
import shutil
import subprocess
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

BENCHMARKS = Path(__file__).resolve().parents[1]
C_SOURCES = sorted((BENCHMARKS / "c").rglob("*.c"))

# For each peer, its name in the tables and its conda-forge package.
PEERS = {
    "mpich": ("MPICH", "mpich=5.0.2"),
    "openmpi": ("Open MPI", "openmpi=5.0.11"),
    "intel": ("Intel MPI", "impi_rt=2021.17"),
}
TCP_ON_LOOPBACK = {
    "UCX_TLS": "tcp,self",
    "UCX_NET_DEVICES": "lo",
    "FI_PROVIDER": "tcp",
    "FI_TCP_IFACE": "lo",
}


class Unavailable(Exception):
    """Something that a table needs is missing, or cannot be built."""


@dataclass(frozen=True)
class Mpi:
    key: str
    name: str
    prefix: Path
    include: Path
    library: str = "mpi"
    # What it needs to run at all. Nothing here may tune it.
    environment: Mapping[str, str] = field(default_factory=dict)
    options: Sequence[str] = ()
    # Its best documented setting for ranks of one host.
    one_host_environment: Mapping[str, str] = field(default_factory=dict)
    # What makes two ranks of one host talk over TCP.
    tcp_environment: Mapping[str, str] = field(default_factory=dict)
    tcp_options: Sequence[str] = ()
    # What gives each rank a core of its own, and what leaves it all of them, if not its default.
    bound_options: Sequence[str] = ()
    unbound_environment: Mapping[str, str] = field(default_factory=dict)


def run_step(*command: str | Path) -> None:
    """Runs a step of a build, and shows its output only if it fails."""
    words = [str(word) for word in command]
    try:
        done = subprocess.run(words, capture_output=True, text=True, check=False)
    except OSError as error:
        raise Unavailable(f"cannot run {words[0]}: {error.strerror}") from error
    if done.returncode != 0:
        raise Unavailable(f"{shlex.join(words)} failed:\n{done.stdout}{done.stderr}")


def compile_c(mpi: Mpi, output: Path, *arguments: str | Path) -> None:
    compiler = shlex.split(os.environ.get("CC", "cc"))
    includes = (f"-I{mpi.include}", f"-I{BENCHMARKS / 'c'}")
    run_step(*compiler, "-O2", "-pthread", *includes, "-o", output, *arguments)


class Workshop:
    def __init__(self, transom: Path, cache: Path, wanted_peers: Sequence[str]) -> None:
        self.cache = cache
        self.wanted_peers = wanted_peers
        self.scratch = transom / "benchmarks" if os.access(transom, os.W_OK) else cache / "programs"
        self.scratch.mkdir(parents=True, exist_ok=True)
        self.transom = Mpi(
            "transom",
            "Transom",
            transom,
            transom / "include",
            library="mpi_abi",
            tcp_environment=TCP_ON_LOOPBACK,
            tcp_options=["--virtual-hosts", "2"],
        )

    def install(self, folder: str, *packages: str) -> Path:
        """The prefix of a conda-forge environment in the cache, made if it is not there yet."""
        prefix = self.cache / folder
        if not any((prefix / "conda-meta").glob("*.json")):
            if not shutil.which("micromamba"):
                raise Unavailable(f"micromamba is needed to install {' '.join(packages)}")
            print(f"Installing {' '.join(packages)} in {prefix}", file=sys.stderr)
            run_step("micromamba", "create", "-y", "-p", prefix, "-c", "conda-forge", *packages)
        return prefix

    def peers(self, *keys: str) -> list[Mpi]:
        """Those of the named peers, or of all, that the command line wants."""
        return [self._peer(key) for key in keys or PEERS if key in self.wanted_peers]

    def _peer_prefix(self, key: str) -> Path:
        package = PEERS[key][1]
        return self.install(package.partition("=")[0], package)

    def _peer(self, key: str) -> Mpi:
        prefix = self._peer_prefix(key)
        include = prefix / "include"
        environment: dict[str, str] = {}
        options: list[str] = []
        one_host: dict[str, str] = {}
        bound = ["--bind-to", "core"]
        unbound: dict[str, str] = {}
        tcp = dict(TCP_ON_LOOPBACK)
        if key == "mpich":
            tcp["MPIR_CVAR_NOLOCAL"] = "1"
        elif key == "openmpi":
            options = ["--allow-run-as-root", "--oversubscribe"]
            tcp |= {"OMPI_MCA_pml": "ucx", "OMPI_MCA_osc": "ucx", "OMPI_MCA_btl": "self"}
            tcp |= {f"OMPI_MCA_opal_common_ucx_{kind}": "any" for kind in ("tls", "devices")}
        else:
            # Intel's package has no header, but shares MPICH's ABI.
            include = self._peer_prefix("mpich") / "include"
            environment = dict.fromkeys(["FI_PROVIDER_PATH", "LD_LIBRARY_PATH"], f"{prefix}/lib")
            environment["I_MPI_ROOT"] = str(prefix)
            one_host["I_MPI_FABRICS"] = "shm"
            tcp["I_MPI_FABRICS"] = "ofi"
            bound, unbound = [], {"I_MPI_PIN": "off"}
        return Mpi(
            key,
            PEERS[key][0],
            prefix,
            include,
            environment=environment,
            options=options,
            one_host_environment=one_host,
            tcp_environment=tcp,
            bound_options=bound,
            unbound_environment=unbound,
        )

    def c_benchmark(self, mpi: Mpi, openmp: bool = False) -> Path:
        """The sources of c/, built with the same compiler and flags for every MPI."""
        program = self.scratch / f"{'openmp' if openmp else 'c'}_{mpi.key}"
        inputs = [*(BENCHMARKS / "c").rglob("*.[ch]"), mpi.include / "mpi.h"]
        if not program.exists() or any(p.stat().st_mtime > program.stat().st_mtime for p in inputs):
            library = mpi.prefix / "lib"
            linking = (f"-L{library}", f"-Wl,-rpath,{library}", f"-l{mpi.library}", "-lm")
            notified = ["-DHAS_NOTIFIED_RMA"] if mpi is self.transom else []
            threads = ["-fopenmp"] if openmp else []
            compile_c(mpi, program, *notified, *threads, *C_SOURCES, *linking)
        return program
