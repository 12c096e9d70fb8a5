"""Runs the build tree's mpiexec. TRANSOM_BUILD names that tree."""

import os
import select
import subprocess
import time
from contextlib import contextmanager
from pathlib import Path

BUILD = Path(os.environ.get("TRANSOM_BUILD", Path(__file__).parents[2] / "build")).resolve()
MPIEXEC = BUILD / "bin/mpiexec"
PROBE = BUILD / "tests/launcher_probe"
HANGS = BUILD / "tests/launcher_hangs"
# Far below the 60 seconds for which a rank sleeps if it is not killed.
PATIENCE = 30


def run(*command, variables=None, **options):
    options = {"capture_output": True, "text": True, "timeout": PATIENCE, **options}
    if "input" not in options:
        options["stdin"] = subprocess.DEVNULL
    environment = {**os.environ, **(variables or {})}
    return subprocess.run([str(word) for word in command], env=environment, **options)


def mpiexec(*arguments, **options):
    return run(MPIEXEC, *arguments, **options)


def lines(*arguments, **options):
    """The sorted output of a job that must succeed without a word on stderr."""
    result = mpiexec(*arguments, **options)
    assert (result.returncode, result.stderr) == (0, "")
    return sorted(result.stdout.splitlines())


@contextmanager
def started(*arguments, **options):
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    command = [str(word) for word in (MPIEXEC, *arguments)]
    with subprocess.Popen(command, bufsize=0, start_new_session=True, **pipes, **options) as job:
        try:
            yield job
        finally:
            job.kill()


def read_some(pipe):
    assert select.select([pipe], [], [], PATIENCE)[0], "no output came"
    return pipe.read(65536).decode()


def read_lines(pipe, count):
    text = ""
    while text.count("\n") < count:
        more = read_some(pipe)
        assert more, f"the output ended after {text!r}"
        text += more
    return text.splitlines()


def eventually(condition):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def await_report(job, signal, is_expected):
    """Asks for reports until the ranks have reached the expected state."""
    deadline = time.monotonic() + PATIENCE
    while True:
        job.send_signal(signal)
        heading, *report = read_lines(job.stderr, 2)
        assert heading == "mpiexec: what each rank is waiting for:"
        report = [line.strip() for line in report]
        if is_expected(report):
            return
        assert time.monotonic() < deadline, report
        time.sleep(0.1)


def is_gone(process):
    try:
        return Path(f"/proc/{process}/stat").read_text().rsplit(")", 1)[1].split()[0] == "Z"
    except (FileNotFoundError, ProcessLookupError):
        return True
