#!/usr/bin/env bash
# modes.sh PROGRAM: what each setting of the checked back end checks and says.
program=$1
status=0

# expect STATUS PATTERN RACY STRAY [SETTING...]: all the output, as one line, matches.
expect() {
  local output code
  output=$(env "${@:5}" "$program" "$3" "$4" 2>&1)
  code=$?
  [[ $code == "$1" && $(tr '\n' ' ' <<<"$output") =~ $2 ]] && return
  echo "with ${*:3}, expected status $1 and '$2', but got status $code and: $output" >&2
  status=1
}

stray="bounds fault in kernel 'tiles'.*item 31 of group 624 asked for element 20000 of 'x'"
expect 0 '^total 6250 $' 9 9 WEFT_CHECK=all
expect 2 "race fault in kernel 'flux'" 4 9
expect 0 'not fully checked: 11 of 11 launches.*total 6250|total 6250.*not fully checked: 11 of 11' 9 9 WEFT_CHECK=bounds
expect 0 'not fully checked' 0 9 WEFT_CHECK=bounds OMP_NUM_THREADS=1
expect 2 "$stray" 9 4 WEFT_CHECK=bounds OMP_NUM_THREADS=3
expect 2 'race fault' 2 9 WEFT_CHECK_LAUNCHES=3
expect 0 'not fully checked: 4 of 11' 3 9 WEFT_CHECK_LAUNCHES=3 OMP_NUM_THREADS=1
expect 2 "$stray" 9 4 WEFT_CHECK_LAUNCHES=3
expect 2 'race fault' 4 9 WEFT_CHECK_KERNELS=lux
expect 2 'race fault' 4 9 WEFT_CHECK_KERNELS=modes.cpp
expect 0 'not fully checked: 6 of 11' 4 9 WEFT_CHECK_KERNELS=tiles OMP_NUM_THREADS=1
expect 0 '^total 6250 $' 9 9 WEFT_CHECK_CONTINUE=1
expect 1 "^weft: race fault in kernel 'flux'[^']*'x'[^']*weft: $stray" 1 3 WEFT_CHECK_CONTINUE=1
expect 1 "2 distinct faults: +bounds fault .* on 'x', 1 time +race fault .* on 'x', 10000 times.*total|total.*2 distinct" 1 3 WEFT_CHECK_CONTINUE=1
expect 1 "1 distinct fault" 9 3 WEFT_CHECK_CONTINUE=1 WEFT_CHECK=bounds
for setting in WEFT_CHECK=some WEFT_CHECK_LAUNCHES=0 WEFT_CHECK_LAUNCHES=-1 WEFT_CHECK_CONTINUE=yes; do
  expect 2 "${setting%=*} is '${setting#*=}', which makes no sense" 9 9 "$setting"
done
expect 2 'Unset one of them' 9 9 WEFT_CHECK=bounds WEFT_CHECK_KERNELS=flux
exit $status
