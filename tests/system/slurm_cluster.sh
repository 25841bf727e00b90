#!/usr/bin/env bash
# Starts a one-node Slurm in the present network namespace, runs the scripts of $JOBS, and stops it.
set -euo pipefail

ip link set lo up
ip addr add 127.0.0.2/8 dev lo # Slurm resolves no name while there is only 127.0.0.1.
home=$(mktemp -d)
chmod 755 "$home"
host=$(hostname -s)
export SLURM_CONF=$home/slurm.conf

stop() {
  local status=$?
  ((status == 0)) || tail -n 30 "$home"/*.log ./*.log || true
  scancel --user root || true
  cat "$home"/*.pid | xargs -r kill || true
  sleep 1
  rm -rf "$home"
}
trap stop EXIT

await() {
  for _ in $(seq 900); do
    "$@" && return
    sleep 0.2
  done
  echo "timed out: $*" >&2
  return 1
}
is_idle() { [[ $(sinfo -h -o %t) == idle ]]; }
is_pending() { [[ $(squeue -h -j "$1" -o %t) == PD ]]; }
queue_is_empty() { [[ -z $(squeue -h) ]]; }

cat >"$SLURM_CONF" <<CONF
ClusterName=test
SlurmctldHost=$host(127.0.0.1)
SlurmUser=root
AuthType=auth/munge
AuthInfo=socket=$home/munge.sock,cred_expire=5
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
StateSaveLocation=$home/state
SlurmdSpoolDir=$home/spool
SlurmctldPidFile=$home/ctld.pid
SlurmdPidFile=$home/d.pid
SlurmctldLogFile=$home/ctld.log
SlurmdLogFile=$home/d.log
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=sched_interval=1,batch_sched_delay=0
SlurmdParameters=config_overrides
ReturnToService=2
MailProg=/bin/true
NodeName=$host NodeAddr=127.0.0.1 CPUs=16 RealMemory=1000000
PartitionName=all Nodes=ALL Default=YES State=UP
CONF
# Later versions want control groups unless told otherwise, and a container may have none.
(($(slurmd -V | grep -oE '[0-9]+' | head -n 1) < 24)) || echo CgroupPlugin=disabled >"$home/cgroup.conf"
(umask 077 && head -c 1024 /dev/urandom >"$home/munge.key")
munged --socket="$home/munge.sock" --key-file="$home/munge.key" --pid-file="$home/munge.pid" \
  --log-file="$home/munge.log" --seed-file="$home/munge.seed"
slurmctld -c
slurmd
await is_idle

# This cluster has one small node and no GPU.
submit() {
  local name=$1 options=$2
  shift 2
  grep -vE '^#SBATCH --(gpu|nodes|ntasks|cpus|array)' "$JOBS/$name.sbatch" >"$name.sbatch"
  sbatch --parsable "$options" --cpus-per-task=1 --output="$name-%j.log" "$name.sbatch" "$@"
}

job=$(submit requeue --ntasks=2 "long deck.toml" --output requeued)
await test -e requeued/monitor.csv
scancel --signal=USR1 "$job" # As Slurm itself does near the time limit.
await is_pending "$job"
steps=$(sed -n 's/.*"steps": \([0-9]*\),/\1/p' requeued/summary.json)
sed -i "s/^steps = .*/steps = $((steps + 123))/" "long deck.toml"

submit one-gpu --ntasks=1 short.toml --output one-gpu
submit one-node --ntasks=2 short.toml --output one-node
submit nodes --ntasks=3 short.toml --output nodes
submit array --array=0-1 short.toml fluid.viscosity 0.05 0.08
await queue_is_empty
