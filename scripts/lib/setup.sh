# shellcheck shell=bash
# Sourced by the scripts that install packages and build.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
build_dir=$root/build

library_packages=(libopenmpi-dev libboost-serialization-dev libopenexr-dev libhwy-dev libcli11-dev
  libfmt-dev nlohmann-json3-dev zlib1g-dev libxxhash-dev libdraco-dev libpng-dev
  libjpeg62-turbo-dev libtiff-dev liblcms2-dev libsleef-dev gemmi-dev)
# shellcheck disable=SC2034 # The scripts that source this file use the variable.
build_packages=(g++ cmake make pkgconf openmpi-bin "${library_packages[@]}")

# Installs those of the named Debian packages that are missing, as root or through sudo.
install_packages() {
  if ! command -v dpkg-query >/dev/null; then
    echo "This is not Debian, so nothing is installed; docs/install.md lists what is needed." >&2
    return
  fi
  local package missing=() elevate=()
  for package in "$@"; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] ||
      missing+=("$package")
  done
  ((${#missing[@]} > 0)) || return 0
  echo "Installing missing packages: ${missing[*]}" >&2
  if ((EUID != 0)); then
    if ! command -v sudo >/dev/null; then
      echo "That takes root or sudo. docs/install.md shows how to build without." >&2
      exit 1
    fi
    elevate=(sudo)
  fi
  "${elevate[@]}" apt-get -qq update >&2
  "${elevate[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get -qq -y --no-install-recommends install "${missing[@]}" >&2
}

# Installs Embree 4 and OSPRay 3, which Debian 12 lacks, from conda-forge. Fails without micromamba.
install_peers() {
  [[ ! -e $build_dir/peers/lib/libospray.so ]] || return 0
  if ! command -v micromamba >/dev/null; then
    echo "Embree 4 and OSPRay 3 come from conda-forge, which takes micromamba." >&2
    return 1
  fi
  micromamba create --quiet --yes --prefix "$build_dir/peers" --override-channels \
    --channel conda-forge embree=4 ospray=3 >&2 || exit
}

# build TARGET [CMAKE_OPTION...]
# Configures and builds in $build_dir, which a script may change first.
build() {
  cmake -S "$root" -B "$build_dir" --log-level=WARNING "${@:2}" >&2
  cmake --build "$build_dir" --parallel "$(nproc)" --target "$1" >&2
}

# Open MPI otherwise refuses to run as root, which is the only user in many containers.
export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
