"""A job ends promptly, and leaves nothing, wherever kill -9 finds it."""

import os
import random
import signal
import time
from pathlib import Path

import pytest
from jobs import BUILD, PATIENCE, eventually, is_gone, read_lines, started

VICTIM = BUILD / "tests/faults_victim"
KILLS = int(os.environ.get("KILLS", "12"))
# scripts/prove asks for one second, on a quiet machine.
SECONDS = float(os.environ.get("KILL_SECONDS", PATIENCE))


@pytest.mark.parametrize("seed", range(KILLS))
def test_kill_at_a_random_moment(seed, tmp_path):
    chance = random.Random(seed)
    count = chance.randint(2, 5)
    environment = {**os.environ, "TMPDIR": str(tmp_path)}
    with started("-n", count, VICTIM, "busy", env=environment, cwd=tmp_path) as job:
        ranks = [int(line) for line in read_lines(job.stdout, count)]
        time.sleep(chance.choice([0, 0.002, 0.02, 0.1]) * chance.random())
        mappings = "".join(Path(f"/proc/{rank}/maps").read_text() for rank in ranks)
        killed_at = time.monotonic()
        os.kill(job.pid if seed % 3 == 0 else chance.choice(ranks), signal.SIGKILL)
        assert job.wait(PATIENCE) != 0
        eventually(lambda: all(map(is_gone, ranks)))
        assert time.monotonic() - killed_at < SECONDS
    assert "/dev/shm" not in mappings
    assert list(tmp_path.iterdir()) == []
