"""Each kind of bug gets one report that names its lines, and its correct twin gets none."""

import re
import shutil
import subprocess

import pytest
from checking import BUILD, assert_clean, build, check, marked_lines, reports

PUT_AND_GET = ("any_put", "any_get")
RACE = r"race on window 'grid\?\?', bytes "

# What the report says, and the marks of its lines besides the scenario's own.
PLAIN = {
    "flag_before_flush": (RACE + "20 to 23 of rank 2.*Rank 0 needs MPI_Win_flush", *PUT_AND_GET),
    "relayed_flag": (RACE, *PUT_AND_GET),
    "late_in_a_long_loop": (RACE + ".*not complete", "any_put"),
    "among_many_accumulates": (
        RACE + "15996 to 15999.*nothing orders rank 0 and rank 1",
        "any_get",
    ),
    "last_of_many_unflushed": (RACE + "196 to 199", "any_count", "any_get"),
    "last_of_many_changed": ("origin buffer changed", "any_count"),
    "interleaved_columns": (RACE + "4 to 7",),
    "other_communicator": (RACE, *PUT_AND_GET),
    "receives_out_of_order": (RACE, *PUT_AND_GET),
    "send_that_need_not_wait": (RACE, *PUT_AND_GET),
    "unawaited_notification": (RACE, "any_get"),
    "lock_order_is_chance": (RACE, *PUT_AND_GET),
    "through_a_file": (RACE, *PUT_AND_GET),
    "through_a_child": (RACE, *PUT_AND_GET),
    "c11_threads": (RACE + "4 to 7", *PUT_AND_GET),
    "changed_origin": ("origin buffer changed before completion",),
    "freed_origin": ("origin buffer freed before completion",),
    "overlapping_results": ("race on a buffer",),
    "wrong_request": ("race on a buffer.*MPI_Sendrecv",),
    "different_operations": ("different operations.*MPI_MAX on MPI_INT.*MPI_SUM on MPI_INT",),
    "different_datatypes": ("different datatypes.*MPI_FLOAT.*MPI_INT",),
    "mismatched_datatypes": ("origin has MPI_INT where the target has MPI_FLOAT",),
    "no_precede": ("false assertion MPI_MODE_NOPRECEDE", "any_put"),
    "no_succeed": ("false assertion MPI_MODE_NOSUCCEED",),
    "no_put": ("false assertion MPI_MODE_NOPUT.*bytes 12 to 15 of rank 1", "any_put"),
    "unchecked_lock": ("false assertion MPI_MODE_NOCHECK.*the lock of rank 2",),
    "unchecked_start": ("false assertion MPI_MODE_NOCHECK.*after the post of rank 1",),
    "same_size": ("false hint same_size",),
    "same_op": ("false hint accumulate_ops=same_op",),
    "freed_memory": ("memory freed before its window",),
    "freed_while_attached": ("memory freed before its window.*MPI_Win_detach",),
    "returned_function": ("memory freed before its window.*had returned",),
    "open_window": ("window left open",),
    "open_epoch": ("epoch left open.*MPI_Win_unlock_all",),
    "open_request": ("request left open",),
}
INSTRUMENTED = {
    "changed_origin": ("race on a buffer.*a store writes",),
    "early_read": ("race on a buffer.*a load reads", "any_get"),
    "polling": (RACE + "0 to 3", "any_put"),
    "strided_stores": (RACE + "240 to 243", "any_get"),
    "copy_from_window": (RACE + "308 to 311", "any_put"),
    "empty_copy": (RACE + "8 to 11", "any_put"),
    "same_sweep": (RACE + "1192 to 1195", "any_get", "any_third"),
    "shorter_sweep": (RACE + "592 to 595", "any_get", "any_third"),
    "longer_sweep": (RACE + "1204 to 1207", "any_get", "any_third"),
    "no_store": ("false assertion MPI_MODE_NOSTORE",),
    "unlocked_thread": (RACE + ".*nothing orders the two threads", "any_get"),
    "openmp_loop": (RACE + "4 to 7", "any_get"),
    "openmp_section": ("race on a buffer", "any_get"),
}


@pytest.fixture(scope="module")
def plain(tmp_path_factory):
    return build("mpicc", "bugs.c", tmp_path_factory.mktemp("plain") / "bugs", "-pthread")


@pytest.fixture(scope="module")
def instrumented(tmp_path_factory):
    program = tmp_path_factory.mktemp("instrumented") / "bugs"
    return build("mpicc", "bugs.c", program, "--check", "-O1", "-fopenmp")


def assert_found(program, scenario, expected, options=()):
    words, *marks = expected
    scratch = {"SCRATCH_FILE": str(program.with_name("scratch"))}
    result = check(3, program, scenario, options=options, **scratch)
    (report,) = reports(result)
    assert re.search(words, report, re.DOTALL)
    for mark in (scenario, *marks):
        assert all(line in report for line in marked_lines("bugs.c", mark))
    assert result.returncode == 1
    assert result.stderr.endswith("mpiexec: the checker found 1 bug\n")
    assert_clean(check(3, program, scenario, "fixed", options=options, **scratch))


@pytest.mark.parametrize("scenario", PLAIN)
def test_an_unchanged_program(plain, scenario):
    assert_found(plain, scenario, PLAIN[scenario])


@pytest.mark.parametrize("scenario", INSTRUMENTED)
def test_an_instrumented_program(instrumented, scenario):
    assert_found(instrumented, scenario, INSTRUMENTED[scenario])


@pytest.mark.parametrize("scenario", ["relayed_flag", "unawaited_notification", "wrong_request"])
def test_on_two_hosts(plain, scenario):
    assert_found(plain, scenario, PLAIN[scenario], ["--virtual-hosts", "2"])


@pytest.mark.skipif(not shutil.which("clang"), reason="Clang is not installed")
def test_clang_instruments_too(tmp_path):
    program = build("mpicc", "bugs.c", tmp_path / "bugs", "--check", "-cc=clang", "-pthread")
    for scenario in ("polling", "copy_from_window", "unlocked_thread"):
        assert_found(program, scenario, INSTRUMENTED[scenario])


def test_an_early_read_sees_poison(plain):
    assert check(3, plain, "early_read").stdout == "fafafafa\n" * 3
    assert check(3, plain, "early_read", "fixed").stdout == "0\n" * 3


def test_an_instrumented_program_runs_without_the_checker(instrumented):
    command = [BUILD / "bin" / "mpiexec", "-n", "3", instrumented, "openmp_loop"]
    assert_clean(subprocess.run(command, capture_output=True, text=True, timeout=120, check=False))


def test_a_wait_for_a_rank_that_has_finalized_still_ends(plain):
    assert "because rank 0 has called MPI_Finalize" in check(3, plain, "early_finalize").stderr


def test_a_program_that_cannot_be_checked_fails():
    result = check(2, "true")
    assert result.returncode == 1
    assert "2 of 2 ranks were not checked" in result.stderr
