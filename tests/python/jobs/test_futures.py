"""transom.futures"""

import pytest
from launching import check_success, run

PRELUDE = "import os, sys, threading, time\nfrom transom import MPI, futures\n"

POOL = """
    import numpy as np

    class Square:
        def __init__(self, side):
            self.area = side * side

    def start(value):
        global started
        started = value

    def together():
        return futures.get_comm_workers().allreduce(started)

    def use(pool):
        assert pool.num_workers == 2
        assert [f.result() for f in [pool.submit(together) for _ in range(2)]] == [10, 10]
        areas = [side * side for side in range(30)]
        for options in ({}, {"chunksize": 7}, {"buffersize": 2}):
            assert [square.area for square in pool.map(Square, range(30), **options)] == areas
        assert sorted(pool.starmap(pow, [(i, 2) for i in range(30)], unordered=True)) == areas
        assert pool.submit(np.negative, np.ones(100_000)).result().sum() == -100_000
        failure = pool.submit(divmod, 1, 0).exception()
        assert type(failure) is ZeroDivisionError and "in worker" in str(failure.__cause__)
        assert type(pool.submit(abs, threading.Lock()).exception()) is TypeError
        assert type(pool.submit(threading.Lock).exception()) is TypeError
        total = futures.compose(futures.collect([pool.submit(abs, -i) for i in range(5)]), sum)
        print(total.result())

    if __name__ == "__main__":
        options = {"initializer": start, "initargs": [5], "use_pkl5": sys.argv[1] == "pkl5"}
        if sys.argv[1] == "split":
            with futures.MPICommExecutor(root=1, **options) as pool:
                if pool:
                    use(pool)
        else:
            with futures.MPIPoolExecutor(2, **options) as pool:
                use(pool)
    """


@pytest.mark.parametrize(
    ("ranks", "before", "mode"),
    [(0, [], "plain"), (1, [], "pkl5"), (3, [], "split"), (3, ["-m", "transom.futures"], "plain")],
    ids=["spawn_alone", "spawn", "split", "command_line"],
)
def test_each_source_of_workers(script, ranks, before, mode):
    check_success(run([*before, script(POOL, PRELUDE), mode], ranks), "10")


def test_the_program_ends_after_its_calls(script):
    program = script(
        """
        if __name__ == "__main__":
            pool = futures.MPIPoolExecutor(1)
            pool.submit(time.sleep, 0.2)
            pool.submit(print, "last")
        """,
        PRELUDE,
    )
    check_success(run(program, 1), "last")


def test_a_shutdown_cancels_what_has_not_begun(script):
    program = script(
        """
        gate, pool = threading.Barrier(2), futures.ThreadPoolExecutor(1)
        running, queued = pool.submit(lambda: (gate.wait(), gate.wait())), pool.submit(int)
        gate.wait()
        pool.shutdown(wait=False, cancel_futures=True)
        gate.wait()
        futures.wait([running, queued])
        print(running.cancelled(), queued.cancelled())
        """,
        PRELUDE,
    )
    check_success(run(program, 0), "False True")


def test_each_thread_runs_the_initializer(script):
    program = script(
        """
        seen = set()
        start = lambda: seen.add(threading.get_ident())
        futures.ThreadPoolExecutor(8, initializer=start).bootup().shutdown()
        print(len(seen))
        """,
        PRELUDE,
    )
    check_success(run(program, 0), "8")


def test_a_call_that_comes_too_late_is_refused(script):
    program = script(
        """
        import atexit

        @atexit.register
        def submit_late():
            try:
                pool.submit(int)
            except RuntimeError:
                print("refused")

        from transom import futures

        pool = futures.ThreadPoolExecutor(1).bootup()
        """,
        "",
    )
    check_success(run(program, 0), "refused")


def test_futures_chain(script):
    program = script(
        """
        from transom.futures.aplus import ThenableFuture
        first, second = ThenableFuture(), ThenableFuture()
        last = first.then(lambda _: second).then(lambda n: 1 // n).catch(lambda e: type(e).__name__)
        first.set_result(None)
        assert not last.done()
        second.set_result(0)
        print(last.result())
        """,
        PRELUDE,
    )
    check_success(run(program, 0), "ZeroDivisionError")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("futures.MPIPoolExecutor(1).submit(int).result()", "__name__ =="),
        ("futures.MPIPoolExecutor(1, python_exe='/no/python').submit(int).result()", "/no/python"),
    ],
)
def test_a_pool_that_cannot_start_says_why(script, text, cause):
    job = run(script(text, PRELUDE), 1)
    assert job.returncode == 1
    assert "BrokenExecutor" in job.stderr
    assert cause in job.stderr


def test_a_worker_that_dies_ends_the_job(script):
    text = "if __name__ == '__main__': futures.MPIPoolExecutor(1).submit(os._exit, 7).result()"
    assert run(script(text, PRELUDE), 1).returncode == 7
