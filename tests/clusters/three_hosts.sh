#!/usr/bin/env bash
# Runs mpirun across three network namespaces, with two slots each.
#
#   three_hosts.sh FOLDER MPIRUN_ARGUMENT...
#
# Only the first host sees FOLDER's contents. The script exits with 77 (skip) if it cannot create
# namespaces.
set -euo pipefail
export PATH=$PATH:/usr/sbin
private=(unshare --net --mount --uts --pid --fork --mount-proc --kill-child)

case $1 in
  host[23])
    # mpirun calls this script in place of ssh.
    exec ip netns exec "$1" unshare --uts --mount \
      sh -c "hostname $1 && mount -t tmpfs none \"\$HIDDEN_FOLDER\" && ${*:2}"
    ;;
  --inside) shift ;;
  *)
    if ! command -v ip >/dev/null || ! "${private[@]}" true; then
      echo "network namespaces need root and iproute2" >&2
      exit 77
    fi
    # The script runs again, with --inside, in new namespaces that vanish when it ends.
    exec "${private[@]}" "$0" --inside "$@"
    ;;
esac

export HIDDEN_FOLDER=$1
hostname host1
mkdir -p /run/netns
mount -t tmpfs none /run/netns
# Open MPI names its files by host and process id, which are the same in every run of this script.
mount -t tmpfs none /dev/shm
export OMPI_MCA_orte_tmpdir_base=/dev/shm
ip link set lo up
ip link add switch type bridge
ip address add 10.77.0.1/24 dev switch
ip link set switch up
for number in 2 3; do
  ip netns add "host$number"
  ip link add "to$number" type veth peer name eth0 netns "host$number"
  ip link set "to$number" master switch up
  ip -n "host$number" address add "10.77.0.$number/24" dev eth0
  ip -n "host$number" link set eth0 up
  ip -n "host$number" link set lo up
done
if [[ $(mpirun --version) == HYDRA* ]]; then
  exec mpirun -hosts host1:2,host2:2,host3:2 -localhost 10.77.0.1 -launcher rsh \
    -launcher-exec "$(realpath "$0")" "${@:2}"
fi
mpirun --host host1:2,host2:2,host3:2 --bind-to none --mca plm_rsh_agent "$(realpath "$0")" \
  --mca plm_rsh_no_tree_spawn 1 --mca btl self,vader,tcp --mca btl_tcp_if_include 10.77.0.0/24 \
  --mca oob_tcp_if_include 10.77.0.0/24 "${@:2}"
