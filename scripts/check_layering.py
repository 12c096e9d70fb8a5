"""Checks that each part of the source includes only what lies beneath it."""

import os
import re
import sys
from collections.abc import Iterator
from pathlib import Path

LAYERS = (
    "base",
    "datatype",
    "bootstrap",
    "memory",
    "transport",
    "comm",
    "processes",
    "rma",
    "io",
    "runtime",
    "launcher",
)
LANGUAGES = ("fortran", "java", "python")
SUFFIXES = {".c", ".h", ".cpp", ".hpp", ".i"}
INCLUDE = re.compile(r'\s*[#%]\s*include\s*["<]([^">]+)[">]')


def forbidden_parts(part: str) -> set[str]:
    """A part is a layer of the core, "shim", "support" or a language."""
    if part in LAYERS:
        return {*LAYERS[LAYERS.index(part) + 1 :], "shim", "support", "mpi.h", *LANGUAGES}
    if part == "shim":
        return {"launcher", "support", *LANGUAGES}
    return {*LAYERS, "shim", *LANGUAGES} - {part}


def part_of(path: Path) -> str:
    """Takes a path below the root."""
    first, *rest = path.parts
    if first == "core":
        return rest[0]
    if first == "bindings":
        return "support" if rest[0] == "support" else "shim"
    return first


def included_part(root: Path, source: Path, name: str) -> str | None:
    if name == "mpi.h":
        return name
    for folder in (source.parent, root / "core", root / "bindings", root):
        if (folder / name).is_file():
            return part_of(Path(os.path.relpath(folder / name, root)))
    # The shim's generated headers exist only in a build.
    return "shim" if name.startswith("api/") else None


def violations(root: Path) -> Iterator[str]:
    for folder in ("core", "bindings/c", "bindings/support", *LANGUAGES):
        for source in sorted((root / folder).rglob("*")):
            if source.suffix not in SUFFIXES:
                continue
            path = source.relative_to(root)
            part = part_of(path)
            if folder == "core" and part not in LAYERS:
                yield f"{path}: '{part}' is not one of the core's layers"
                continue
            for number, line in enumerate(source.read_text("utf-8").splitlines(), 1):
                match = INCLUDE.match(line)
                if match and included_part(root, source, match[1]) in forbidden_parts(part):
                    yield f"{path}:{number}: {part} must not include {match[1]}"


def main() -> int:
    root = Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).resolve().parent.parent
    found = list(violations(root))
    for violation in found:
        print(violation)
    return 1 if found else 0


if __name__ == "__main__":
    sys.exit(main())
