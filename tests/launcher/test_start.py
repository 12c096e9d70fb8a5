"""What ranks start with: identity, environment, directory, processors and hosts."""

import os
import resource
import shutil
import socket

import pytest
from jobs import BUILD, PROBE, lines, mpiexec, run

IDENTIFY = (PROBE, "exchange", "identify", "finalize")


def script(path, body):
    path.write_text(f"#!/bin/sh\n{body}\n")
    path.chmod(0o755)


def open_files(soft, hard):
    return lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (soft, hard))


def test_a_program_alone_is_one_rank():
    assert run(*IDENTIFY).stdout == "0/1 host 0 program 0\n"


def test_several_programs_share_a_job():
    assert lines("-n", 2, *IDENTIFY, ":", *IDENTIFY) == [
        "0/3 host 0 program 0",
        "1/3 host 0 program 0",
        "2/3 host 0 program 1",
    ]


@pytest.mark.parametrize(
    ("options", "hosts"),
    [([], "00011"), (["-ppn", 2], "00110"), (["--map-by", "node"], "01010")],
)
def test_virtual_hosts(options, hosts):
    output = lines("--virtual-hosts", 2, *options, "-n", 5, *IDENTIFY)
    assert "".join(line.split()[2] for line in output) == hosts


def test_256_ranks_fit_in_1024_descriptors():
    assert len(lines("-n", 256, *IDENTIFY, preexec_fn=open_files(1024, 1024))) == 256


def test_ranks_keep_the_soft_limit_that_mpiexec_outgrows():
    output = lines("-n", 30, "sh", "-c", "ulimit -n", preexec_fn=open_files(32, 1024))
    assert output == ["32"] * 30


def test_too_many_ranks_are_refused_with_the_limit():
    result = mpiexec("-n", 500, "echo", preexec_fn=open_files(1024, 1024))
    assert (result.returncode, result.stdout) == (1, "")
    assert "(ulimit -Hn) is 1024" in result.stderr


def test_a_script_may_run_programs_in_turn():
    twice = '"$0" exchange finalize && "$0" exchange identify finalize'
    assert len(lines("-n", 2, "sh", "-c", twice, PROBE)) == 2


def test_the_processes_of_a_launcher_that_a_rank_runs_are_refused_too():
    result = mpiexec("-n", 2, PROBE, f"system=PMI_SIZE=3 '{PROBE}' identify", "finalize")
    assert result.returncode != 0 and "PMI_SIZE is 3" in result.stderr


def test_libraries_in_the_programs_rpath_do_not_mix_with_the_systems(tmp_path):
    program = shutil.copy(BUILD / "tests/launcher_libraries", tmp_path)
    alone = run(program).stdout
    (tmp_path / "own").mkdir()
    for name in ("libucs.so.0", "libuct.so.0", "libhwloc.so.15", "libevent_core-2.1.so.7"):
        empty = ("-shared", "-xc", "/dev/null", f"-Wl,-soname,{name}")
        run("cc", *empty, "-o", tmp_path / "own" / name, check=True)
    assert run(program).stdout == alone != ""


def test_a_child_of_a_rank_is_a_job_of_its_own():
    output = lines("-n", 2, PROBE, f"system='{PROBE}' identify", "finalize")
    assert output == ["0/1 host 0 program 0"] * 2


@pytest.mark.parametrize(
    ("variables", "advice"),
    [
        ({"SLURM_STEP_NUM_TASKS": "4"}, "--mpi=pmi2"),
        ({"SLURM_STEP_NUM_TASKS": "4", "PMI_RANK": "0", "PMI_SIZE": "4"}, "--mpi=pmi2"),
        ({"PMI_RANK": "0", "PMI_SIZE": "4"}, "PMI_SIZE is 4"),
        ({"OMPI_COMM_WORLD_SIZE": "2"}, "neither PMI_FD nor PMIx"),
        ({"PALS_RANKID": "1"}, "PALS_RANKID is 1"),
        ({"PMI_PORT": "unused"}, "-pmi-port"),
        ({"PMI_FD": "77", "PMI_RANK": "0", "PMI_SIZE": "2"}, "descriptor 77"),
        ({"PMI_FD": "77", "PMI_RANK": "x", "PMI_SIZE": "2"}, "PMI_RANK is 'x'"),
    ],
)
def test_an_unusable_launcher_is_explained(variables, advice):
    result = run(*IDENTIFY, variables=variables)
    assert result.returncode != 0 and advice in result.stderr


def test_environment_options():
    show = ("sh", "-c", 'echo "$PMI_RANK $A $B $C $D"')
    first = ("-genv", "A", "all", "-x", "B=x=y", "-env", "C", "own", *show)
    second = ("-env", "A=mine", *show)
    third = ("-envnone", *show)
    output = lines(*first, ":", *second, ":", *third, variables={"D": "kept"})
    assert output == ["0 all x=y own kept", "1 mine x=y  kept", "2 all x=y  "]
    assert lines("-genvlist", "A", "-x", "B", *show, variables=dict.fromkeys("ABC", "1")) == [
        "0 1 1  "
    ]


def test_working_directory_and_search(tmp_path):
    tmp_path = tmp_path.resolve()
    for name in ("a", "b"):
        (tmp_path / name).mkdir()
    script(tmp_path / "here", "pwd -P")
    script(tmp_path / "b/there", "pwd -P")
    programs = ("-wdir", "a", "./here", ":", "-wdir", "b", "there", ":", "-path", "b", "there")
    assert lines(*programs, cwd=tmp_path) == [str(tmp_path / name) for name in "aab"]
    assert lines("here", cwd=tmp_path) == [str(tmp_path)]


@pytest.mark.parametrize(
    ("arguments", "status", "cause"),
    [
        (["absent"], 127, "'absent': no such file"),
        (["./plain"], 126, "not an executable file"),
        (["-wdir", "plain", "true"], 2, "'plain' as the working directory"),
        (["--nonsense", "true"], 2, "'--nonsense'"),
        (["-f", "absent", "true"], 2, "hostfile 'absent'"),
        (["-f", "/dev/zero", "true"], 2, "larger than 16 MiB"),
    ],
)
def test_a_mistake_starts_no_rank(tmp_path, arguments, status, cause):
    (tmp_path / "plain").touch()
    result = mpiexec("echo", "started", ":", *arguments, cwd=tmp_path)
    assert (result.returncode, result.stdout) == (status, "")
    assert cause in result.stderr and result.stderr.count("\n") == 1


def test_help_version_and_accepted_options():
    assert "--virtual-hosts" in mpiexec("--help").stdout
    assert "Transom" in run(BUILD / "bin/mpirun", "--version").stdout
    accepted = ("--oversubscribe", "--allow-run-as-root", "--mca", "btl", "self")
    assert lines(*accepted, "echo", "ran") == ["ran"]


def test_binding(tmp_path):
    def processors(*options, **more):
        show = 'echo $PMI_RANK $(sed -n "s/Cpus_allowed_list://p" /proc/self/status)'
        return [line.split()[1] for line in lines(*options, "sh", "-c", show, **more)]

    if "hwloc" not in run(BUILD / "bin/transom-info").stdout:
        assert "without hwloc" in mpiexec("--bind-to", "core", "true").stderr
        return
    allowed = sorted(os.sched_getaffinity(0))[:2]
    confined = {"preexec_fn": lambda: os.sched_setaffinity(0, allowed)}
    unbound = processors("-n", 2, **confined)
    assert unbound[0] == unbound[1]
    bound = processors("--bind-to", "hwthread", "-n", 2 * len(allowed), **confined)
    assert sorted(map(int, bound)) == sorted(allowed * 2)
    wide = ("--bind-to", "hwthread", "--map-by", f"slot:PE={len(allowed)}", "-n", 2)
    assert processors(*wide, **confined) == unbound
    hostfile = tmp_path / "hosts"
    for binding in ("hwthread", f"user:{allowed[0]},{allowed[-1]}"):
        hostfile.write_text(f"localhost:2 binding={binding}\n")
        assert processors("-f", hostfile, **confined) == [str(allowed[0]), str(allowed[-1])]
    last = {"preexec_fn": lambda: os.sched_setaffinity(0, allowed[-1:])}
    assert processors("--bind-to", "core", "-n", 2, **last) == [str(allowed[-1])] * 2


def test_hosts_that_are_this_machine_run_here(tmp_path):
    hostfile = tmp_path / "hosts"
    hostfile.write_text(f"LOCALHOST slots=2\r\n{socket.gethostname()}\r\n127.0.0.1:1\r\n")
    output = lines("-hostfile", hostfile, *IDENTIFY, variables={"PATH": str(tmp_path)})
    assert output == [f"{rank}/4 host 0 program 0" for rank in range(4)]


def test_other_hosts_go_to_an_installed_launcher(tmp_path):
    arguments = ("-hosts", "node.invalid:2", "--timeout", 9, "program")
    only_here = {"PATH": str(tmp_path)}
    result = mpiexec(*arguments, variables=only_here)
    assert result.returncode == 127 and "install Hydra" in result.stderr
    script(tmp_path / "mpiexec.hydra", 'echo "$MPIEXEC_TIMEOUT" "$@"')
    assert lines(*arguments, variables=only_here) == ["9 -hosts node.invalid:2 -n 2 program"]


@pytest.mark.parametrize(
    "launcher",
    [["mpiexec.hydra"], ["prterun", "--allow-run-as-root", "--map-by", ":OVERSUBSCRIBE"]],
)
def test_other_launchers_start_ranks(launcher):
    if not shutil.which(launcher[0]):
        pytest.skip(f"{launcher[0]} is not on PATH")
    result = run(*launcher, "-n", 2, *IDENTIFY, ":", "-n", 1, *IDENTIFY)
    assert sorted(result.stdout.splitlines()) == [
        f"{rank}/3 host 0 program {rank // 2}" for rank in range(3)
    ], result.stderr
    assert result.returncode == 0
    assert run(*launcher, "-n", 2, PROBE, "1:abort=7", "pause").returncode == 7
    assert "not published 'absent'" in run(*launcher, "-n", 1, PROBE, "get=absent").stderr
