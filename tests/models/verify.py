"""Verifies one model with spin, and checks that removing each of its protections is noticed."""

import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

SWITCH = re.compile(r"^#define (\w+) (\d+) +/\* fails: (assertion|cycle) \*/", re.MULTILINE)
SYMPTOMS = {"assertion": "assertion violated", "cycle": "acceptance cycle"}
# Spin reports no error if it has merely given up.
GIVING_UP = ("Search not completed", "max search depth too small")


def search(folder, removed):
    """Looks for a failed assertion, or a weakly fair run that breaks the model's formula."""
    return subprocess.run(
        ["./pan", "-a", "-f", "-n", "-m100000", "-w20"],
        cwd=folder,
        env={**os.environ, "REMOVE": removed},
        capture_output=True,
        text=True,
        check=True,
    ).stdout


def verify(model, folder):
    subprocess.run(["spin", "-a", model], cwd=folder, check=True, stdout=subprocess.DEVNULL)
    # Partial-order reduction is unsound for `timeout` and for embedded C.
    compiler = [os.environ.get("CC", "cc"), "-w", "-DNOREDUCE", "-DNFAIR=3"]
    subprocess.run([*compiler, "-o", "pan", "pan.c"], cwd=folder, check=True)

    report = search(folder, "0")
    if "errors: 0" not in report or any(words in report for words in GIVING_UP):
        sys.exit(f"{model.name} does not verify:\n{report}")
    print(f"{model.name} holds in", re.search(r"(\S+) states, stored", report)[1], "states")

    switches = SWITCH.findall(model.read_text())
    if not switches:
        sys.exit(f"{model.name} has no protection to remove")
    for name, number, symptom in switches:
        report = search(folder, number)
        if f"pan:1: {SYMPTOMS[symptom]}" not in report:
            sys.exit(f"without {name}, spin finds no {symptom}:\n{report}")
        print(f"without {name}: {SYMPTOMS[symptom]}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        verify(Path(sys.argv[1]).resolve(), scratch)
