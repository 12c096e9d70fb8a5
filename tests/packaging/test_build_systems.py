"""Build systems find Transom without being changed."""

import os
import shlex
import shutil

from installs import ANSWER, PROJECTS, ROOT, needs, run


def build_with_cmake(install, project, folder):
    fortran = f"-DWITH_FORTRAN={install.has_fortran}"
    log = install.run("cmake", "-S", PROJECTS / project, "-B", folder, fortran)
    log += install.run("cmake", "--build", folder)
    install.check(folder / "ring")
    if install.has_fortran:
        install.check(folder / "ring_fortran")
    return log


def test_find_package_mpi(spaced_install, tmp_path):
    log = build_with_cmake(spaced_install, "find_mpi", tmp_path)
    assert f"Launcher: {spaced_install.prefix}/bin/mpiexec" in log
    spaced_install.check(tmp_path / "ring_cxx")


def test_find_package_transom(install, tmp_path):
    assert ANSWER in build_with_cmake(install, "find_transom", tmp_path)


@needs("pkg-config")
def test_pkg_config(install, tmp_path):
    folder = install.prefix / "lib/pkgconfig"
    flags = run("pkg-config", "--cflags", "--libs", "transom", PKG_CONFIG_PATH=folder)
    run("cc", PROJECTS / "ring.c", "-o", tmp_path / "ring", *shlex.split(flags))
    install.check(tmp_path / "ring")


@needs("meson", "ninja")
def test_meson(install, tmp_path):
    install.run("meson", "setup", tmp_path, PROJECTS / "meson")
    install.run("ninja", "-C", tmp_path)
    install.check(tmp_path / "ring")


@needs("autoconf", "make")
def test_autoconf(install, tmp_path):
    folder = shutil.copytree(PROJECTS, tmp_path / "projects") / "autoconf"
    for command in (["autoconf"], ["./configure", "CC=mpicc"], ["make"]):
        install.run(*command, cwd=folder)
    install.check(folder / "ring")


@needs("git")
def test_fetch_content(tmp_path):
    # A repository of the files as they are now, committed or not.
    repository = tmp_path / "transom"
    unwanted = shutil.ignore_patterns(".git", "build", "build[-_]*", "dist", ".*_cache")
    shutil.copytree(ROOT, repository, ignore=unwanted, symlinks=True)
    git = ("git", "-c", "user.name=Test", "-c", "user.email=test@localhost")
    for command in ("init -b main", "add -A", "commit --no-gpg-sign -m Snapshot"):
        run(*git, *command.split(), cwd=repository)

    # Unoptimised to be quick, and without the optional parts, which nothing else builds that way.
    options = [f"-DTRANSOM_{part}=OFF" for part in ("HWLOC", "PMIX", "UCX")]
    options += ["-DCMAKE_BUILD_TYPE=None", f"-DREPOSITORY={repository.as_uri()}"]
    options += [f"-DTRANSOM_{language}=OFF" for language in ("FORTRAN", "JAVA", "PYTHON")]
    build = tmp_path / "build"
    run("cmake", "-S", PROJECTS / "fetch_content", "-B", build, "-DBUILD_TESTING=ON", *options)
    assert not (build / "_deps/transom-build/tests").exists()
    jobs = len(os.sched_getaffinity(0))
    assert ANSWER in run("cmake", "--build", build, "--target", "launch", "--parallel", jobs)


@needs("gfortran")
def test_a_fortran_compiler_is_found_once_it_is_there(tmp_path):
    (tmp_path / "CMakeLists.txt").write_text(
        "cmake_minimum_required(VERSION 3.21)\nproject(probe NONE)\n"
        f'include("{ROOT}/cmake/Fortran.cmake")\n'
    )
    configure = ("cmake", "-S", tmp_path, "-B", tmp_path / "build")
    assert "Skipping" in run(*configure, FC=tmp_path / "absent")
    assert "Skipping" not in run(*configure)
