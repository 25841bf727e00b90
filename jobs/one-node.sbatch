#!/usr/bin/env bash
# All GPUs of one node:  sbatch jobs/one-node.sbatch DECK [OPTION]...
#SBATCH --job-name=spillway
#SBATCH --nodes=1
#SBATCH --ntasks-per-node=4
# Every rank must see every GPU, or halos cannot go from GPU to GPU; so not --gpus-per-task.
#SBATCH --gpus-per-node=4
#SBATCH --gpu-bind=none
#SBATCH --cpus-per-task=8
#SBATCH --mem=0
#SBATCH --time=04:00:00
#SBATCH --signal=USR1@600
set -euo pipefail

srun --mpi=pmix --cpus-per-task="$SLURM_CPUS_PER_TASK" "${SPILLWAY:-spillway}" run --resume "$@"
