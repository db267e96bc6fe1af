#!/usr/bin/env bash
# Installs what is missing, and makes a .deb and a source archive in build/.
set -euo pipefail
# shellcheck source=scripts/lib/setup.sh
source "$(dirname "$0")/lib/setup.sh"

install_packages "${build_packages[@]}" dpkg-dev file
build mpitrace
cd "$build_dir"
cpack
cpack --config CPackSourceConfig.cmake
