#!/usr/bin/env bash
# One GPU:  sbatch jobs/one-gpu.sbatch DECK [OPTION]...
# `spillway plan DECK --gpu h100` gives the --mem and --time to ask for.
#SBATCH --job-name=spillway
#SBATCH --ntasks=1
#SBATCH --gpus-per-node=1
#SBATCH --cpus-per-task=16
#SBATCH --mem=64G
#SBATCH --time=04:00:00
# Ten minutes before the end, stop with a checkpoint. Submit again to go on.
#SBATCH --signal=USR1@600
set -euo pipefail

srun --cpus-per-task="$SLURM_CPUS_PER_TASK" "${SPILLWAY:-spillway}" run --resume "$@"
