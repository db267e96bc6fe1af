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
: "${MPITRACE:=$(command -v mpitrace || scontrol show job "$SLURM_JOB_ID" |
  sed -n 's|^ *Command=\(.*\)/slurm/.*|\1/build/mpitrace|p')}"

launch=(srun --mpi="${SLURM_MPI_TYPE:-pmix}")
[[ ${LAUNCHER:-} == mpirun ]] && launch=(mpirun -n "$SLURM_NTASKS" --bind-to none)
# The launcher then gets the warning of the time limit, and passes it on.
exec "${launch[@]}" "${MPITRACE:?}" --threads 1 "$@"
