#!/usr/bin/env bash
# An animation as a job array: each array task renders its own range of the frames.
#
#   sbatch -p PARTITION -A ACCOUNT [--array 0-9] [-n RANKS] slurm/frames.sbatch SCENE FIRST-LAST [FLAG...]
#
# An array task that is pre-empted is requeued. If the same array is submitted again, it renders
# only the missing frames.
# LAUNCHER=mpirun replaces srun. MPITRACE names the program if it is not on PATH or in the checkout.
#SBATCH --job-name=mpitrace
#SBATCH --array=0-9
#SBATCH --ntasks=16
#SBATCH --time=01:00:00
#SBATCH --signal=B:USR1@120
#SBATCH --requeue
#SBATCH --open-mode=append
set -euo pipefail
: "${1:?name a scene}"
if [[ ! ${2:-} =~ ^([0-9]+)-([0-9]+)$ ]] || ((10#${BASH_REMATCH[1]} > 10#${BASH_REMATCH[2]})); then
  echo "give the frames after the scene, such as 1-100" >&2
  exit 2
fi
first=$((10#${BASH_REMATCH[1]}))
count=$((10#${BASH_REMATCH[2]} - first + 1))
job=$SLURM_JOB_ID
# One task of an array has the array's own job ID, which without a suffix would name all the tasks.
[[ $job == "${SLURM_ARRAY_JOB_ID:-}" ]] && job+=_$SLURM_ARRAY_TASK_ID
if [[ -z ${MPITRACE:-} ]] && ! MPITRACE=$(command -v mpitrace); then
  # SLURM runs a copy of this script. squeue gives the original's path, perhaps with its arguments.
  script=$(squeue --noheader --jobs "$job" --format %o)
  MPITRACE=$(dirname "${script%" $*"}")/../build/mpitrace
fi

step=${SLURM_ARRAY_TASK_STEP:-1}
if ((SLURM_ARRAY_TASK_MAX - SLURM_ARRAY_TASK_MIN != (SLURM_ARRAY_TASK_COUNT - 1) * step)); then
  echo "--array must be one range, such as 0-9" >&2
  exit 2
fi
task=$(((SLURM_ARRAY_TASK_ID - SLURM_ARRAY_TASK_MIN) / step))
from=$((first + count * task / SLURM_ARRAY_TASK_COUNT))
to=$((first + count * (task + 1) / SLURM_ARRAY_TASK_COUNT - 1))
((from <= to)) || exit 0

launch=(srun --mpi="${SLURM_MPI_TYPE:-pmix}")
[[ ${LAUNCHER:-} == mpirun ]] && launch=(mpirun -n "$SLURM_NTASKS" --bind-to none)
"${launch[@]}" "$MPITRACE" --threads 1 --resume --frames "$from-$to" "$1" "${@:3}" &
launcher=$!
trap 'kill -USR1 "$launcher"' USR1

# A trapped signal interrupts `wait`, so the loop waits again until the launcher has ended.
set +e
while kill -0 "$launcher" 2>/dev/null; do wait "$launcher"; done
wait "$launcher"
status=$?

# With a pre-emption grace time the launcher ends by itself, but SLURM requeues only a job that it
# has to kill. So the script requeues the job.
was_preempted() { [[ $(scontrol show job "$job") =~ [[:space:]]PreemptTime=[^N] ]]; }
if ((status != 0)) && was_preempted; then
  echo "requeueing job $job"
  exec scontrol requeue "$job"
fi
exit "$status"
