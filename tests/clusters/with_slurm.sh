#!/usr/bin/env bash
# Starts a SLURM cluster of four 16-core nodes in private namespaces, runs a command, and stops it.
#
#   with_slurm.sh COMMAND...
#
# The script exits with 77 (skip) if it cannot create namespaces, or if packages are missing.
set -euo pipefail
export PATH=$PATH:/usr/sbin
# When the first process of a PID namespace ends, so do all the daemons and jobs.
private=(unshare --net --mount --pid --fork --mount-proc --kill-child)

if [[ $1 != --inside ]]; then
  if ! type ip munged slurmctld slurmd sbatch >/dev/null || ! "${private[@]}" true; then
    echo "SKIPPED: namespaces need root, and SLURM needs iproute2, munge, slurmctld, slurmd and" \
      "slurm-client" >&2
    exit 77
  fi
  state=$(mktemp -d)
  trap 'rm -rf "$state"' EXIT
  "${private[@]}" "$0" --inside "$state" "$@"
  exit
fi
state=$2
shift 2

# Open MPI's TCP transport needs an interface besides loopback.
ip link set lo up
ip link add near type veth peer name far
ip address add 10.77.0.1/24 dev near
ip link set near up
ip link set far up

chmod 755 "$state"
mungekey --create --keyfile "$state/munge.key"
munged --force --key-file "$state/munge.key" --socket "$state/munge" --pid-file "$state/munge.pid" \
  --log-file "$state/munge.log" --seed-file "$state/munge.seed"

host=$(hostname -s)
export SLURM_CONF=$state/slurm.conf
cat >"$SLURM_CONF" <<CONF
ClusterName=test
SlurmctldHost=$host(127.0.0.1)
SlurmUser=root
# A requeued job waits for its credential to expire.
AuthInfo=socket=$state/munge,cred_expire=5
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
SelectType=select/cons_tres
SelectTypeParameters=CR_Core
SlurmdParameters=config_overrides
SchedulerParameters=batch_sched_delay=0,sched_interval=1
ReturnToService=2
StateSaveLocation=$state/controller
SlurmctldPidFile=$state/controller.pid
SlurmctldLogFile=$state/controller.log
SlurmdSpoolDir=$state/%n/spool
SlurmdPidFile=$state/%n/pid
SlurmdLogFile=$state/%n/log
TmpFS=$state/%n/tmp
NodeName=n[1-4] NodeHostname=$host NodeAddr=127.0.0.1 Port=[17001-17004] CPUs=16
PreemptType=preempt/partition_prio
PreemptMode=REQUEUE
PartitionName=all Nodes=ALL Default=YES State=UP PriorityTier=1 GraceTime=20
PartitionName=urgent Nodes=ALL State=UP PriorityTier=2 PreemptMode=OFF
CONF
mkdir -p "$state"/controller "$state"/n{1..4}/{spool,tmp}
slurmctld
for node in n{1..4}; do slurmd -N "$node"; done
for ((tries = 300; tries > 0; tries--)); do
  [[ $(sinfo --noheader --states idle --format %D 2>/dev/null) == 4 ]] && break
  sleep 0.1
done
if ((tries == 0)); then
  tail "$state/controller.log" "$state"/n*/log >&2
  exit 1
fi

# The nodes share a host name, so their ranks' shared-memory files would collide.
export OMPI_MCA_btl=self,tcp
"$@"
