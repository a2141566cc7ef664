#!/usr/bin/env bash
# shellcheck source=test/programs/examples/common.sh
source "$(dirname "$0")/common.sh"
export LC_ALL=C OMP_WAIT_POLICY=passive

# Each trajectory has a row for 0, 40, 80 and 100, and starts at (1, 0, 0).
expect 0 "trajectories per second" -n 70 --save-at 40 --output first.csv
awk -F, '
  NR == 1 { if ($0 != "trajectory,t,x,y,z,sigma,rho,beta") wrong = 1; next }
  { k = (NR - 2) % 4 }
  $1 != int((NR - 2) / 4) || $2 != (k == 3 ? 100 : 40 * k) || $6 >= 10 || $7 >= 28 || /nan|inf/ { wrong = 1 }
  k == 0 && ($3 != 1 || $4 != 0 || $5 != 0) { wrong = 1 }
  END { exit wrong || NR != 281 }' first.csv || fail "the states are wrong"

OMP_NUM_THREADS=3 WEFT_PROGRESS=1 expect 0 "100%" -n 70 --save-at 40 --output again.csv
cmp first.csv again.csv || fail "the threads or the bar changed the output"
expect 0 "" -n 9 --output few.csv
diff <(tail -n +2 few.csv) <(awk -F, 'NR > 1 && $1 < 9 && $2 == 100' first.csv) ||
  fail "the size or the saved times changed the last states"

expect 1 "cannot write 'missing/out.csv'" -n 1 --output missing/out.csv
expect 2 "--save-at needs" --save-at 0
expect 2 "--sweep keeps no states" --sweep plot.svg --output out.csv

expect 0 "one thread" -n 3 --sweep plot.svg
if [[ $(tail -n 1 plot.svg) != "</svg>" ]] || ! grep -q "<polyline" plot.svg; then fail "the plot is incomplete"; fi
