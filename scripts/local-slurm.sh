#!/usr/bin/env bash
# Runs a command beside a one-node Slurm on loopback, for the cluster tests:
#
#   scripts/local-slurm.sh make test
#
# It needs root and Debian's slurmctld, slurmd and slurm-client. Nothing is
# authenticated, so use it only on a machine of your own.
set -euo pipefail

state=$(mktemp -d)
daemons=()
stop() {
  scancel --me 2>/dev/null || true
  kill "${daemons[@]}" 2>/dev/null || true
  wait
  rm -rf "$state"
}
trap stop EXIT

export SLURM_CONF=$state/slurm.conf
mkdir "$state/controller" "$state/node"
cat >"$SLURM_CONF" <<EOF
ClusterName=local
SlurmctldHost=$(hostname -s)(127.0.0.1)
SlurmctldPort=16817
SlurmdPort=16818
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser=root
AuthType=auth/none
CredType=cred/none
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
MailProg=/bin/true
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0,sched_interval=1,sched_min_interval=0
SlurmdParameters=config_overrides
ReturnToService=2
StateSaveLocation=$state/controller
SlurmdSpoolDir=$state/node
SlurmctldPidFile=$state/slurmctld.pid
SlurmdPidFile=$state/slurmd.pid
NodeName=localhost NodeAddr=127.0.0.1 CPUs=8 RealMemory=8000
PartitionName=local Nodes=localhost Default=YES State=UP
EOF

slurmctld -D >"$state/slurmctld.log" 2>&1 &
daemons+=($!)
slurmd -D -N localhost >"$state/slurmd.log" 2>&1 &
daemons+=($!)

for _ in $(seq 100); do
  kill -0 "${daemons[0]}" 2>/dev/null || break
  if [ "$(sinfo --noheader --format=%t 2>/dev/null)" = idle ]; then
    "$@"
    exit
  fi
  sleep 0.2
done
echo "Slurm did not start:" >&2
tail -n 20 "$state"/*.log >&2
exit 1
