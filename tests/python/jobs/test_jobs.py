"""How whole jobs start and end."""

import signal
import subprocess
import sys

import pytest
from launching import EXAMPLES, MPIEXEC, check_success, run


def test_the_examples():
    check_success(run(EXAMPLES / "histogram.py", 3), "600000 samples in 3000 bins")
    check_success(run(EXAMPLES / "work_queue.py", 3), "9592 primes below 100000")


def test_a_checkpoint_resumes_on_another_number_of_ranks(tmp_path):
    def advance(name, ranks, step):
        return run([EXAMPLES / "checkpoint.py", tmp_path / name, str(step)], ranks)

    straight = advance("straight", 1, 25).stdout.strip()
    assert advance("resumed", 3, 10).returncode == 0
    check_success(advance("resumed", 2, 25), straight.replace("steps 0", "steps 10"))
    assert (tmp_path / "resumed").read_bytes() == (tmp_path / "straight").read_bytes()


def test_an_exception_on_one_rank_ends_the_job(script):
    job = run(
        script("""
        with Window(4) as window, window.fence():
            if comm.rank == 1:
                print("so far so good")
                1 / 0
        """)
    )
    assert job.returncode == 1
    assert "ZeroDivisionError" in job.stderr
    assert "1 / 0" in job.stderr
    assert "so far so good" in job.stdout


@pytest.mark.parametrize("wait", ["Barrier()", "bcast(None, root=1)", "recv(source=1)"])
def test_a_wait_for_a_rank_that_has_exited_ends_the_job(script, wait):
    program = script(
        f"""
        import sys
        if MPI.COMM_WORLD.rank == 1:
            print("giving up")
            sys.exit(3)
        MPI.COMM_WORLD.{wait}
        """
    )
    job = run(program, PYTHONUNBUFFERED="")
    assert (job.returncode, job.stdout) == (16, "giving up\n")
    assert "rank 1 has called MPI_Finalize" in job.stderr


def test_the_checker_does_not_wait_for_a_post_with_the_gil(script):
    program = script("""
        import threading
        win, other = MPI.Win.Create(np.zeros(1), comm=comm), comm.group.Excl([comm.rank])
        target = threading.Timer(0.2, lambda: (win.Post(other), win.Wait()))
        target.start()
        win.Start(other)
        win.Put(np.ones(1), 1 - comm.rank)
        win.Complete()
        target.join()
        print(np.frombuffer(win)[0])
        win.Free()
        """)
    command = [MPIEXEC, "-n", "2", "--check", sys.executable, program]
    assert subprocess.check_output(command, text=True, timeout=120).split() == ["1.0", "1.0"]


def test_a_failed_rank_ends_a_job_that_never_waits_for_it(script):
    job = run(script("sys.exit(3) if comm.rank == 1 else __import__('time').sleep(1000)"))
    assert job.returncode == 3
    assert "rank 1: Python exited with status 3" in job.stderr


def test_ranks_that_fail_together_have_time_to_say_why(script):
    program = script("""
        if comm.rank == 0:
            __import__("time").sleep(0.3)
            print("usage")
        sys.exit(2)
        """)
    job = run(program)
    assert (job.returncode, job.stdout) == (2, "usage\n")


def test_mpi_outlives_exit_handlers_and_destructors(script):
    program = script(
        """
        import atexit, os
        def free(when, win, write=os.write):
            win.Free()
            write(1, f"{when}\\n".encode())
        atexit.register(lambda: free("early", windows[0]))
        from transom import MPI
        atexit.register(lambda: free("late", windows[1]))
        windows = [MPI.Win.Allocate(8, comm=MPI.COMM_WORLD) for _ in range(4)]
        class Owner:
            def __del__(self, free=free, win=windows[2], comm=MPI.COMM_WORLD):
                comm.allreduce(1)
                free("del", win)
        owner = Owner()
        key = MPI.Comm.Create_keyval(delete_fn=lambda comm, key, win: free("attribute", win))
        MPI.COMM_SELF.Set_attr(key, windows[3])
        MPI.Comm.Free_keyval(key)
        """,
        prelude="",
    )
    job = run(program, 1)
    assert (job.returncode, job.stderr) == (0, "")
    assert job.stdout.split() == ["late", "early", "attribute", "del"]


def test_a_window_is_readable_after_its_interpreter_has_ended(script):
    program = script("""
        win = MPI.Win.Create(np.full(1_000_000, 7), 8, comm=comm)
        if comm.rank == 0:
            __import__("time").sleep(1)
            seen = np.zeros(1_000_000, int)
            win.Lock(1)
            win.Get(seen, 1)
            win.Unlock(1)
            print(seen.sum())
        """)
    check_success(run(program), "7000000")


@pytest.mark.parametrize("launch", [[], [MPIEXEC, "-n", "2"]], ids=["alone", "mpiexec"])
def test_ctrl_c_ends_a_blocked_job(script, launch):
    # The thread runs only once the main one has given up the lock inside MPI.
    program = script("""
        import threading
        sys.setswitchinterval(1000)
        go = threading.Event()
        threading.Thread(target=lambda: go.wait() and print("blocked", flush=True)).start()
        go.set()
        comm.Recv(bytearray(1))
        """)
    with subprocess.Popen(
        [*launch, sys.executable, program],
        stdout=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as job:
        try:
            assert job.stdout.readline() == b"blocked\n"
            job.send_signal(signal.SIGINT)
            assert job.wait(60) in (-signal.SIGINT, 128 + signal.SIGINT)
        finally:
            job.kill()


def test_ctrl_c_outside_mpi_can_be_caught(script):
    program = script("""
        import signal, time
        try:
            os.kill(os.getpid(), signal.SIGINT)
            time.sleep(60)
        except KeyboardInterrupt:
            print(comm.allreduce(1))
        """)
    check_success(run(program), "2")


@pytest.mark.parametrize("adoption", ["auto", "always"])
def test_child_processes_while_windows_are_open(script, adoption):
    program = script(
        """
        import multiprocessing, os, subprocess, sys
        import numpy as np
        from transom import MPI, Window

        def overwrite(array):
            array[:] = -1

        if __name__ == "__main__":
            comm, mine = MPI.COMM_WORLD, np.ones(100_000)
            with Window(1) as first, Window.over(mine) as second:
                child = [sys.executable, "-c", "from transom.MPI import *; print(COMM_WORLD.size)"]
                assert int(subprocess.check_output(child, env=os.environ)) == 1
                for method in ("fork", "spawn"):
                    context = multiprocessing.get_context(method)
                    process = context.Process(target=overwrite, args=[mine])
                    process.start()
                    process.join()
                    assert process.exitcode == 0
                first[0].add_at(0, second[1 - comm.rank][:].sum())
            if comm.rank == 0:
                print(first.local[0])
        """,
        prelude="",
    )
    check_success(run(program, TRANSOM_ADOPTION=adoption, PYTHONWARNINGS="ignore"), "200000.0")


def test_a_forked_child_that_exits_leaves_the_job_alone(script):
    program = script("""
        window = Window(10_000)
        window.local[:] = 1
        if os.fork() == 0:
            del window
            sys.exit()
        os.wait()
        print(comm.allreduce(window[comm.rank][:].sum()))
        """)
    check_success(run(program, PYTHONWARNINGS="ignore"), "20000.0")


def test_views_outlive_mpi(script):
    program = script(
        """
        import numpy as np, transom
        transom.rc(initialize=False)
        from transom import MPI
        assert not MPI.Is_initialized()
        MPI.Init()
        views = [transom.Window(100_000).local, np.frombuffer(MPI.Win.Allocate(800_000))]
        for view in views:
            view[:] = 1
        MPI.Finalize()
        print(sum(view.sum() for view in views))
        del views, view
        """,
        prelude="",
    )
    check_success(run(program), "200000.0")


def test_a_daemon_thread_may_be_inside_mpi_at_exit(script):
    program = script("""
        import threading
        def poll():
            while True:
                MPI.Get_version()
        threading.Thread(target=poll, daemon=True).start()
        print("done")
        """)
    check_success(run(program), "done")


@pytest.mark.parametrize(
    ("library", "text"), [("/missing.so", "cannot open"), ("libm.so.6", "is not a")]
)
def test_a_wrong_library_is_explained(script, library, text):
    job = run(script(""), 1, TRANSOM_MPI_LIBRARY=library)
    assert "ImportError: TRANSOM_MPI_LIBRARY: " in job.stderr
    assert text in job.stderr
