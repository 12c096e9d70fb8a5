package:
  name: transom
  version: 0.1.0

source:
  path: ../..

build:
  number: 0
  skip: not linux
  script:
    - >-
      cmake -S . -B conda-build -GNinja $CMAKE_ARGS -DCMAKE_INSTALL_PREFIX=$PREFIX
      -DPython3_EXECUTABLE=$BUILD_PREFIX/bin/python -DBUILD_TESTING=OFF -DTRANSOM_JAVA=OFF
      -DTRANSOM_PYTHON=OFF ${{ env.get("TRANSOM_CMAKE_OPTIONS", default="") }}
    - cmake --build conda-build --parallel $CPU_COUNT
    - cmake --install conda-build
    # The wrappers name the compilers of the build, which the user's environment has on its PATH.
    - sed -i --follow-symlinks "s|$BUILD_PREFIX/bin/||g" $PREFIX/bin/mpi{cc,cxx,fort}

requirements:
  build:
    - ${{ compiler("c") }}
    - ${{ compiler("cxx") }}
    - ${{ compiler("fortran") }}
    - ${{ stdlib("c") }}
    - cmake >=3.21
    - ninja
    - pkg-config
    - python >=3.10
  host:
    - libhwloc
    # The pkg-config file of hwloc asks for these two.
    - libxml2-devel
    - zlib
    - ucx
  run_constraints:
    # They have an mpiexec and an mpi.h too. Their programs run from an environment of their own.
    - mpich <0a0
    - openmpi <0a0
  run_exports:
    - ${{ pin_subpackage("transom", upper_bound="x") }}

tests:
  - script:
      - transom-info
      - mpiexec -n 2 true
      - test -f $PREFIX/lib/transom/mpich/libmpi.so.12

about:
  summary: An MPI 5.0 library built around one-sided communication
