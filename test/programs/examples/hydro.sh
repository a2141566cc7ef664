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
