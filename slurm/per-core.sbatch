#!/usr/bin/env bash
# One rank for each core.
#
#   sbatch -p PARTITION -A ACCOUNT [-n RANKS] slurm/per-core.sbatch SCENE [FLAG...]
#
# LAUNCHER=mpirun replaces srun. MPITRACE names the program if it is not on PATH or in the checkout.
#SBATCH --job-name=mpitrace
#SBATCH --ntasks=64
#SBATCH --time=01:00:00
#SBATCH --signal=B:USR1@120
set -euo pipefail
: "${1:?name a scene}"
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
# With exec, the launcher gets the time limit's warning signal, and passes it on to the ranks.
exec "${launch[@]}" "$MPITRACE" --threads 1 "$@"
