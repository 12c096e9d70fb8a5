"""Runs a language's tests, and checks that the mirror of each C scenario ran and passed.

check_mirrors.py LANGUAGE COMMAND...
"""

import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

TESTS = Path(__file__).resolve().parents[1]
MIRRORED = (
    "rma/*.c",
    "one_sided/locks.c",
    "one_sided/misuse.c",
    "one_sided/threads.c",
    "environment/errors.c",
)


def scenario_names() -> set[str]:
    """Those flagged BY_NAME end the job, so they cannot run among the others."""
    sources = [path for pattern in MIRRORED for path in (TESTS / "c").glob(pattern)]
    text = "".join(path.read_text() for path in sources)
    found = re.findall(r"^SCENARIO\((\w+),([^)]*)", text, re.MULTILINE)
    return {name for name, flags in found if "BY_NAME" not in flags}


def spelling(name: str) -> str:
    """The same for put_get_fence, putGetFence and test_put_get_fence."""
    return name.lower().replace("_", "").removeprefix("test")


def reasons_in(path: Path) -> dict[str, str]:
    lines = path.read_text().splitlines() if path.exists() else []
    entries = (line.partition(":") for line in lines if line.strip() and not line.startswith("#"))
    return {name.strip(): reason.strip() for name, _, reason in entries}


def problems_with(names: set[str], passed: set[str], reasons: dict[str, str]) -> list[str]:
    problems = [
        f"unmirrored.txt names {name}, which is no scenario" for name in reasons.keys() - names
    ]
    for name in names:
        if spelling(name) not in passed and not reasons.get(name):
            problems.append(f"no mirror of {name} passed, and unmirrored.txt gives no reason")
        if spelling(name) in passed and name in reasons:
            problems.append(f"{name} has a mirror, but unmirrored.txt lists it")
    return sorted(problems) if names else ["tests/c has no scenario"]


def main() -> int:
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    language, *command = sys.argv[1:]
    with tempfile.NamedTemporaryFile("r") as report:
        environment = os.environ | {"PASSED_SCENARIOS": report.name}
        if status := subprocess.run(command, env=environment, check=False).returncode:
            return status
        passed = {spelling(name) for name in report.read().split()}
    names = scenario_names()
    reasons = reasons_in(TESTS / "c" / "unmirrored.txt")
    reasons |= reasons_in(TESTS / language / "unmirrored.txt")
    problems = [f"tests/{language}: {each}" for each in problems_with(names, passed, reasons)]
    print("\n".join(problems) or f"the mirrors of {len(names - reasons.keys())} scenarios passed")
    return 1 if problems else 0


if __name__ == "__main__":
    sys.exit(main())
