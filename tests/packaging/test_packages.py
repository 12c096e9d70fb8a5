"""CPack's packages, unpacked where they touch nothing."""

from installs import BUILD, Install, needs, run


def make_package(generator, pattern, folder):
    run("cpack", "--config", BUILD / "CPackConfig.cmake", "-G", generator, "-B", folder)
    (package,) = folder.glob(pattern)
    return package


def test_tarball(tmp_path):
    run("tar", "xf", make_package("TGZ", "*.tar.gz", tmp_path / "made"), cwd=tmp_path)
    (prefix,) = tmp_path.glob("transom-*")
    Install(prefix).compile_and_check(tmp_path)


@needs("dpkg-deb", "dpkg-shlibdeps", "file")
def test_debian_package_stays_out_of_other_mpis_way(tmp_path):
    package = make_package("DEB", "*.deb", tmp_path / "made")
    root = tmp_path / "root"
    run("dpkg-deb", "--extract", package, root)
    assert list(root.glob("*/*")) == [root / "opt/transom"]
    dependencies = run("dpkg-deb", "--field", package, "Depends")
    assert "libstdc++6" in dependencies
    assert not any(name in dependencies for name in ("mpi", "pmix", "ucx"))
    Install(root / "opt/transom").compile_and_check(tmp_path)
