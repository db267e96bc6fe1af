#!/usr/bin/env bash
# Cross-compiles mpitrace for aarch64, and checks under qemu-user that its NEON and scalar kernels
# give the same bits as this machine's build.
#
#   scripts/check_aarch64.sh [SCENE...]
set -euo pipefail
# shellcheck source=scripts/lib/setup.sh
source "$(dirname "$0")/lib/setup.sh"
(($# > 0)) || set -- "$root"/scenes/*.*

install_packages "${build_packages[@]}" g++-aarch64-linux-gnu qemu-user mmdebstrap
build mpitrace
native=$build_dir/mpitrace

# From here on, build() works in this folder.
build_dir=$root/build-aarch64
sysroot=$build_dir/sysroot
libraries=$sysroot/usr/lib/aarch64-linux-gnu
if [[ ! -e $libraries/openmpi ]]; then
  mkdir -p "$build_dir"
  mmdebstrap --quiet --variant=extract --arch=arm64 \
    --include="libstdc++-12-dev ${library_packages[*]}" bookworm "$sysroot"
  # Absolute symbolic links, and absolute paths in the CMake files of Draco, would lead
  # out of the sysroot.
  sed -i -E "s|([\";:])/usr|\1$sysroot/usr|g" "$libraries"/cmake/draco/*.cmake
  find "$sysroot" -lname '/*' -printf '%l\0%p\0' |
    while read -rd '' target && read -rd '' link; do ln -sfn "$sysroot$target" "$link"; done
fi
PKG_CONFIG_LIBDIR=$libraries/pkgconfig PKG_CONFIG_SYSROOT_DIR=$sysroot build mpitrace \
  -DCMAKE_SYSTEM_NAME=Linux -DCMAKE_SYSTEM_PROCESSOR=aarch64 -DCMAKE_SYSROOT="$sysroot" \
  -DCMAKE_C_COMPILER=aarch64-linux-gnu-gcc -DCMAKE_CXX_COMPILER=aarch64-linux-gnu-g++ \
  -DCMAKE_FIND_ROOT_PATH_MODE_{LIBRARY,INCLUDE,PACKAGE}=ONLY -DMPITRACE_WERROR=ON \
  -DCMAKE_FIND_ROOT_PATH_MODE_PROGRAM=NEVER \
  -DMPI_CXX_HEADER_DIR="$libraries/openmpi/include" -DMPI_CXX_LIB_NAMES=mpi \
  -DMPI_mpi_LIBRARY="$libraries/openmpi/lib/libmpi.so"

# render NAME COMMAND...
# Renders $scene, which the loop below sets, with COMMAND into pictures/NAME.
render() {
  local flags=(--quiet --resolution 112x63 --exr-type float --aov "depth,normal,id")
  if grep -q '^keyframe' "$scene"; then flags+=(--frames 1); fi
  rm -rf "$build_dir/pictures/$1" && mkdir -p "$build_dir/pictures/$1"
  "${@:2}" "$scene" "${flags[@]}" -o "$build_dir/pictures/$1/a.exr"
}

for scene in "$@"; do
  render native "$native"
  for isa in neon scalar; do
    render "$isa" qemu-aarch64 -L "$sysroot" "$build_dir/mpitrace" --isa "$isa"
    diff -r "$build_dir"/pictures/{native,"$isa"}
  done
  echo "the same bits: $scene"
done
