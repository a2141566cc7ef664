#!/usr/bin/env bash
# The answers have the same bits on any number of ranks.
# shellcheck source=test/programs/examples/common.sh
source "$(dirname "$0")/common.sh"

for ranks in 1 2 3 4 6; do
  OMP_NUM_THREADS=1 "$LAUNCHER" -n $ranks "$program" --size 20 --output "$ranks.png" >"$ranks.txt" ||
    fail "it failed on $ranks ranks: $(<"$ranks.txt")"
  grep -E '^(bits|shock)' "$ranks.txt" >"$ranks.bits"
  (($(wc -l <"$ranks.bits") == 3)) || fail "$ranks ranks printed: $(<"$ranks.txt")"
  diff 1.bits "$ranks.bits" || fail "$ranks ranks have other bits than one"
done

export OMP_NUM_THREADS=1
"$LAUNCHER" -n 4 "$program" --size 20 --steps 7 --save state.npy >stopped.txt || fail "it failed to save: $(<stopped.txt)"
grep -q '^blast: 7 steps' stopped.txt || fail "it did not stop: $(<stopped.txt)"
"$LAUNCHER" -n 3 "$program" --size 20 --resume state.npy >resumed.txt || fail "it failed to resume: $(<resumed.txt)"
grep -E '^(bits|shock)' resumed.txt | diff 1.bits - || fail "a resumed run has other bits than an unbroken one"
steps_in() { sed -nE 's/^blast: ([0-9]+) steps.*/\1/p' "$1"; }
(($(steps_in resumed.txt) == $(steps_in 1.txt) - 7)) || fail "it did not go on from the checkpoint: $(<resumed.txt)"
