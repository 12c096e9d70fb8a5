"""Shows that the tests of adoption can fail: protections.py BUILD [WORD...].

In a copy of the source it removes one protection at a time, and the tests must notice each.
"""

import shutil
import subprocess
import sys
from pathlib import Path

from prove import run_scenarios

ROOT = Path(__file__).resolve().parents[3]
RANDOM = ["random_memory_calls", "random_allocator_calls", "--steps=3000"]
CALLS = "watching/memory_calls.cpp"
GIVE_BACK = "adoption/give_back.cpp"

# What is removed: a file of core/memory, its text, the replacement, and the tests to run.
PROTECTIONS = {
    "the hook on madvise": (CALLS, "return advise(call, range());", "break;", RANDOM),
    "the hook on mremap": (CALLS, "return remap(call, range());", "break;", RANDOM),
    "the hook on syscall's clone": (CALLS, "(flags & CLONE_VM) == 0 &&", "false &&", RANDOM),
    "the hook on _Fork": (
        "adoption/fork.cpp",
        "LedgerLock::is_held_by_this_thread()) return o",
        "true) return o",
        RANDOM,
    ),
    "the hook on clone": ("watching/hooks.cpp", "body == nullptr", "true", RANDOM),
    "the monitor of raw calls": (
        "watching/monitor.cpp",
        "events >= 0 && piece",
        "false && piece",
        RANDOM,
    ),
    "revoking routes": ("adoption/ledger.cpp", "exported.revoke(reason);", "", RANDOM),
    "the search for pins": (
        "devices.cpp",
        "suspect_pins() {",
        "suspect_pins() { return nullptr;",
        RANDOM,
    ),
    "the child's snapshot": (
        "adoption/fork.cpp",
        "fill_from_file(piece, piece.twin_first);",
        "",
        RANDOM,
    ),
    "keeping protection": (
        GIVE_BACK,
        "raw_protect(piece->twin(), area->protection);",
        "{}",
        ["raw_protection_outlasts_a_discard"],
    ),
    "keeping locks": (
        "adoption/swap.cpp",
        "== Piece::Lock::none) return;",
        "== piece.lock) return;",
        RANDOM,
    ),
    "stopping threads": ("system/stopped_threads.cpp", "tracer.stop_all()", "nullptr", RANDOM),
    "waiting for origins": (
        GIVE_BACK,
        "!has_origins ||",
        "true ||",
        ["no_update_is_lost_to_a_fork"],
    ),
    "hiding stops": (
        "system/stopped_threads.cpp",
        "hide_interruption(thread.id)",
        "0",
        ["sleepers.c"],
    ),
}


def compile_tests(build):
    command = ["cmake", "--build", build, "--target", "mpiexec", "c_adoption"]
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)


def passes(build, words):
    return run_scenarios(build, words, capture_output=True).returncode == 0


def main():
    folder = Path(sys.argv[1]).resolve() / "protections"
    source, build = folder / "source", folder / "build"
    shutil.copytree(ROOT, source, ignore=shutil.ignore_patterns(".*", "build"), dirs_exist_ok=True)
    options = [f"-DTRANSOM_{part}=OFF" for part in ("FORTRAN", "JAVA", "PYTHON", "UCX")]
    options += ["-GNinja", "-DCMAKE_BUILD_TYPE=Debug", "-DCMAKE_CXX_FLAGS_DEBUG=-w"]
    subprocess.run(["cmake", "-S", source, "-B", build, *options], check=True, capture_output=True)
    compile_tests(build)
    if not passes(build, sorted({word for *_, words in PROTECTIONS.values() for word in words})):
        sys.exit("The tests fail with every protection in place")

    unnoticed = []
    for name, (file, text, replacement, words) in PROTECTIONS.items():
        if not any(word in name for word in sys.argv[2:] or [""]):
            continue
        path = source / "core/memory" / file
        whole = path.read_text("utf-8")
        if whole.count(text) != 1:
            sys.exit(f"{file} no longer has '{text}' just once")
        path.write_text(whole.replace(text, replacement), "utf-8")
        try:
            compile_tests(build)
        finally:
            path.write_text(whole, "utf-8")
        if all(passes(build, [*words, f"--seed={seed}"]) for seed in (1, 2, 3)):
            unnoticed.append(name)
        print(f"Without {name} the tests {'PASS' if name in unnoticed else 'fail'}", flush=True)
    sys.exit(bool(unnoticed))


if __name__ == "__main__":
    main()
