#!/usr/bin/env bash
# A movie whose frames are scene files, in one job with a rank for each core. It saves before its
# time limit and requeues itself, and goes on after pre-emption or a failed node, until it is done.
#
#   sbatch -p PARTITION -A ACCOUNT [-n RANKS] [-t TIME] slurm/movie.sbatch SCENE... [FLAG...]
#   sbatch slurm/movie.sbatch 'frames/f####.dat' -o movie.mp4
#
# The scenes and the outputs should be in folders that all nodes share. The warning signal, due 120 s
# before the limit, can come a minute early, so TIME must be well over three minutes.
# LAUNCHER=mpirun replaces srun. MPITRACE names the program if it is not on PATH or in the checkout.
#SBATCH --job-name=mpitrace-movie
#SBATCH --ntasks=256
#SBATCH --time=01:00:00
#SBATCH --signal=B:USR1@120
#SBATCH --requeue
#SBATCH --open-mode=append
set -uo pipefail
: "${1:?name the scenes}"
job=$SLURM_JOB_ID
# One task of an array has the array's own job ID, which without a suffix would name all the tasks.
[[ $job == "${SLURM_ARRAY_JOB_ID:-}" ]] && job+=_$SLURM_ARRAY_TASK_ID
if [[ -z ${MPITRACE:-} ]] && ! MPITRACE=$(command -v mpitrace); then
  # SLURM runs a copy of this script. squeue gives the original's path, perhaps with its arguments.
  script=$(squeue --noheader --jobs "$job" --format %o)
  MPITRACE=$(dirname "${script%" $*"}")/../build/mpitrace
fi

launch=(srun --mpi="${SLURM_MPI_TYPE:-pmix}")
[[ ${LAUNCHER:-} == mpirun ]] && launch=(mpirun -n "$SLURM_NTASKS" --bind-to none)
"${launch[@]}" "$MPITRACE" --threads 1 --resume "$@" &
launcher=$!
warned=false
trap 'warned=true; kill -USR1 "$launcher"' USR1

# A trapped signal interrupts `wait`, so the loop waits again until the launcher has ended.
while kill -0 "$launcher" 2>/dev/null; do wait "$launcher"; done
wait "$launcher"
status=$?

# With a pre-emption grace time the launcher ends by itself, but SLURM requeues only a job that it
# has to kill. So the script requeues the job.
was_preempted() { [[ $(scontrol show job "$job") =~ [[:space:]]PreemptTime=[^N] ]]; }
# Status 75 means that mpitrace saved and stopped early. A warning signal that comes before the
# ranks have started kills them, which is no failure either.
if ((status == 75)) || { $warned && ((status > 128)); } || { ((status != 0)) && was_preempted; }; then
  echo "requeueing job $job"
  exec scontrol requeue "$job"
fi
exit "$status"
