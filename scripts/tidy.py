"""Runs clang-tidy over the library's hand-written C++: tidy.py BUILD [FOLDER...].

Nearly all of clang-tidy's time goes to the standard headers, so the files of a folder are checked
as one unit. A unit whose files clash, as by two private functions of one name, is split.
"""

import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
FOLDERS = ("core", "bindings", "fortran", "java", "python", "tools")
KEPT_FLAGS = ("-I", "-isystem", "-D", "-std=")


@dataclass
class Unit:
    flags: tuple[str, ...]
    sources: list[Path]


def flags_of(command: str) -> tuple[str, ...]:
    """Only what decides the meaning of the source, since the build's compiler may not be clang."""
    words = shlex.split(command.replace("-isystem ", "-isystem"))
    return tuple(word for word in words if word.startswith(KEPT_FLAGS))


def sources_of(file: Path) -> list[Path]:
    """CMake compiles some targets through unity files of its own."""
    if file.parent.name != "Unity":
        return [file]
    return [Path(name) for name in re.findall(r'#include "(.*)"', file.read_text("utf-8"))]


def find_units(build: Path, folders: list[str]) -> list[Unit]:
    groups: dict[tuple[Path, tuple[str, ...]], set[Path]] = defaultdict(set)
    for entry in json.loads((build / "compile_commands.json").read_text("utf-8")):
        for source in map(Path.resolve, sources_of(Path(entry["file"]))):
            if source.suffix == ".cpp" and any(source.is_relative_to(ROOT / f) for f in folders):
                groups[source.parent, flags_of(entry["command"])].add(source)
    units = [Unit(flags, sorted(sources)) for (_, flags), sources in groups.items()]
    return sorted(units, key=lambda unit: -len(unit.sources))


def run_clang_tidy(unit: Unit) -> subprocess.CompletedProcess[str]:
    with tempfile.NamedTemporaryFile("w", suffix=".cpp") as file:
        file.writelines(f'#include "{source}"  // NOLINT\n' for source in unit.sources)
        file.flush()
        command = [
            "clang-tidy",
            "--quiet",
            f"--config-file={ROOT / '.clang-tidy'}",
            f"--header-filter=^{re.escape(str(ROOT))}/({'|'.join(FOLDERS)})/",
            file.name,
            "--",
            "-Wno-everything",
            "-Wthread-safety",
            *unit.flags,
        ]
        return subprocess.run(command, capture_output=True, text=True, check=False)


def findings(unit: Unit) -> str:
    result = run_clang_tidy(unit)
    if result.returncode == 0:
        return ""
    if "[clang-diagnostic-error]" not in result.stdout or len(unit.sources) == 1:
        return result.stdout or result.stderr or f"clang-tidy failed on {unit.sources[0].parent}\n"
    # The files with errors are the later ones of each clash.
    blamed = set(map(Path, re.findall(r"^(.+?):\d+:\d+: error: .*-error\]$", result.stdout, re.M)))
    apart = [source for source in unit.sources if source in blamed]
    if len(apart) in (0, len(unit.sources)):
        apart = unit.sources[::2]
    rest = [source for source in unit.sources if source not in apart]
    return findings(Unit(unit.flags, rest)) + findings(Unit(unit.flags, apart))


def main() -> int:
    units = find_units(Path(sys.argv[1]), sys.argv[2:] or list(FOLDERS))
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        report = "".join(pool.map(findings, units))
    print(f"{report}Checked {sum(len(unit.sources) for unit in units)} files")
    return 1 if report or not units else 0


if __name__ == "__main__":
    sys.exit(main())
