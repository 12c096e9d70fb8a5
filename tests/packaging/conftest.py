import pytest
from installs import BUILD, Install, run


def install_and_move(folder, name):
    run("cmake", "--install", BUILD, "--prefix", folder / "first")
    return Install((folder / "first").rename(folder / name))


@pytest.fixture(scope="session")
def install(tmp_path_factory):
    """Every test uses an install that has been moved."""
    return install_and_move(tmp_path_factory.mktemp("install").resolve(), "moved")


@pytest.fixture(scope="session")
def spaced_install(tmp_path_factory):
    return install_and_move(tmp_path_factory.mktemp("install").resolve(), "my mpi")
