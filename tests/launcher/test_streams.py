"""Standard input, output and error."""

import os
import subprocess

import pytest
from jobs import MPIEXEC, PATIENCE, eventually, is_gone, lines, mpiexec, read_some, run, started


def test_only_rank_0_has_stdin():
    assert lines("-l", "-n", 3, "cat", input="a\nb\n") == ["[0] a", "[0] b"]


def test_lines_stay_whole():
    pieces = 'for i in 1 2 3; do printf $PMI_RANK; sleep 0.12; echo "$PMI_RANK"; done'
    assert lines("-n", 4, "sh", "-c", pieces) == sorted(["00", "11", "22", "33"] * 3)


def test_very_long_lines_stay_whole():
    long = "head -c 3000000 /dev/zero | tr '\\0' $PMI_RANK; echo"
    output = lines("-n", 3, "sh", "-c", long)
    assert [(set(line), len(line)) for line in output] == [({r}, 3000000) for r in "012"]


def test_one_ranks_bytes_pass_unchanged():
    data = bytes(range(256)) * 4000
    assert mpiexec("cat", input=data, text=False).stdout == data


def test_last_lines_without_an_end_do_not_join():
    assert lines("-n", 3, "printf", "x") == ["x"] * 3


def test_labels_name_rank_and_stream():
    result = mpiexec("--tag-output", "true", ":", "sh", "-c", "echo out; echo error >&2")
    assert (result.stdout, result.stderr) == ("[1,1]<stdout>: out\n", "[1,1]<stderr>: error\n")


def test_a_prompt_shows_before_its_answer():
    with started("-n", 1, "sh", "-c", "printf 'n? '; read n; echo $n", ":", "true") as job:
        assert read_some(job.stdout) == "n? "
        assert job.communicate(b"5\n", PATIENCE) == (b"5\n", b"")


def test_a_filter_that_outlives_its_rank_is_heard():
    assert lines("bash", "-c", "echo late > >(sleep 0.05; cat)") == ["late"]


def test_a_reader_that_leaves_ends_the_job():
    assert run("sh", "-c", '"$0" -n 2 yes | head -n 1', MPIEXEC).stdout == "y\n"


def test_a_reader_that_stalls_does_not_keep_ranks_alive(tmp_path):
    record = tmp_path / "process"
    with started("--timeout", 1, "sh", "-c", 'echo $$ >"$0"; exec yes', record) as job:
        eventually(lambda: record.exists() and record.read_text())
        eventually(lambda: is_gone(int(record.read_text())))
        job.terminate()
        assert job.wait(PATIENCE) == 124


def test_lost_output_is_a_failure():
    with open("/dev/full", "w") as full:
        result = mpiexec("echo", capture_output=False, stdout=full, stderr=subprocess.PIPE)
    assert result.returncode == 1 and "No space left" in result.stderr


@pytest.mark.parametrize("descriptor", [0, 1, 2])
def test_a_closed_stream_does_no_harm(descriptor):
    both = "cat; echo out; echo error >&2"
    result = mpiexec("-n", 2, "sh", "-c", both, preexec_fn=lambda: os.close(descriptor))
    assert result.returncode == 0
