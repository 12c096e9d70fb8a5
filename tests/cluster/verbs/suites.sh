#!/usr/bin/env bash
# Runs inside guest.py: the suites that cross hosts, with one rank on each host and with two.
# usage: suites.sh BUILD [FOLDER OF ANOTHER UCX]
set -euo pipefail
build=$1
[[ -z ${2:-} ]] || export LD_LIBRARY_PATH=$2
# A rank that spins starves the adapter, which is a thread of the kernel.
export TRANSOM_SPIN_MICROSECONDS=0 TRANSOM_NETWORK_TIMEOUT=0
"$build/bin/transom-info" | grep UCX

run() {
  echo "== $*"
  "$build/bin/mpiexec" --virtual-hosts 2 -n "$1" "$build/tests/$2" "${@:3}"
}

run 2 cluster_packets
TRANSOM_RDMA_FLUSH=adapter run 2 cluster_packets
for ranks in 2 4; do
  run $ranks c_rdma
  run $ranks c_rdma hinted_atomics_need_no_target a_long_accumulate_ends_adapter_atomics
  run $ranks c_one_sided hinted_atomics_agree random_programs.c
  run $ranks c_rma
done
