#!/usr/bin/env bash
# A strong scaling study on 1, 2, 4... ranks, up to the whole allocation.
#
#   sbatch -p PARTITION -A ACCOUNT [-n RANKS] slurm/study.sbatch SCENE [FLAG...]
#   mpitrace-study --report NAME-study     (in a checkout, scripts/study.sh)
#
# The timing files go to NAME-study, or to $STUDY. Runs whose files exist already are skipped,
# so a folder takes only one scene with one set of flags.
# SCHEDULES is a space-separated list (default: dynamic), and REPEATS a number (default: 3).
# LAUNCHER=mpirun replaces srun. MPITRACE names the program if it is not on PATH or in the checkout.
#SBATCH --job-name=mpitrace-study
#SBATCH --ntasks=64
#SBATCH --exclusive
#SBATCH --time=02:00:00
set -euo pipefail
name=$(basename -- "${1:?name a scene}")
job=$SLURM_JOB_ID
# One task of an array has the array's own job ID, which without a suffix would name all the tasks.
[[ $job == "${SLURM_ARRAY_JOB_ID:-}" ]] && job+=_$SLURM_ARRAY_TASK_ID
if [[ -z ${MPITRACE:-} ]] && ! MPITRACE=$(command -v mpitrace); then
  # SLURM runs a copy of this script. squeue gives the original's path, perhaps with its arguments.
  script=$(squeue --noheader --jobs "$job" --format %o)
  MPITRACE=$(dirname "${script%" $*"}")/../build/mpitrace
fi
folder=${STUDY:-${name%.*}-study}
mkdir -p -- "$folder"
arguments=$(printf '%q ' "$@")
if [[ -e $folder/arguments.txt && $(<"$folder/arguments.txt") != "$arguments" ]]; then
  echo "the study in $folder has another scene or other flags; name a new folder in STUDY" >&2
  exit 2
fi
echo "$arguments" >"$folder/arguments.txt"

counts=()
for ((ranks = 1; ranks < SLURM_NTASKS; ranks *= 2)); do counts+=("$ranks"); done
for ((repeat = 1; repeat <= ${REPEATS:-3}; repeat++)); do
  for ranks in "${counts[@]}" "$SLURM_NTASKS"; do
    # A run takes the allocation's nodes in proportion to its ranks, rounded up.
    nodes=$(((ranks * SLURM_JOB_NUM_NODES + SLURM_NTASKS - 1) / SLURM_NTASKS))
    launch=(srun --mpi="${SLURM_MPI_TYPE:-pmix}" --nodes="$nodes" --ntasks="$ranks")
    [[ ${LAUNCHER:-} == mpirun ]] && launch=(mpirun -n "$ranks" --bind-to none)
    for schedule in ${SCHEDULES:-dynamic}; do
      run=$folder/n$ranks-$schedule-$repeat
      [[ -e $run.json ]] && continue
      flags=(--threads 1 --schedule "$schedule" --checkpoint-every off --timings "$run.json")
      ((repeat == 1)) && flags+=(--trace "$run.trace.json")
      "${launch[@]}" "$MPITRACE" "${flags[@]}" -o "$folder/picture.exr" --rank-table none "$@"
    done
  done
done
