#!/usr/bin/env bash
# Installs the peers, builds, and measures. --help lists the options; docs/speed.md explains them.
set -euo pipefail
# shellcheck source=scripts/lib/setup.sh
source "$(dirname "$0")/lib/setup.sh"

install_packages "${build_packages[@]}" libembree-dev tachyon-bin-nox libtachyon-mt-0 povray \
  python3-numpy
build mpitrace -DMPITRACE_BENCHMARKS=ON
build embree_peer
exec /usr/bin/python3 -B "$root/tests/benchmarks/benchmark.py" "$@"
