"""mpicc and its kin, and transom-info."""

import shlex

import pytest
from installs import BUILD, PROJECTS, Install, needs, run


def test_the_build_tree_works_in_place(tmp_path):
    Install(BUILD).compile_and_check(tmp_path)


@pytest.mark.parametrize("wrapper", ["mpicc", "mpicc_abi", "mpicxx", "mpic++", "mpifort"])
def test_each_wrapper_builds_a_program(spaced_install, tmp_path, wrapper):
    if wrapper == "mpifort" and not spaced_install.has_fortran:
        pytest.skip("built without Fortran")
    source = "ring.f90" if wrapper == "mpifort" else "ring.c"
    spaced_install.compile_and_check(tmp_path, wrapper, source)


def test_a_link_to_a_wrapper_finds_the_install(install, tmp_path):
    (tmp_path / "cc").symlink_to(install.prefix / "bin/mpicc")
    install.compile_and_check(tmp_path, tmp_path / "cc")


def test_nothing_installed_points_into_the_build_tree(install):
    for file in install.prefix.rglob("*"):
        if file.is_file() and file.read_bytes()[:4] == b"\x7fELF":
            assert str(BUILD) not in run("readelf", "--dynamic", file)


def test_show_prints_what_a_shell_can_run(spaced_install, tmp_path):
    awkward = "-DTEXT=\"$(false) `false` 'a' \\\\ *\""
    command = spaced_install.run("mpicc", "-show", awkward, PROJECTS / "ring.c", "-o", "a b")
    assert awkward in run("sh", "-c", f"printf '%s\\n' {command}").splitlines()
    run("sh", "-c", command, cwd=tmp_path)
    spaced_install.check(tmp_path / "a b")


def test_queries(install):
    def words(*options, **variables):
        return shlex.split(install.run("mpicc", *options, **variables))

    include = f"-I{install.prefix}/include"
    assert words("--showme:compile") == words("-show-compile-info") == [include]
    assert words("-compile-info")[1:] == [include]
    assert words("-show", "-c", "a.c")[1:] == [include, "-c", "a.c"]
    assert words("-link-info")[2:] == words("--showme:link")
    assert words("--showme:link")[-1] == "-lmpi_abi"
    assert words("--showme:libdirs") == [f"{install.prefix}/lib"]
    assert words("--showme:version")[0] == "Transom"
    assert words("-show", TRANSOM_CC="ccache gcc")[:2] == ["ccache", "gcc"]
    assert words("-show", "-cc=other", TRANSOM_CC="gcc")[0] == "other"
    assert "version" in install.run("mpicc", "-v")
    assert "--showme:nothing" in install.run("mpicc", "--showme:nothing", status=2)


@pytest.mark.parametrize("compiler", ["gcc", pytest.param("clang", marks=needs("clang"))])
@pytest.mark.parametrize("standard", ["c99", "c17", "c++11", "c++20"])
def test_the_header_compiles_cleanly(install, compiler, standard):
    language = "c++" if "+" in standard else "c"
    flags = f"-cc={compiler} -x {language} -std={standard} -Wall -Wextra -pedantic -Werror"
    assert install.run("mpicc", *flags.split(), "-fsyntax-only", PROJECTS / "ring.c") == ""


def test_info(install):
    report = install.run("transom-info", TRANSOM_ADOPTION="OFF")
    assert report.startswith(install.run("transom-info", "--version"))
    for part in ("off (default: auto)", "TRANSOM_SPIN_MICROSECONDS", "PMIx", "Page adoption"):
        assert part in report
    assert ("Fortran" in report) == install.has_fortran
    assert "must be one of" in install.run("transom-info", TRANSOM_ADOPTION="maybe", status=1)
