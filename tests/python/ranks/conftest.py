"""Every rank runs these tests, in the same order: mpiexec -n 3 python -m pytest -s ranks"""

import os
import sys
from pathlib import Path

import pytest
from support import FLAVORS, RawWindow, comm, rank


def pytest_configure(config):
    config.addinivalue_line("markers", "promise: beyond the standard, so another MPI may fail it")
    config.addinivalue_line("markers", "one_host: needs all ranks to share memory")


def pytest_sessionstart():
    if rank != 0:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def pytest_runtest_logreport(report):
    """The other ranks would wait for ever for one that left a test early."""
    if report.failed:
        print(f"\nrank {rank}: {report.nodeid}\n{report.longreprtext}", file=sys.stderr, flush=True)
        comm.Abort(1)
    if report.when == "call" and report.passed and rank == 0 and "PASSED_SCENARIOS" in os.environ:
        with Path(os.environ["PASSED_SCENARIOS"]).open("a") as passed:
            print(report.head_line.partition("[")[0], file=passed)


@pytest.fixture(params=FLAVORS)
def open_window(request):
    """Makes windows of each flavour in turn, and frees them after the test."""
    opened = []

    def make(count, dtype="i", **options):
        opened.append(RawWindow(request.param, count, dtype, **options))
        return opened[-1]

    yield make
    for window in opened:
        window.close()
