#!/usr/bin/env bash
# shellcheck source=test/programs/examples/common.sh
source "$(dirname "$0")/common.sh"
export LC_ALL=C OMP_WAIT_POLICY=passive

rows=1001
awk -v rows=$rows 'BEGIN { print "x,y,z"; for (i = 0; i < rows; ++i) print 2 * i "," i / 8 "," (-i) }' >in.csv

# Each result is its own row's first column plus noise in [0, 1), and the noise is fresh each time.
expect 0 "$rows rows of 3 columns" in.csv first.csv --repeats 3
[[ $(head -n 1 first.csv) == result_1,result_2,result_3 ]] || fail "the header is $(head -n 1 first.csv)"
awk -F, -v rows=$rows '
  NR > 1 {
    for (k = 1; k <= 3; ++k) {
      noise = $k - 2 * (NR - 2)
      if (noise < 0 || noise >= 1 || seen[sprintf("%.11f", noise)]++) wrong = 1
      mean += noise / (3 * rows)
    }
  }
  END { exit wrong || NR != rows + 1 || mean < 0.47 || mean > 0.53 }' first.csv || fail "the results are wrong"

for setting in 1:7 2:500 3:1000 8:1001 2:1e9; do
  OMP_NUM_THREADS=${setting%:*} expect 0 "" in.csv again.csv --repeats 3 --batch "${setting#*:}"
  cmp first.csv again.csv || fail "threads:batch of $setting changed the output"
done
expect 0 "on host" in.csv again.csv --repeats 3 --batch 1 --device host
cmp first.csv again.csv || fail "the host gave another output"
expect 0 "" in.csv again.csv --repeats 3 --seed 2
! cmp -s first.csv again.csv || fail "the seed changed nothing"

printf '1,2\n,\n?,3\n4,5\n' >gaps.csv
expect 0 "skipped 1 empty rows" gaps.csv again.csv --missing '?'
expect 0 "4 rows of 2 columns" gaps.csv again.csv --missing '?' --keep-empty-rows

printf 'run;y, in m;x\nfirst;5;7\n' >named.csv
expect 1 "the option columns" named.csv again.csv
expect 0 "1 rows of 2 columns" named.csv again.csv --columns 'x, "y, in m"'
grep -q '^7\.' again.csv || fail "--columns was not obeyed"

# Without a header in, there is none out, and more repeats only add columns.
tail -n +2 in.csv >bare.csv
expect 0 "" bare.csv again.csv
tail -n +2 first.csv | cut -d, -f1 | cmp - again.csv || fail "one repeat is not the first of three"

printf 'a;b\n1,234;5\n' >doubtful.csv
expect 1 "is ambiguous" doubtful.csv again.csv
expect 0 "" doubtful.csv again.csv --decimal . --separator ';'
grep -q '^1234\.' again.csv || fail "--decimal was not obeyed"

# No failure touches the output, or leaves a file behind.
cp first.csv kept.csv
{ cat in.csv && echo "1,oops,3"; } >bad.csv
: >empty.csv
before=$(ls -A)
expect 1 "bad.csv, line $((rows + 2)), column 2: 'oops' is not a number" bad.csv kept.csv
expect 1 "holds no rows" empty.csv kept.csv
expect 1 "cannot open 'absent.csv'" absent.csv kept.csv
expect 1 "cannot write 'absent/out.csv'" in.csv absent/out.csv
expect 1 "99" in.csv kept.csv --device 99
expect 2 "--batch needs an integer from 1" in.csv kept.csv --batch 0
expect 2 "--seed needs an integer" in.csv kept.csv --seed=-1
expect 2 "--repeats needs" in.csv kept.csv --repeats
expect 2 "--device needs" in.csv kept.csv --device gpu
expect 2 "--separator needs" in.csv kept.csv --separator x
expect 2 "OUTPUT.csv is missing" in.csv
expect 2 "unexpected argument 'more'" in.csv kept.csv more
(
  # The disk fills half way through.
  trap '' XFSZ
  ulimit -f 8
  expect 1 "cannot write 'kept.csv'" in.csv kept.csv --repeats 3 --seed 2 --device host
)
cmp first.csv kept.csv || fail "a failed run changed the output"
[[ $(ls -A) == "$before" ]] || fail "a failed run left a file: $(ls -A)"
