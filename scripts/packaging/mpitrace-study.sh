#!/bin/sh
# The counterpart of scripts/study.sh for an installed mpitrace.
bin=$(dirname "$(realpath "$0")")
for python in python3 /usr/bin/python3; do
  if "$python" -c 'import matplotlib' 2>/dev/null; then
    exec "$python" -B "$bin/@bin_to_data@/mpitrace/study/study.py" --program "$bin/mpitrace" "$@"
  fi
done
echo "mpitrace-study: error: it needs a python3 with Matplotlib" >&2
exit 1
