"""Checks what the compiler must accept and refuse, and that the older interfaces are all called."""

import re
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

HERE = Path(__file__).resolve().parent
MPIFORT = sys.argv.pop(1)
INTERFACES = {
    "use mpi_f08": "type(MPI_Status) :: status",
    "use mpi": "integer :: status(MPI_STATUS_SIZE)",
    "include 'mpif.h'": "integer :: status(MPI_STATUS_SIZE)",
}


def complaint(lines, *options, suffix=".f90"):
    """The compiler's errors about a main program, or an empty string."""
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder, f"program{suffix}")
        source.write_text("".join(f"      {line}\n" for line in [*lines, "end"]))
        command = [MPIFORT, "-fsyntax-only", *options, source]
        done = subprocess.run(command, capture_output=True, text=True, cwd=folder, check=False)
    return done.stderr if done.returncode else ""


class Sources(unittest.TestCase):
    def test_wide_default_integers_do_not_compile(self):
        causes = ["no specific subroutine", "Type mismatch", "mpi_needs_4_byte_integers"]
        for (interface, status), cause in zip(INTERFACES.items(), causes, strict=True):
            lines = [interface, status, "call MPI_Probe(0, 0, MPI_COMM_WORLD, status, ierror)"]
            with self.subTest(interface):
                self.assertEqual(complaint(lines), "")
                self.assertIn(cause, complaint(lines, "-fdefault-integer-8"))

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
        for suffix, option in [
            (".f", "-std=f95"),
            (".f", "-ffixed-line-length-132"),
            (".f90", "-std=f2008"),
        ]:
            lines = ["implicit none", "include 'mpif.h'", "print *, MPI_WTIME()"]
            self.assertEqual(complaint(lines, option, "-Wall", "-Werror", suffix=suffix), "")

    def test_every_window_stub_is_called(self):
        api = HERE.parents[1] / "bindings" / "api"
        wanted = set()
        for chapter in api.glob("*.api"):
            for name, flags in re.findall(r"^(MPI_\w+)(.*)", chapter.read_text(), re.MULTILINE):
                is_one_sided = chapter.stem == "one_sided" or name.startswith("MPI_Win_")
                if is_one_sided and not {"c_only", "callback"} & set(flags.split()):
                    wanted.add(name.lower())
        called = re.findall(r"call (\w+)", (HERE / "legacy" / "one_sided.F").read_text())
        self.assertIn("mpi_win_get_group", wanted)
        self.assertEqual(wanted - set(called), set())


if __name__ == "__main__":
    unittest.main()
