"""The three Fortran interfaces against the peers', and array sections against C."""

from collections.abc import Callable, Sequence
from pathlib import Path

from driver.table import Contestant, Role, Row, Table
from driver.workshop import BENCHMARKS, C_SOURCES, Mpi, Unavailable, Workshop, compile_c, run_step

SOURCES = BENCHMARKS / "fortran"
INTERFACES = {"USE_F08": "`mpi_f08`", "USE_MPI": "`use mpi`", "MPIF_H": "`mpif.h`"}
CALLS = {"put": "put", "fetch_and_op": "fetch-and-op"}
PEER_LIBRARIES = {
    "mpich": ["-lmpifort", "-lmpi"],
    "openmpi": ["-lmpi_usempif08", "-lmpi_usempi_ignore_tkr", "-lmpi_mpifh", "-lmpi"],
}
SECTIONS = {
    "a row of 1,000 doubles": "1,1,1000",
    "every second of 2,000 doubles": "1000,2,1",
    "a 32×32 patch": "32,1,32",
    "every second row of a 64×32 patch": "32,2,32",
    "a 256×256 patch": "256,1,256",
}


def build(folder: Path, macro: str, compiler: Sequence[str | Path], *inputs: str | Path) -> str:
    folder.mkdir(exist_ok=True)
    program = folder / macro.lower()
    options = ("-O2", f"-D{macro}", f"-J{folder}", "-o", program)
    run_step(*compiler, *options, SOURCES / "timing.f90", *inputs)
    return str(program)


def programs_of(
    workshop: Workshop, mpi: Mpi, compiler: Sequence[str | Path], inputs: Sequence[str | Path]
) -> dict[str, list[str]]:
    folder = workshop.scratch / f"fortran_{mpi.key}"
    return {macro: [build(folder, macro, compiler, *inputs)] for macro in INTERFACES}


def peer_programs(
    workshop: Workshop, mpi: Mpi, sources: Sequence[str | Path]
) -> dict[str, list[str]]:
    library = mpi.prefix / "lib"
    flags = [f"-I{mpi.include}", f"-L{library}", f"-Wl,-rpath,{library}", *PEER_LIBRARIES[mpi.key]]
    try:
        return programs_of(workshop, mpi, ["gfortran"], [*sources, *flags])
    except Unavailable:
        # Its modules are from a gfortran whose format the system's cannot read.
        compiler = workshop.install("gfortran", "gfortran=15") / "bin" / "gfortran"
        return programs_of(workshop, mpi, [compiler], [*sources, *flags])


def mpifort(workshop: Workshop) -> list[Path]:
    return [workshop.transom.prefix / "bin" / "mpifort"]


def interface_contestants(
    workshop: Workshop, sources: Callable[[Mpi], Sequence[str | Path]]
) -> list[Contestant]:
    transom = workshop.transom
    ours = programs_of(workshop, transom, mpifort(workshop), sources(transom))
    return [
        Contestant("Transom", "ours", transom, ours),
        *(
            Contestant(mpi.name, "peer", mpi, peer_programs(workshop, mpi, sources(mpi)))
            for mpi in workshop.peers(*PEER_LIBRARIES)
        ),
    ]


def small_contestants(workshop: Workshop) -> list[Contestant]:
    return interface_contestants(workshop, lambda _: [SOURCES / "small.F90"])


def sweep_contestants(workshop: Workshop) -> list[Contestant]:
    """The C benchmark sets up and checks each row, and Fortran makes the timed calls."""

    def sources(mpi: Mpi) -> list[str | Path]:
        harness = workshop.scratch / f"harness_{mpi.key}.o"
        files = [path for path in C_SOURCES if path.name != "rma_loop.c"]
        compile_c(mpi, harness, "-r", *files, SOURCES / "call_rma_loop.c")
        return [SOURCES / "rma_loop.F90", harness]

    return interface_contestants(workshop, sources)


def section_contestants(workshop: Workshop) -> list[Contestant]:
    def contestant(name: str, role: Role, macro: str) -> Contestant:
        folder = workshop.scratch / "fortran_transom"
        program = build(folder, macro, mpifort(workshop), SOURCES / "sections.F90", c_object)
        return Contestant(name, role, workshop.transom, {"sections": [program]})

    c_object = workshop.scratch / "put_from_c.o"
    mpicc = workshop.transom.prefix / "bin" / "mpicc"
    run_step(mpicc, "-O2", "-c", SOURCES / "put_from_c.c", "-o", c_object)
    return [
        contestant("Fortran section", "ours", "FROM_FORTRAN"),
        contestant("C datatype", "peer", "FROM_C"),
    ]


TABLES = [
    Table(
        "fortran",
        "Through each Fortran interface",
        [
            Row(f"{interface}: {label}, 8 B", f"{macro},{call}", 3, program=macro)
            for macro, interface in INTERFACES.items()
            for call, label in CALLS.items()
        ],
        small_contestants,
    ),
    Table(
        "fortran_sections",
        "A put from a Fortran array section, against C with a committed datatype",
        [Row(label, word, 0.67, program="sections") for label, word in SECTIONS.items()],
        section_contestants,
    ),
]
