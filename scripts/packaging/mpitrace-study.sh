#!/bin/sh
# scripts/study.sh, for an installed mpitrace.
bin=$(dirname "$(realpath "$0")")
exec python3 -B "$bin/@bin_to_data@/mpitrace/study/study.py" --program "$bin/mpitrace" "$@"
