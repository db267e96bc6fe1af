#!/usr/bin/env bash
# Installs what is missing, builds, and runs the tests.
#
#   scripts/test.sh [CTEST_OPTION...]
#
# Tests of public scenes are skipped unless MPITRACE_CORPUS names their folder, and those that
# need network namespaces, SLURM's among them, unless it runs as root.
set -euo pipefail
# shellcheck source=scripts/lib/setup.sh
source "$(dirname "$0")/lib/setup.sh"

install_packages "${build_packages[@]}" libgtest-dev libgmock-dev python3-pytest python3-numpy \
  python3-openimageio python3-pil python3-matplotlib libsimgrid-dev iproute2 munge slurmctld \
  slurmd slurm-client tachyon-bin-nox libtachyon-mt-0 ffmpeg lammps python3-ase python3-mdanalysis \
  draco openimageio-tools environment-modules man-db
if [[ -n ${MPITRACE_CORPUS:-} ]]; then MPITRACE_CORPUS=$(realpath -m "$MPITRACE_CORPUS"); fi
# Debian's Python is the one that sees Debian's modules.
build all -DMPITRACE_TESTS=ON -DMPITRACE_SIMULATOR=ON -DPython3_EXECUTABLE=/usr/bin/python3
exec ctest --test-dir "$build_dir" --output-on-failure --parallel "$(nproc)" "$@"
