#!/usr/bin/env bash
# Installs what is missing, builds, and renders a scene under mpirun.
#
#   scripts/run.sh [SCENE] [FLAG...]
#
# SCENE defaults to scenes/showpiece.rt. RANKS sets the number of ranks (default: one for each
# core).
set -euo pipefail
# shellcheck source=scripts/lib/setup.sh
source "$(dirname "$0")/lib/setup.sh"

install_packages "${build_packages[@]}"
build mpitrace
if [[ ${1:--} == -* ]]; then set -- "$root/scenes/showpiece.rt" "$@"; fi
exec mpirun --oversubscribe --bind-to none -n "${RANKS:-$(nproc)}" "$build_dir/mpitrace" "$@"
