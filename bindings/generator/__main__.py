"""``python -m generator EMITTER DIRECTORY`` writes one emitter's files."""

import argparse
import importlib
from pathlib import Path

from .description import load


def main() -> None:
    parser = argparse.ArgumentParser(prog="generator", description=__doc__)
    parser.add_argument("emitter", help="a package here whose emit(api) maps paths to texts")
    parser.add_argument("directory", type=Path)
    arguments = parser.parse_args()
    emitter = importlib.import_module(f".{arguments.emitter}", __package__)
    for name, text in emitter.emit(load()).items():
        path = arguments.directory / name
        # An unchanged file keeps its time stamp, so that nothing is compiled again.
        if not path.exists() or path.read_text(encoding="utf-8") != text:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text, encoding="utf-8")


main()
