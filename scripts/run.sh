#!/usr/bin/env bash
# Installs what is missing, builds, and renders a scene under mpirun.
#
#   scripts/run.sh [SCENE] [FLAG...]
#
# The scene is the showpiece unless one is named. RANKS sets their number (default: one a core).
set -euo pipefail
# shellcheck source=scripts/lib/setup.sh
source "$(dirname "$0")/lib/setup.sh"

install_packages "${build_packages[@]}"
build mpitrace
if [[ ${1:--} == -* ]]; then set -- "$root/scenes/showpiece.rt" "$@"; fi
exec mpirun --oversubscribe --bind-to none -n "${RANKS:-$(nproc)}" "$build_dir/mpitrace" "$@"
