"""Programs that are linked to another MPI, with an RPATH. A decoy plays that MPI: its functions
end the process, so a program that works has run on Transom."""

import os
import random
import re
import shutil
import struct
import subprocess
import sys
from pathlib import Path

import pytest

HERE = Path(__file__).parent
BUILD = Path(os.environ.get("TRANSOM_BUILD", HERE.parents[1] / "build")).resolve()
HEADERS = Path(os.environ.get("PEER_HEADERS", BUILD / "peer_headers"))
SONAMES = {"mpich": "libmpi.so.12", "openmpi": "libmpi.so.40", "standard": "libmpi_abi.so.1"}
DECOYS_STATUS = 99
each_abi = pytest.mark.parametrize("abi", ["mpich", "openmpi"])


def run(*command, **variables):
    words, environment = [str(word) for word in command], os.environ | variables
    options = {"capture_output": True, "text": True, "timeout": 120}
    return subprocess.run(words, env=environment, check=False, **options)


def output(*command, **variables):
    result = run(*command, **variables)
    assert result.returncode == 0, result.stderr
    return result.stdout


def mpiexec(*words, **variables):
    return run(BUILD / "bin/mpiexec", "-n", 2, *words, **variables)


def include(abi):
    return f"-I{BUILD / 'include' if abi == 'standard' else HEADERS / abi}"


def write(path, text):
    path.write_text(text)
    return path


def decoy(folder, abi):
    """The flags that link to it. It has the symbols of the real one that the tests use."""
    real = "libmpi_abi.so.1" if abi == "standard" else f"libtransom_{abi}.so"
    lines = []
    for line in output("nm", "-DS", "--defined-only", BUILD / "lib" / real).splitlines():
        _, size, kind, name = line.split()
        if kind in "BD":
            lines.append(f"char {name}[0x{size}];")
        elif "MPIX_" not in name:
            lines.append(f'void {name}(void) __attribute__((alias("end")));')
    text = f"void _exit(int); static void end(void) {{ _exit({DECOYS_STATUS}); }}\n"
    library = folder / SONAMES[abi]
    source = write(folder / "decoy.c", text + "\n".join(lines))
    output("cc", "-shared", "-fPIC", source, "-o", library, f"-Wl,-soname,{library.name}")
    return ["-Wl,--no-as-needed", library, f"-Wl,--disable-new-dtags,-rpath,{folder}"]


class Programs:
    def __init__(self, folder, abi):
        self.linking = decoy(folder, abi)
        self.library, self.direct = folder / "libsum.so", folder / "direct"
        self.indirect = folder / "indirect"
        source = [include(abi), HERE / "sum.c"]
        main = write(
            folder / "main.c", "int sum_on_any_mpi(); int main() { return sum_on_any_mpi(); }"
        )
        output("cc", "-shared", "-fPIC", *source, "-o", self.library, *self.linking)
        output("cc", "-no-pie", main, *source, "-o", self.direct, *self.linking)
        output("cc", main, self.library, "-o", self.indirect)
        self.script = f"import ctypes; ctypes.CDLL({str(self.library)!r}).sum_on_any_mpi()"


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    return {abi: Programs(tmp_path_factory.mktemp(abi), abi) for abi in SONAMES}


@pytest.mark.parametrize("abi", SONAMES)
def test_mpiexec_sees_what_a_program_needs(built, abi):
    assert mpiexec("--abi", "none", built[abi].direct).returncode == DECOYS_STATUS
    for program in (built[abi].direct, built[abi].indirect):
        result = mpiexec(program)
        assert (result.stdout, result.stderr) == ("Transom 2\n", "")


@pytest.mark.parametrize("abi", SONAMES)
def test_an_interpreter_needs_the_option_or_the_setting(built, abi):
    command = (sys.executable, "-c", built[abi].script)
    assert mpiexec(*command).returncode == DECOYS_STATUS
    assert mpiexec("--abi", abi, *command).stdout == "Transom 2\n"
    assert mpiexec(*command, TRANSOM_ABI=f" {abi.upper()}").stdout == "Transom 2\n"


def test_one_job_mixes_abis(built):
    others = (":", "-n", 1, built["openmpi"].direct, ":", "-n", 1, built["standard"].direct)
    assert mpiexec(built["mpich"].direct, *others).stdout == "Transom 4\n"


@each_abi
def test_another_launcher_runs_it_through_transom_run(built, abi):
    wrapper = BUILD / "bin/transom-run"
    assert output(wrapper, built[abi].indirect) == "Transom 1\n"
    assert output(wrapper, "--abi", abi, sys.executable, "-c", built[abi].script) == "Transom 1\n"


def test_a_wrong_name_lists_the_right_ones():
    result = mpiexec("--abi", "intel", "true")
    assert result.returncode == 2
    assert "'intel', but must be one of: auto, mpich, openmpi" in result.stderr


@each_abi
def test_the_profiler_sees_the_calls(built, abi, tmp_path):
    assert mpiexec("--trace", tmp_path / "trace.json", built[abi].direct).stdout == "Transom 2\n"
    assert "MPI_Accumulate" in (tmp_path / "trace.json").read_text()


@each_abi
def test_the_checker_sees_the_calls(built, abi):
    result = mpiexec("--check", built[abi].direct)
    # A rank that the checker missed would fail the job.
    assert (result.returncode, result.stdout, result.stderr) == (0, "Transom 2\n", "")


@each_abi
def test_the_programs_own_tool_still_comes_first(built, abi, tmp_path):
    source = """#include <mpi.h>
        #include <stdio.h>
        int MPI_Finalize(void) { fputs("seen\\n", stderr); return PMPI_Finalize(); }"""
    tool, program = tmp_path / "libtool.so", tmp_path / "program"
    output("cc", "-shared", "-fPIC", include(abi), write(tmp_path / "tool.c", source), "-o", tool)
    main = built[abi].direct.with_name("main.c")
    output("cc", main, include(abi), HERE / "sum.c", "-o", program, tool, *built[abi].linking)
    result = mpiexec(program)
    assert (result.stdout, result.stderr) == ("Transom 2\n", "seen\nseen\n")


@each_abi
@pytest.mark.skipif(not shutil.which("gfortran"), reason="needs gfortran")
def test_mpif_h(built, abi, tmp_path):
    source = ["-fallow-argument-mismatch", "-w", include(abi), HERE / "mixed.f90"]
    output("gfortran", *source, "-o", tmp_path / "mixed", *built[abi].linking)
    result = mpiexec(tmp_path / "mixed")
    assert (result.stdout, result.stderr) == ("right\nright\n", "")


@each_abi
def test_the_table_has_the_headers_values(abi, tmp_path):
    checks = []
    for line in (HERE.parents[1] / "bindings/foreign" / abi / "facts.txt").read_text().splitlines():
        # These depend on the release, or on how it was configured.
        if line.startswith("MPI_") and not re.match(
            r"MPI_((SUB)?VERSION|INTEGER16|REAL2|[LU]B) ", line
        ):
            name, value = line.split()[:2]
            test = f"(void *){name} != &{value}" if "ompi_" in value else f"{name} != (int){value}"
            checks.append(f'#ifdef {name}\nif ({test}) puts("{name}");\n#endif\n')
    text = "#include <mpi.h>\n#include <stdio.h>\n"
    source = write(tmp_path / "values.c", f"{text}int main() {{\n{''.join(checks)}}}")
    linking = [BUILD / f"lib/libtransom_{abi}.so", f"-Wl,-rpath,{BUILD}/lib"]
    output("cc", "-w", include(abi), source, "-o", tmp_path / "values", *linking)
    assert len(checks) > 250
    assert output(tmp_path / "values") == ""


def test_a_program_that_needs_two_mpis_is_refused(built, tmp_path):
    main = built["mpich"].direct.with_name("main.c")
    output("cc", main, built["mpich"].library, *built["openmpi"].linking, "-o", tmp_path / "both")
    result = mpiexec(tmp_path / "both")
    assert result.returncode == 2
    assert "two MPIs, libmpi.so.12 (mpich) and libmpi.so.40 (openmpi)" in result.stderr


@pytest.mark.parametrize(("abi", "owner"), [("mpich", "MPICH's"), ("openmpi", "Open MPI's")])
def test_a_library_of_another_abi_is_named(built, abi, owner, tmp_path):
    main, program = built[abi].direct.with_name("main.c"), tmp_path / "program"
    linking = ["-Wl,--no-as-needed", built[abi].library, f"-Wl,-rpath,{BUILD}/lib"]
    output("cc", main, *linking, BUILD / "lib/libmpi_abi.so.1", "-o", program)
    result = run(BUILD / "bin/mpiexec", program)
    assert result.returncode != 0
    assert re.search(f"has loaded two MPIs, .*libmpi_abi.* and .*{SONAMES[abi]}", result.stderr)
    assert f"is a handle of another ABI, {owner}" in result.stderr


@pytest.mark.skipif(not (BUILD / "lib/libtransom_fortran.so").exists(), reason="needs Fortran")
def test_fortran_names_another_standard_library(built, tmp_path):
    source = write(tmp_path / "start.f90", "use mpi_f08\ncall MPI_Init\ncall MPI_Finalize\nend\n")
    output(BUILD / "bin/mpifort", source, "-o", tmp_path / "start")
    folder = built["standard"].direct.parent
    result = run(tmp_path / "start", LD_LIBRARY_PATH=str(folder))
    assert result.returncode == 1
    assert f"{folder}/libmpi_abi.so.1 is another MPI" in result.stderr
    assert mpiexec(tmp_path / "start", LD_LIBRARY_PATH=str(folder)).returncode == 0


def test_a_users_preload_stays_even_in_a_folder_named_transom(tmp_path):
    library = tmp_path / "transom/lib/libown.so"
    library.parent.mkdir(parents=True)
    output("cc", "-shared", write(tmp_path / "own.c", "int own;"), "-o", library)
    show = ("--abi", "mpich", "-env", "LD_PRELOAD", library, "printenv", "LD_PRELOAD")
    assert mpiexec(*show).stdout.startswith(f"{library}:")


@pytest.mark.parametrize("folder", ["plain", "with a space"])
@pytest.mark.parametrize(("parent", "child"), [("mpich", "openmpi"), ("standard", "mpich")])
def test_a_parents_choice_does_not_reach_a_child(built, folder, parent, child, tmp_path):
    wrapper = tmp_path / folder / "bin/transom-run"
    wrapper.parent.mkdir(parents=True)
    shutil.copy(BUILD / "bin/transom-run", wrapper)
    (tmp_path / folder / "lib").symlink_to(BUILD / "lib")
    result = run(wrapper, "--abi", parent, wrapper, built[child].direct)
    assert (result.stdout, result.stderr) == ("Transom 1\n", "")


@pytest.mark.parametrize("abi", SONAMES)
def test_an_mpi_that_is_named_by_its_path(built, abi, tmp_path):
    """Spack's `shared_linking: bind` makes such programs."""
    folder, named = built[abi].direct.parent, tmp_path / SONAMES[abi]
    output("cc", "-shared", "-fPIC", folder / "decoy.c", "-o", named)
    output("cc", include(abi), folder / "main.c", HERE / "sum.c", named, "-o", tmp_path / "direct")
    output("cc", "-shared", "-fPIC", include(abi), HERE / "sum.c", named, "-o", tmp_path / "sum.so")
    output("cc", folder / "main.c", tmp_path / "sum.so", "-o", tmp_path / "indirect")
    for program in ("direct", "indirect"):
        assert mpiexec(tmp_path / program).stdout == "Transom 2\n"


def write_program(path, image):
    path.write_bytes(image)
    path.chmod(0o755)
    return path


def dynamic_entries(program):
    """The offset of its first, and their number with the one that ends them."""
    listing = output("readelf", "-d", program, LC_ALL="C")
    offset, count = re.search(r"offset (\w+) contains (\d+)", listing).groups()
    return int(offset, 16), int(count)


def test_entries_after_the_end_of_the_dynamic_section_do_not_count(built, tmp_path):
    folder, program = built["mpich"].direct.parent, tmp_path / "program"
    linking = [*built["openmpi"].linking, *built["mpich"].linking]
    output("cc", folder / "main.c", *linking, built["mpich"].library, "-o", program)
    offset, count = dynamic_entries(program)
    image, end = bytearray(program.read_bytes()), offset + 16 * count
    image[offset:end] = image[offset + 16 : end] + image[offset : offset + 16]
    result = mpiexec(write_program(program, image))
    assert (result.stdout, result.stderr) == ("Transom 2\n", "")


def test_a_library_name_that_is_too_long_is_left_to_the_loader(tmp_path):
    library, name = tmp_path / "library.so", "libmpi" + "x" * 300
    main = write(tmp_path / "main.c", "int main() { return 0; }")
    output("cc", "-shared", main, "-o", library, f"-Wl,-soname,{name}")
    output("cc", main, "-Wl,--no-as-needed", library, "-o", tmp_path / "program")
    assert "error while loading shared libraries" in mpiexec(tmp_path / "program").stderr


def test_only_the_c_librarys_loader_is_asked(tmp_path):
    loader, log = tmp_path / "ld-linux-like/loader", tmp_path / "log"
    loader.parent.mkdir()
    source = f"""#include <stdio.h>
        int main() {{ return fputs("run", fopen("{log}", "a")) < 0; }}"""
    main = write(tmp_path / "main.c", source)
    output("cc", "-static", main, "-o", loader)
    output("cc", main, f"-Wl,--dynamic-linker={loader}", "-o", tmp_path / "program")
    # A job with a bad option for its second program starts neither.
    result = mpiexec(tmp_path / "program", ":", "-env", "TRANSOM_ABI", "bad", "true")
    assert result.returncode == 2 and not log.exists()


def test_damaged_programs_do_not_harm_mpiexec(built, tmp_path):
    whole = built["mpich"].direct.read_bytes()
    offset, count = dynamic_entries(built["mpich"].direct)
    header_bytes = 64 + 56 * struct.unpack_from("<H", whole, 56)[0]
    images = [whole[:length] for length in (0, 4, 63, 64, 100, header_bytes, offset, offset + 20)]
    chance = random.Random(1)
    places = [*range(32, header_bytes, 8), *range(offset, offset + 16 * count, 8)]
    for _ in range(100):
        images.append(bytearray(whole))
        for place in chance.sample(places, 4):
            value = chance.choice([0, 1, len(whole) - 1, 2**31, 2**63 - 1, 2**63, 2**64 - 1])
            struct.pack_into("<Q", images[-1], place, value)
    words = []
    for number, image in enumerate(images):
        words += [write_program(tmp_path / str(number), image), ":"]
    # It reads them all, and then starts none.
    result = mpiexec(*words, "-env", "TRANSOM_ABI", "bad", "true")
    assert result.returncode == 2
    assert "is 'bad', but must be one of" in result.stderr


def test_what_a_wheel_holds_needs_only_the_c_and_cxx_libraries():
    programs = [BUILD / "bin" / name for name in ("mpiexec", "transom-run", "transom-info")]
    libraries = [BUILD / f"lib/lib{name}.so" for name in ("mpi_abi", "transom_mpich")]
    listing = output("readelf", "-d", *programs, *libraries, LC_ALL="C")
    needed = set(re.findall(r"Shared library: \[lib(.*?)\.so", listing))
    assert {"c"} <= needed <= {"c", "m", "dl", "pthread", "rt", "gcc_s", "stdc++"}
