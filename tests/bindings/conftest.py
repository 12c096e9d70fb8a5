import os
import sys
from pathlib import Path

import pytest

SOURCE = Path(__file__).parents[2]
sys.path.insert(0, str(SOURCE / "bindings"))


@pytest.fixture(scope="session")
def source():
    return SOURCE


@pytest.fixture(scope="session")
def build():
    return Path(os.environ.get("TRANSOM_BUILD", SOURCE / "build"))


@pytest.fixture(scope="session")
def api():
    from generator.description import load

    return load()
