#!/usr/bin/env bash
# shellcheck source=test/programs/examples/common.sh
source "$(dirname "$0")/common.sh"
export LC_ALL=C OMP_WAIT_POLICY=passive

# With the textbook's rates, C is 0.28416 at t = 40.
printf 'name,k3,k1,k2\ntextbook,1e4,0.04,3e7\n"no <A>",1e4,0,3e7\n' >rates.csv
expect 0 "run 1: yield reached at t = 40" --rates rates.csv --yield 0.284164 --plot plot.svg
expect 0 "run 2: yield not reached" --rates rates.csv
if [[ $(tail -n 1 plot.svg) != "</svg>" || $(grep -c "<polyline" plot.svg) != 2 ]] || grep -qE "nan|inf" plot.svg; then
  fail "the plot is wrong"
fi

printf 'k1,k2,k3\n0.04,,1e4\n' >gap.csv
expect 1 "1 of the runs failed" --rates gap.csv
printf 'k1,k2\n1,2\n' >short.csv
expect 1 "k3" --rates short.csv
expect 1 "cannot write 'missing/plot.svg'" --plot missing/plot.svg
