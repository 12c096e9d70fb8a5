"""Checks what takes a compiler: programs that it must refuse, and programs that must fail."""

import re
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

HERE = Path(__file__).resolve().parent
sys.path.insert(0, str(HERE.parents[1] / "bindings"))
from generator.description import load  # noqa: E402

MPIFORT = sys.argv.pop(1)
IS_GFORTRAN = "GNU Fortran" in subprocess.check_output([MPIFORT, "--version"], text=True)
OLDER = ("use mpi", "include 'mpif.h'")
WIDE = "-fdefault-integer-8"
PRINT_SIZE = (
    "n = -1; i = -1; call MPI_Init(i); call MPI_Comm_size(MPI_COMM_WORLD, n, i)",
    "print *, n, i; call MPI_Finalize(i)",
)


def complaint(lines, *options, suffix=".f90"):
    """The compiler's errors about a main program, or an empty string."""
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder, f"program{suffix}")
        source.write_text("".join(f"      {line}\n" for line in [*lines, "end"]))
        command = [MPIFORT, "-fsyntax-only", *options, source]
        done = subprocess.run(command, capture_output=True, text=True, cwd=folder, check=False)
    return done.stderr if done.returncode else ""


def run_program(*units):
    """Compiles each (lines, options) apart, links them with no option, and runs the result."""
    with tempfile.TemporaryDirectory() as folder:
        objects = [f"unit{number}.o" for number in range(len(units))]
        for name, (lines, options) in zip(objects, units, strict=True):
            source = Path(folder, name).with_suffix(".f90")
            source.write_text("\n".join([*lines, "end\n"]))
            subprocess.run([MPIFORT, "-c", *options, source], cwd=folder, check=True)
        linked = subprocess.run([MPIFORT, *objects], cwd=folder, capture_output=True, check=True)
        assert linked.stderr == b"", linked.stderr
        return subprocess.run(["./a.out"], cwd=folder, capture_output=True, text=True, check=False)


class Sources(unittest.TestCase):
    def test_wide_default_integers_do_not_compile_with_mpi_f08(self):
        lines = ["use mpi_f08", "call MPI_Probe(0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE)"]
        self.assertEqual(complaint(lines), "")
        self.assertRegex(complaint(lines, WIDE), "(?i)no specific subroutine")

    def test_only_compiling_needs_the_option_for_wide_integers(self):
        for interface in (*OLDER, "use mpi, only: MPI_COMM_WORLD"):
            with self.subTest(interface):
                done = run_program(([interface, *PRINT_SIZE], [WIDE]))
                self.assertEqual(done.stdout.split(), ["1", "0"])

    def test_a_wide_program_may_keep_narrow_integers_for_mpi(self):
        done = run_program((["use mpi", "integer(4) n, i", *PRINT_SIZE], [WIDE, "-mpi-integer-4"]))
        self.assertEqual(done.stdout.split(), ["1", "0"])

    def test_files_of_both_widths_are_refused(self):
        for interface in OLDER:
            narrow = ["subroutine helper()", interface, "call MPI_Barrier(MPI_COMM_WORLD, i)"]
            with self.subTest(interface):
                done = run_program(([interface, *PRINT_SIZE], [WIDE]), (narrow, []))
                self.assertEqual(done.returncode, 1)
                self.assertIn("-fdefault-integer-8, and some without it", done.stderr)

    @unittest.skipUnless(IS_GFORTRAN, "flang makes the copy")
    def test_buffers_are_asynchronous(self):
        """Only an ASYNCHRONOUS dummy refuses the copy that a vector subscript makes."""
        for interface in ("use mpi_f08", "use mpi"):
            rest = "2, MPI_INTEGER, 0, 0, MPI_COMM_WORLD"
            request = "type(MPI_Request) :: r" if interface.endswith("f08") else "integer :: r"
            start = [interface, request, "integer :: a(3), e"]
            with self.subTest(interface):
                self.assertEqual(complaint([*start, f"call MPI_Isend(a(::2), {rest}, r, e)"]), "")
                refused = complaint([*start, f"call MPI_Isend(a([1, 3]), {rest}, r, e)"])
                self.assertRegex(refused, "ASYNCHRONOUS|no specific subroutine")

    def test_header_suits_every_source_form(self):
        oldest, newer = ("-std=f95", "-std=f2008") if IS_GFORTRAN else ("-w", "-w")
        strict = ("-Wall", "-Werror") if IS_GFORTRAN else ()
        for suffix, option in [
            (".f", oldest),
            (".f", "-ffixed-line-length-132"),
            (".f90", newer),
        ]:
            lines = ["implicit none", "include 'mpif.h'", "print *, MPI_WTIME()"]
            self.assertEqual(complaint(lines, option, *strict, suffix=suffix), "")

    def test_every_stub_of_these_chapters_is_called(self):
        functions = [f for f in load().functions if "c_only" not in f.flags]
        for source, chapter, prefix in [
            ("legacy/one_sided.F", "one_sided", "MPI_Win_"),
            ("interfaces/files.F90", "file_io", "MPI_File_"),
            ("interfaces/processes.F90", "processes", "MPI_Comm_spawn"),
        ]:
            wanted = {
                f.name for f in functions if f.chapter == chapter or f.name.startswith(prefix)
            }
            called = re.findall(r"call (\w+)", (HERE / source).read_text().lower())
            self.assertGreater(len(wanted), 10)
            self.assertEqual({name for name in wanted if name.lower() not in called}, set())

    def test_a_file_error_that_nobody_sees_ends_the_job(self):
        start = ["use mpi_f08", "type(MPI_File) f", "type(MPI_Request) r", "integer a(2)"]
        start += ["a = 1", "call MPI_Init()"]
        opening = "call MPI_File_open(MPI_COMM_WORLD, '{}', {}, MPI_INFO_NULL, f)"
        absent = opening.format("absent/data", "MPI_MODE_CREATE + MPI_MODE_WRONLY")
        read_only = opening.format("unit0.f90", "MPI_MODE_RDONLY")
        write = "call MPI_File_write(f, a, 2, MPI_INTEGER, MPI_STATUS_IGNORE{})"
        too_many = "call MPI_File_read(f, a, 3, MPI_INTEGER, MPI_STATUS_IGNORE)"
        for calls, cause in [
            ([absent, write.format("")], "absent/data"),
            ([read_only, write.format("")], "MPI_File_write"),
            ([read_only, too_many], "buf holds 8 bytes"),
            ([read_only, write.format(", i"), "if (i == 0) error stop"], ""),
        ]:
            with self.subTest(calls):
                done = run_program(([*start, *calls, "call MPI_Finalize()"], []))
                self.assertEqual(done.returncode != 0, bool(cause), done.stderr)
                self.assertIn(cause, done.stderr)

    def test_the_example_restarts_on_other_numbers_of_ranks(self):
        example = HERE.parents[1] / "examples" / "fortran" / "checkpoint.f90"
        with tempfile.TemporaryDirectory() as folder:
            subprocess.run([MPIFORT, "-O2", example], cwd=folder, check=True)
            for run, ranks in enumerate((4, 3, 1), 1):
                command = [Path(MPIFORT).with_name("mpiexec"), "-n", str(ranks), "./a.out", "ring"]
                printed = subprocess.check_output(command, cwd=folder, text=True)
                self.assertEqual(printed, f"saved step {100 * run} from {ranks} ranks\n")


if __name__ == "__main__":
    unittest.main()
