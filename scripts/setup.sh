# shellcheck shell=bash
# What scripts/demo and scripts/test share. They source it from the root of the checkout.

step() { printf '\n== %s\n' "$*"; }

# Installs the packages of debian-packages.txt: those with the given mark, or "all".
install_packages() {
  local wanted=$1 package mark packages=()
  while read -r package mark; do
    if [[ $package == [a-z]* && ($wanted == all || $mark == "$wanted") ]]; then packages+=("$package"); fi
  done <scripts/debian-packages.txt
  install_named "${packages[@]}"
}

# Installs those of the named packages that are missing.
install_named() {
  local package missing=() as_root=()
  if ! command -v apt-get >/dev/null; then
    echo "This is not Debian: install the equivalents of these yourself: $*" >&2
    return
  fi
  for package; do
    if [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) != installed* ]]; then
      missing+=("$package")
    fi
  done
  ((${#missing[@]})) || return 0

  step "Installing ${missing[*]}"
  if ((EUID != 0)); then
    if ! command -v sudo >/dev/null; then
      echo "There is no sudo here. As root, run: apt-get install ${missing[*]}" >&2
      return 1
    fi
    as_root=(sudo)
  fi
  local apt=("${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=120)
  "${apt[@]}" update
  "${apt[@]}" install -y --no-install-recommends "${missing[@]}" >/dev/null
  # CMake remembers what it did not find.
  rm -f build/CMakeCache.txt
}

# Puts the pinned Python tools in build/venv, and that first on PATH.
install_python_tools() {
  if ! cmp -s scripts/requirements.txt build/venv/requirements.txt; then
    step "Installing Python tools in build/venv"
    python3 -m venv build/venv
    build/venv/bin/pip install --quiet --disable-pip-version-check -r scripts/requirements.txt
    cp scripts/requirements.txt build/venv/
  fi
  PATH=$PWD/build/venv/bin:$PATH
}

# A build folder that exists keeps its generator.
configure() {
  local generator=(-GNinja)
  if [[ -e build/CMakeCache.txt ]] || ! command -v ninja >/dev/null; then generator=(); fi
  cmake -S . -B build "${generator[@]}" "$@"
}

# unpack_packages DESTINATION PACKAGE...: unpacks Debian's packages, and installs nothing.
unpack_packages() {
  local destination=$1 folder package
  shift
  folder=$(mktemp -d)
  chmod a+rx "$folder"
  (
    cd "$folder" || exit
    local apt=(apt-get -qq -o APT::Sandbox::User="$(id -un)")
    if ! "${apt[@]}" download "$@" 2>/dev/null; then
      # The system's lists are missing or old, and only root can renew those.
      mkdir -p lists/partial
      apt+=(-o Dir::State::Lists="$folder/lists" -o Dir::Cache="$folder")
      "${apt[@]}" update
      "${apt[@]}" download "$@"
    fi
    for package in ./*.deb; do dpkg-deb -x "$package" files; done
  )
  mv "$folder/files" "$destination"
  rm -r "$folder"
}

# Debian 12 has no prterun, but Open MPI 4's launcher is a PMIx server too.
unpack_pmix_launcher() {
  if [[ -e build/pmix_launcher ]] || ! grep -qsx VERSION_CODENAME=bookworm /etc/os-release; then return; fi
  step "Unpacking a PMIx launcher"
  mkdir -p build
  unpack_packages build/pmix_launcher openmpi-bin openmpi-common libopenmpi3
}

# Unpacks the headers of Debian's MPICH and Open MPI in build/peer_headers. Installing the packages
# would put another mpicc and mpiexec on PATH.
unpack_peer_headers() {
  local abi folder
  for abi in mpich openmpi; do
    [[ ! -e build/peer_headers/$abi/mpi.h ]] || continue
    if ! command -v apt-get >/dev/null; then
      echo "This is not Debian: copy the headers of $abi to build/peer_headers/$abi" >&2
      continue
    fi
    step "Unpacking the headers of $abi"
    folder=$(mktemp -d)
    unpack_packages "$folder/files" "lib$abi-dev"
    mkdir -p "build/peer_headers/$abi"
    cp -R "$(dirname "$(find "$folder/files" -type f -name mpi.h | head -n 1)")/." "build/peer_headers/$abi"
    rm -r "$folder"
  done
}

# Only the test of the wheel may find it, so it stays out of build/venv.
install_mpi4py_wheel() {
  [[ -d build/mpi4py_wheel/mpi4py ]] ||
    build/venv/bin/pip install --quiet --disable-pip-version-check --only-binary :all: \
      --target build/mpi4py_wheel mpi4py==4.1.2
}

# The test of MemorySegment needs JDK 22 or later, which Debian 12 lacks. Rattler installs
# conda-forge's in build/later_jdk, with no need for conda.
install_later_jdk() {
  if [[ -x build/later_jdk/bin/java ]] || compgen -G '/usr/lib/jvm/*-2[2-9]-*' >/dev/null; then return; fi
  step "Installing JDK 25 in build/later_jdk"
  build/venv/bin/pip install --quiet --disable-pip-version-check --only-binary :all: py-rattler==0.30.2
  build/venv/bin/python - <<'END'
import asyncio
from rattler import VirtualPackage, install, solve

async def main():
    packages = await solve(["conda-forge"], ["openjdk 25.*"], virtual_packages=VirtualPackage.detect())
    await install(packages, "build/later_jdk", show_progress=False)

asyncio.run(main())
END
}
