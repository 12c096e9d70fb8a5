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
