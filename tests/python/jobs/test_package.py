"""The package's source as a whole."""

import ast
import graphlib
from importlib.util import resolve_name
from pathlib import Path

SOURCE = Path(__file__).parents[3] / "python"


def test_no_modules_import_each_other():
    """Imports inside functions and those only for annotations count too."""
    paths = {
        ".".join(path.relative_to(SOURCE).with_suffix("").parts).removesuffix(".__init__"): path
        for path in SOURCE.glob("transom/**/*.py")
    }
    imports = {name: set() for name in paths}
    for name, path in paths.items():
        package = name if path.stem == "__init__" else name.rpartition(".")[0]
        for node in ast.walk(ast.parse(path.read_text())):
            if isinstance(node, ast.ImportFrom) and node.level:
                origin = resolve_name("." * node.level + (node.module or ""), package)
                members = (f"{origin}.{alias.name}" for alias in node.names)
                imports[name] |= {each if each in paths else origin for each in members}
    del imports["transom"]  # which imports its members only when they are asked for
    assert len(list(graphlib.TopologicalSorter(imports).static_order())) > 30
