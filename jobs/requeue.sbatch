#!/usr/bin/env bash
# A run longer than the queue allows:  sbatch jobs/requeue.sbatch DECK [OPTION]...
# The job stops with a checkpoint before its time is up, and queues itself again until it is done.
#SBATCH --job-name=spillway
#SBATCH --nodes=1
#SBATCH --ntasks-per-node=1
#SBATCH --gpus-per-node=1
#SBATCH --gpu-bind=none
#SBATCH --cpus-per-task=16
#SBATCH --mem=64G
#SBATCH --time=04:00:00
# Leave time to write the checkpoint: the state's size over the disk's rate, and as much again.
#SBATCH --signal=USR1@600
#SBATCH --requeue
#SBATCH --open-mode=append
set -uo pipefail

srun --mpi=pmix --cpus-per-task="$SLURM_CPUS_PER_TASK" "${SPILLWAY:-spillway}" run --resume "$@"
status=$?
# This comes last, since Slurm ends the script as soon as the job is requeued.
if ((status == 75)); then scontrol requeue "$SLURM_JOB_ID"; fi
exit "$status"
