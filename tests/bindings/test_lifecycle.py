"""Starting, ending and failing, seen from outside the job."""

import os
import re
import subprocess

import pytest


@pytest.fixture
def run(build):
    def launch(life, ranks, **settings):
        program = build / "tests" / "lifecycle"
        command = [build / "bin" / "mpiexec", "-n", str(ranks), program, life]
        return subprocess.run(
            command,
            env=os.environ | settings,
            capture_output=True,
            text=True,
            timeout=60,
            check=False,
        )

    return launch


def reports(result):
    return [line for line in result.stderr.splitlines() if line.startswith("Transom:")]


@pytest.mark.parametrize(
    ("life", "ranks", "status", "message"),
    [
        ("fatal_error", 3, 6, "rank 1: MPI_Send failed with MPI_ERR_RANK: .*777"),
        ("fatal_added_code", 3, 1, "rank 1: .* 16384 of class MPI_ERR_IO: out of cheese"),
        ("abort_job", 3, 42, "rank 1: MPI_Abort was called with the error code 42"),
        ("call_too_early", 1, 16, "rank 0: MPI_Barrier failed .* before MPI_Init"),
        ("call_too_late", 1, 16, "rank 0: MPI_Send failed .* after MPI_Finalize"),
        ("init_twice", 1, 16, "rank 0: MPI_Init failed .* already called"),
        ("ignore_file_errors", 1, 0, "MPI_File_sync failed .* cannot open 'absent': No such file"),
    ],
)
def test_a_failure_is_reported_once(run, life, ranks, status, message):
    result = run(life, ranks)
    (report,) = reports(result)
    assert re.search(message, report)
    assert result.returncode == status


def test_a_fatal_error_keeps_buffered_output(run):
    assert "last words" in run("fatal_error", 2).stdout


def test_a_bad_setting_is_named(run):
    (report,) = reports(run("finalize_callbacks", 1, TRANSOM_ADOPTION="maybe"))
    assert "TRANSOM_ADOPTION is 'maybe', but must be one of: auto, off, always" in report


@pytest.mark.parametrize(
    ("life", "ranks", "output"),
    [
        ("handler_of_the_world_alone", 1, "3\n"),
        ("finalize_callbacks", 3, "second 0\nfirst 0\n"),
        ("duplicate_fails_halfway", 1, "cache of the copy\ncache of the world\n"),
        ("sessions_around_the_world", 3, "3\n3\n3\n"),
        ("session_ends_in_an_exit_handler", 3, "3\n"),
        ("child_exits_between_sessions", 3, "3\n"),
    ],
)
def test_a_life_ends_well(run, life, ranks, output):
    result = run(life, ranks)
    assert (result.returncode, result.stdout, result.stderr) == (0, output, "")


def test_a_written_control_variable_beats_the_environment(run):
    assert run("setting_written_before_init", 1, TRANSOM_SPIN_MICROSECONDS="41").stdout == "42\n"


def test_every_setting_is_documented(run, source):
    page = (source / "docs" / "settings.md").read_text()
    names = run("print_settings", 1).stdout.split()
    assert names
    assert [name for name in names if f"`{name}`" not in page] == []
