"""A report names the lines of each language, and the examples and applications get none."""

import sys

import pytest
from checking import BUILD, HERE, assert_clean, build, check, marked_lines, reports

SOURCE = HERE.parents[1]
EXAMPLES = SOURCE / "examples"
JAR = BUILD / "share" / "java" / "mpi.jar"


def needs(product):
    return pytest.mark.skipif(not product.exists(), reason=f"{product} was not built")


def assert_names(result, source, *marks):
    (report,) = reports(result)
    for mark in marks:
        (line,) = marked_lines(source, mark)
        assert line in report


def test_cxx(tmp_path):
    program = build("mpicxx", "race.cpp", tmp_path / "race", "--check", "-O1", "-pthread")
    assert_names(check(2, program), "race.cpp", "first", "second")
    assert_clean(check(2, program, "ordered"))


@needs(BUILD / "lib" / "libtransom_fortran.so")
def test_fortran(tmp_path):
    plain = build("mpifort", "race.f90", tmp_path / "plain")
    assert_names(check(2, plain), "race.f90", "first", "second")
    instrumented = build("mpifort", "race.f90", tmp_path / "instrumented", "--check", "-fopenmp")
    assert_names(check(2, instrumented, "store"), "race.f90", "first", "store")
    example = EXAMPLES / "fortran" / "halo_exchange.f90"
    assert_clean(check(3, build("mpifort", example, tmp_path / "halo", "--check", f"-J{tmp_path}")))


@needs(JAR)
def test_java():
    assert_names(check(2, "java", "-cp", JAR, HERE / "Race.java"), "Race.java", "first", "second")
    assert_clean(check(2, "java", "-cp", JAR, EXAMPLES / "java" / "Histogram.java"))


@needs(BUILD / "python" / "transom")
def test_python():
    def run(script):
        return check(2, sys.executable, "-B", script, PYTHONPATH=str(BUILD / "python"))

    assert_names(run(HERE / "race.py"), "race.py", "first", "second")
    for example in ("histogram.py", "work_queue.py"):
        assert_clean(run(EXAMPLES / "python" / example))


@pytest.mark.parametrize("example", ["halo", "pipeline", "task_counter", "transpose"])
def test_a_c_example_gets_no_report(example, tmp_path):
    source = EXAMPLES / "c" / f"{example}.c"
    program = build("mpicc", source, tmp_path / example, "--check", "-Wl,--no-as-needed", "-lm")
    assert_clean(check(3, program))


def test_the_applications_get_no_report(tmp_path):
    folder = SOURCE / "benchmarks" / "c"
    first, *others = sorted(folder.rglob("*.c"))
    options = ("--check", "-pthread", f"-I{folder}", *others, "-Wl,--no-as-needed", "-lm")
    program = build("mpicc", first, tmp_path / "benchmark", *options)
    names = ("halo", "hash_table", "matrix_multiply", "random_access")
    rows = [f"{name},window={window}" for name in names for window in ("allocate", "dynamic")]
    assert_clean(check(3, program, *rows, BENCHMARK_SECONDS="0.02"))
