#!/usr/bin/env bash
# One run for each value of a key, into the folders DECK-0, DECK-1 and so on:
#   sbatch --array=0-2 jobs/array.sbatch DECK fluid.viscosity 1e-3 2e-3 4e-3
#SBATCH --job-name=spillway
#SBATCH --array=0
#SBATCH --ntasks=1
#SBATCH --gpus-per-node=1
#SBATCH --cpus-per-task=16
#SBATCH --mem=64G
#SBATCH --time=04:00:00
#SBATCH --signal=USR1@600
set -euo pipefail

deck=$1 key=$2
values=("${@:3}")
value=${values[SLURM_ARRAY_TASK_ID]:?there are more array tasks than values}
srun --cpus-per-task="$SLURM_CPUS_PER_TASK" "${SPILLWAY:-spillway}" run --resume "$deck" \
  --set "$key=$value" --output "$(basename "$deck" .toml)-$SLURM_ARRAY_TASK_ID"
