#!/usr/bin/env bash
# The example checks its charge and its potential, and finds the same charge on any number of ranks.
# shellcheck source=test/programs/examples/common.sh
source "$(dirname "$0")/common.sh"

for ranks in 1 2 3 6; do
  OMP_NUM_THREADS=1 "$LAUNCHER" -n $ranks "$program" -n 13 >"$ranks.txt" ||
    fail "it failed on $ranks ranks: $(<"$ranks.txt")"
  grep -o 'total charge is [0-9.]*' "$ranks.txt" >"$ranks.charge" || fail "$ranks ranks printed: $(<"$ranks.txt")"
  diff 1.charge "$ranks.charge" || fail "$ranks ranks have another charge than one"
done
