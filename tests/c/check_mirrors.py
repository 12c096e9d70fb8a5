"""Checks that each scenario of tests/c/rma has a mirror in every language, or a reason for none."""

import re
import sys
from pathlib import Path

LANGUAGES = {"fortran": {".f", ".f90"}, "java": {".java"}, "python": {".py"}}
COMMENT = re.compile(r"/\*.*?\*/|(?://|#|!(?!=))[^\n]*", re.DOTALL)


def scenario_names(tests: Path) -> set[str]:
    text = "".join(path.read_text() for path in (tests / "c" / "rma").glob("*.c"))
    return set(re.findall(r"^SCENARIO\((\w+),", text, re.MULTILINE))


def spelling(name: str) -> str:
    """The same for put_get_fence, putGetFence and test_put_get_fence."""
    return name.lower().replace("_", "").removeprefix("test")


def words_in(folder: Path, suffixes: set[str]) -> set[str]:
    sources = (path for path in folder.rglob("*") if path.suffix.lower() in suffixes)
    code = "\n".join(COMMENT.sub("", path.read_text()) for path in sources)
    return {spelling(word) for word in re.findall(r"\w+", code)}


def reasons_in(path: Path) -> dict[str, str]:
    lines = path.read_text().splitlines() if path.exists() else []
    entries = (line.partition(":") for line in lines if line.strip() and not line.startswith("#"))
    return {name.strip(): reason.strip() for name, _, reason in entries}


def problems_in(folder: Path, names: set[str]) -> list[str]:
    words = words_in(folder, LANGUAGES[folder.name])
    reasons = reasons_in(folder / "unmirrored.txt")
    problems = [
        f"unmirrored.txt names {name}, which is no scenario" for name in reasons.keys() - names
    ]
    for name in names:
        if spelling(name) not in words and not reasons.get(name):
            problems.append(f"{name} has no mirror, and no '{name}: reason' in unmirrored.txt")
        if spelling(name) in words and name in reasons:
            problems.append(f"{name} has a mirror, but unmirrored.txt lists it")
    return [f"tests/{folder.name}: {problem}" for problem in sorted(problems)]


def main() -> int:
    tests = Path(__file__).resolve().parents[1]
    names = scenario_names(tests)
    problems = [] if names else ["tests/c/rma has no scenario"]
    for language in LANGUAGES:
        if (tests / language).is_dir():
            problems += problems_in(tests / language, names)
    print("\n".join(problems) or f"{len(names)} scenarios are accounted for")
    return 1 if problems else 0


if __name__ == "__main__":
    sys.exit(main())
