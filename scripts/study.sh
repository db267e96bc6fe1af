#!/usr/bin/env bash
# Runs a scaling study, or reports on one. --help lists the options; docs/scaling.md explains them.
# It installs and builds what is missing, unless --program or --report is given.
set -euo pipefail
# shellcheck source=scripts/lib/setup.sh
source "$(dirname "$0")/lib/setup.sh"

if [[ ! " $* " =~ \ (--program|--report|--help|-h)[\ =] ]]; then
  if [[ " $* " == *" --simulate "* ]]; then
    install_packages "${build_packages[@]}" libsimgrid-dev
    build mpitrace_simulated -DMPITRACE_SIMULATOR=ON
  fi
  # On a cluster the libraries are modules, and the program is built already.
  [[ -x $build_dir/mpitrace ]] || install_packages "${build_packages[@]}"
  build mpitrace
fi

python=python3
if ! python3 -c 'import matplotlib' 2>/dev/null; then
  install_packages python3-matplotlib
  python=/usr/bin/python3
fi
exec "$python" -B "$root/scripts/study/study.py" "$@"
