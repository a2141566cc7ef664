#!/usr/bin/env bash
# A job ends, and says why, when a rank leaves while others wait for it.
# shellcheck source=test/programs/examples/common.sh
source "$(dirname "$0")/../../programs/examples/common.sh"

# job HOW: leaves its status and its output in `status` and `said`.
job() {
  status=0
  said=$(timeout 60 "$LAUNCHER" -n 3 "$program" "$1" 2>&1) || status=$?
  ((status != 124)) || fail "$1 hangs: $said"
}

for how in before-any-grid before-an-exchange own-communicator; do
  job $how
  [[ $status != 0 && $said == *"rank 2 is leaving MPI while"*"on purpose"* ]] || fail "$how gave $status: $said"
done
job no-error
[[ $status != 0 && $said == *"waits for it in an exchange of the halos of 'u'"* ]] || fail "no-error gave $status: $said"
job after-the-last-call
[[ $status == 0 && $(grep -c '^done' <<<"$said") == 2 ]] || fail "an error that holds nobody up gave $status: $said"

job checkpoint
cp u.npy before.npy
job killed
((status != 0)) || fail "the job was not killed: $said"
cmp u.npy before.npy || fail "a job that was killed has damaged the last checkpoint"
