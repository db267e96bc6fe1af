#!/usr/bin/env bash
# Installs the ray tracers that mpitrace is compared with, builds, and runs the benchmark.
# --help lists the options; docs/speed.md explains them.
set -euo pipefail
# shellcheck source=scripts/lib/setup.sh
source "$(dirname "$0")/lib/setup.sh"

install_packages "${build_packages[@]}" tachyon-bin-nox libtachyon-mt-0 povray \
  python3-numpy git time libsimgrid-dev
# Release 0.1.0, which is built for comparison, needs these.
install_packages libassimp-dev libturbojpeg0-dev
install_peers
build mpitrace -DMPITRACE_BENCHMARKS=ON -DMPITRACE_SIMULATOR=ON
build mpitrace_simulated
build peers
exec /usr/bin/python3 -B "$root/tests/benchmarks/benchmark.py" "$@"
