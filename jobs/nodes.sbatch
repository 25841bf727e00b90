#!/usr/bin/env bash
# Several nodes:  sbatch jobs/nodes.sbatch DECK [OPTION]...
# The output folder must be on a file system that all nodes share.
#SBATCH --job-name=spillway
#SBATCH --nodes=4
#SBATCH --ntasks-per-node=4
#SBATCH --gpus-per-node=4
#SBATCH --gpu-bind=none
#SBATCH --cpus-per-task=8
#SBATCH --mem=0
#SBATCH --time=04:00:00
#SBATCH --signal=USR1@600
set -euo pipefail

# Neighbouring ranks share planes, so keep them on one node.
srun --mpi=pmix --distribution=block --cpus-per-task="$SLURM_CPUS_PER_TASK" \
  "${SPILLWAY:-spillway}" run --resume "$@"
