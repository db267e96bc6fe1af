#!/usr/bin/env bash
# One rank for each node, with a thread for each of its cores, or for CORES of them.
#
#   sbatch -p PARTITION -A ACCOUNT [-N NODES] [-c CORES] slurm/per-node.sbatch SCENE [FLAG...]
#
# LAUNCHER=mpirun replaces srun. MPITRACE names the program if it is not on PATH or in the checkout.
#SBATCH --job-name=mpitrace
#SBATCH --nodes=4
#SBATCH --ntasks-per-node=1
#SBATCH --exclusive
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

# SLURM_JOB_CPUS_PER_NODE looks like 16(x3),8. The smallest node sets the thread count.
fewest=$(tr , '\n' <<<"$SLURM_JOB_CPUS_PER_NODE" | sed 's/(.*//' | sort -n | sed -n 1p)
cores=${SLURM_CPUS_PER_TASK:-$fewest}
launch=(srun --mpi="${SLURM_MPI_TYPE:-pmix}" --cpus-per-task="$cores")
[[ ${LAUNCHER:-} == mpirun ]] && launch=(mpirun --map-by ppr:1:node --bind-to none)
# With exec, the launcher gets the time limit's warning signal, and passes it on to the ranks.
exec "${launch[@]}" "$MPITRACE" --threads "$cores" "$@"
