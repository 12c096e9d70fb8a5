from pathlib import Path

from spack.package import (
    EnvironmentModifications,
    LibraryList,
    Spec,
    depends_on,
    find_libraries,
    provides,
    requires,
    variant,
    version,
)
from spack_repo.builtin.build_systems.cmake import CMakePackage

_WRAPPERS = {"MPICC": "mpicc", "MPICXX": "mpicxx", "MPIF77": "mpifort", "MPIF90": "mpifort"}


class Transom(CMakePackage):
    """An MPI 5.0 library built around one-sided communication."""

    # The checkout that holds this file.
    git = Path(__file__).resolve().parents[6].as_uri()

    version("main", branch="main")

    variant("fortran", default=True, description="Build the Fortran interfaces")
    variant("hwloc", default=True, description="Bind ranks to processors")
    variant("pmix", default=True, description="Start under PMIx launchers")
    variant("ucx", default=True, description="Run jobs that span hosts")

    provides("mpi@:5.0")
    requires("platform=linux")

    depends_on("c", type="build")
    depends_on("cxx", type="build")
    depends_on("fortran", type="build", when="+fortran")
    depends_on("cmake@3.21:", type="build")
    depends_on("pkgconfig", type="build")
    depends_on("python@3.10:", type="build")
    depends_on("hwloc@2:", when="+hwloc")
    depends_on("pmix", when="+pmix")
    depends_on("ucx", when="+ucx")

    @property
    def libs(self) -> LibraryList:
        return find_libraries("libmpi_abi", root=self.prefix.lib)

    def cmake_args(self) -> list[str]:
        parts = ("fortran", "hwloc", "pmix", "ucx")
        left_out = ("BUILD_TESTING", "TRANSOM_JAVA", "TRANSOM_PYTHON")
        options = [self.define_from_variant(f"TRANSOM_{part.upper()}", part) for part in parts]
        # Spack's own compiler wrappers work only inside a build, so mpicc must name the real ones.
        compilers = {"C": self.compiler.cc, "CXX": self.compiler.cxx}
        if self.spec.satisfies("+fortran"):
            compilers["Fortran"] = self.compiler.fc
        options += [self.define(f"CMAKE_{name}_COMPILER", path) for name, path in compilers.items()]
        return options + [self.define(name, False) for name in left_out]

    def setup_run_environment(self, env: EnvironmentModifications) -> None:
        for variable, wrapper in _WRAPPERS.items():
            env.set(variable, self.prefix.bin.join(wrapper))

    def setup_dependent_build_environment(self, env: EnvironmentModifications, _: Spec) -> None:
        self.setup_run_environment(env)

    def setup_dependent_package(self, _module: object, _dependent: Spec) -> None:
        self.spec.mpicc = self.prefix.bin.mpicc
        self.spec.mpicxx = self.prefix.bin.mpicxx
        self.spec.mpifc = self.spec.mpif77 = self.prefix.bin.mpifort
