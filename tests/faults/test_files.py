"""A failed write never ends in success, even when the program cannot see it."""

import os

import pytest
from jobs import BUILD, MPIEXEC, mpiexec, run

SCENARIOS = BUILD / "tests/c_io"


@pytest.mark.parametrize(
    ("scenario", "status", "cause"),
    [
        ("unseen_error", 41, "of '/dev/full': No space left on device; the program takes no error"),
        ("unseen_open", 30, "cannot open '/absent': No such file or directory; the program takes"),
        ("freed_request", 41, "did not wait for its request"),
        ("forgotten_request", 41, "did not wait for its request"),
        ("forgotten_collective_request", 41, "did not wait for its request"),
        ("forgotten_file", 35, "Input/output error; the program left the file open"),
    ],
)
def test_an_unseen_error_ends_the_job(scenario, status, cause):
    result = mpiexec("-n", 2, SCENARIOS, scenario, variables={"SYNC_FAILS": "1"})
    assert cause in result.stderr
    assert result.returncode == status


def test_a_file_may_stay_open():
    result = mpiexec("-n", 2, SCENARIOS, "forgotten_file")
    assert (result.returncode, result.stderr) == (0, "")


def test_a_disk_that_is_really_full(tmp_path):
    mount = 'mount -t tmpfs -o size=64k small "$0"'
    namespace = ["unshare", "--mount", *([] if os.geteuid() == 0 else ["--map-root-user"])]
    if run(*namespace, "sh", "-c", mount, tmp_path).returncode != 0:
        pytest.skip("it needs a mount namespace")
    script = f'{mount} && TMPDIR="$0" exec "$@"'
    result = run(
        *namespace, "sh", "-c", script, tmp_path, MPIEXEC, "-n", 2, SCENARIOS, "small_disk"
    )
    assert result.returncode == 0, result.stderr
