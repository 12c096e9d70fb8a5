"""The header and the library, as a user's compiler and linker see them."""

import re
import shutil
import subprocess

import pytest

STANDARDS = {
    "c": ("c89", "c99", "c11", "c2x"),
    "c++": ("c++98", "c++11", "c++17", "c++20"),
}
# The number of MPI_ functions in the MPI 5.0 standard ABI, with the large-count forms. Two of them,
# MPI_Psend_init_c and MPI_Precv_init_c, are only in the Forum's stubs of the ABI.
ABI_FUNCTIONS = 664


def compile_text(build, compiler, text, *options):
    if not shutil.which(compiler):
        pytest.skip(f"{compiler} is not installed")
    strict = ["-pedantic", "-Wall", "-Wextra", "-Wshadow", "-Wundef", "-Werror", "-fsyntax-only"]
    command = [compiler, *strict, f"-I{build / 'include'}", *options, "-"]
    result = subprocess.run(command, input=text, capture_output=True, text=True, check=False)
    assert result.returncode == 0, result.stderr


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
@pytest.mark.parametrize(
    ("language", "standard"), [(key, value) for key in STANDARDS for value in STANDARDS[key]]
)
def test_the_header_compiles_cleanly(api, build, compiler, language, standard):
    uses = "".join(f"  (void){constant.name};\n" for constant in api.constants)
    text = f"#include <mpi.h>\n#include <mpi.h>\nint main(void) {{\n{uses}  return 0;\n}}\n"
    compile_text(build, compiler, text, "-x", language, f"-std={standard}")


def test_a_program_may_rename_a_removed_function(build):
    renames = ("-DMPI_Address=MPI_Get_address", "-DMPI_Type_struct=MPI_Type_create_struct")
    compile_text(build, "gcc", "#include <mpi.h>\n", "-x", "c", *renames)


def test_names_outside_the_abi_can_be_left_out(build):
    text = "#include <mpi.h>\ntypedef long MPI_Fint;\nint MPI_Comm_c2f, MPI_Address;\n"
    compile_text(build, "gcc", text, "-x", "c", "-DTRANSOM_ABI_ONLY")


def test_the_library_exports_the_abi_and_nothing_else(api, build):
    library = build / "lib" / "libmpi_abi.so.1"
    listing = subprocess.check_output(["nm", "-D", "--defined-only", library], text=True)
    exported = {name: kind for _, kind, name in map(str.split, listing.splitlines())}
    names = {f.c_name(large) for f in api.functions for large in f.forms}
    assert sum(name.startswith("MPI_") for name in names) == ABI_FUNCTIONS
    assert exported == {name: "W" for name in names} | {f"P{name}": "T" for name in names}


def test_the_library_needs_no_symbol_of_its_own(build):
    library = build / "lib" / "libmpi_abi.so.1"
    listing = subprocess.check_output(["nm", "-DC", "--undefined-only", library], text=True)
    assert re.findall(r".*(?:transom|MPIX?_).*", listing) == []
