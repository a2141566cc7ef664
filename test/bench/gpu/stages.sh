# shellcheck shell=bash disable=SC2034,SC2154
# The stages of `run`, beside this file. Each has until `deadline`, sets `result` and `detail`, and prints what the
# report should show.

# racecheck sees shared memory only, so it gets the files of the suite whose kernels use it.
racecheck_files=(sort scan groups rows select reductions reduce indexed matmul expressions)
# A failed assertion reads a slot of shared memory in which other threads may still be storing the same value.
racecheck_leaves_out='*bad index*,*fault*,*WEFT_ASSERT*'
# Each process has a context on the GPU, and they take turns on it.
gpu_jobs=$((jobs < 8 ? jobs : 8))

# start LOG COMMAND...: in the background, where `wait` can be interrupted, and until the deadline.
start() {
  local left=$((deadline - SECONDS))
  ((left > 0)) || left=0.01
  [[ $limit == 0 ]] && left=0
  timeout -k 2 "$left" "${@:2}" >>"$1" 2>&1 </dev/null &
}

# Whether an exit status is that of a command that was stopped at the deadline.
ran_out() { (($1 == 124 || ($1 == 137 && limit > 0 && SECONDS >= deadline))); }

# attempt LOG COMMAND...: runs it, and sets `result` and `detail` by how it ends.
attempt() {
  start "$@"
  wait $! 2>/dev/null
  local status=$?
  result=FAILED detail="${2##*/} exited with $status"
  ran_out $status && detail="stopped at the time limit"
  ((status == 0)) && result=passed
}

has_program() {
  [[ -x $folder/bin/$1 ]] && return
  result=FAILED detail="$1 was not built"
  [[ $1 == weft_tests ]] && detail+="; it needs doctest, installed or as .cache/doctest.h"
  return 1
}

is_chosen() { [[ " ${stages[*]} " =~ \ ($1)\  ]]; }

# Sets `configured` if there is anything to run, as there may be after a build that failed in part.
stage_build() {
  local log=$logs/build.log generator=Ninja keep_going=(-k 0) options targets=() extra architectures tool
  configured=0
  has_command ninja || generator="Unix Makefiles" keep_going=(-k)
  for tool in cmake "$compiler" "$(has_command ninja && echo ninja || echo make)"; do
    has_command "$tool" && continue
    result=FAILED detail="${tool/#make/ninja or make} is not on PATH"
    return
  done

  # Batches save work but leave cores idle. A newer compiler's warning should not cost the run.
  options=(-DWEFT_TEST_BATCH=$((jobs < 8 ? 8 : 1)) -DWEFT_LIBRARY_BATCH=$((jobs < 8 ? 16 : 1))
    -DWEFT_WARNINGS_AS_ERRORS=OFF -DWEFT_BENCH_FILES=none
    -DWEFT_BUILD_BENCH="$(is_chosen bench && echo ON || echo OFF)")
  architectures=$(cut -d' ' -f1 <<<"$gpus" | sort -u | paste -sd';')
  if [[ $backend == cuda ]]; then
    options+=("-DCMAKE_CUDA_ARCHITECTURES=${architectures:=90}" -DCMAKE_CUDA_FLAGS=-lineinfo -DWEFT_PROGRAM_FLAGS=-O1)
  else
    # The preset's -O1 would reach the kernels too.
    options+=("-DCMAKE_HIP_ARCHITECTURES=${architectures:=gfx90a}" -DWEFT_PROGRAM_FLAGS=)
  fi
  # The folder may come from another machine, with other tools or at another path.
  if [[ -f $folder/CMakeCache.txt ]] && (($(grep -cxF -e "CMAKE_GENERATOR:INTERNAL=$generator" \
    -e "CMAKE_HOME_DIRECTORY:INTERNAL=$root" "$folder/CMakeCache.txt") != 2)); then options+=(--fresh); fi
  read -ra extra <<<"${WEFT_CMAKE_ARGS:-}"

  is_chosen doctor && targets+=(weft-doctor)
  is_chosen bench && targets+=(weft_gpu_bench)
  is_chosen 'memcheck|racecheck' && targets+=(weft_tests)
  is_chosen tests && targets=(all)

  if ! attempt "$log" cmake -S "$root" --preset "$backend" -B "$folder" -G "$generator" "${options[@]}" "${extra[@]}"; then
    detail="configuring: $detail"
    tail -n 60 "$log"
    return
  fi
  configured=1
  # A program of an earlier build must not stand in for one that fails to build now.
  rm -f "$folder"/bin/{weft-doctor,weft_gpu_bench,weft_tests}
  if attempt "$log" cmake --build "$folder" -j "$jobs" --target "${targets[@]}" -- "${keep_going[@]}"; then
    detail="${targets[*]}, for architecture $architectures"
  else
    grep -m 20 -A 3 -E '(^|: )(fatal )?error|undefined reference' "$log" | cut -c 1-300
    tail -n 5 "$log" | cut -c 1-300
  fi
}

stage_doctor() {
  has_program weft-doctor || return
  attempt "$logs/doctor.log" "$folder/bin/weft-doctor" && detail="kernels run"
  cat "$logs/doctor.log"
}

stage_tests() {
  local log=$logs/tests.log passed
  has_program weft_tests || return
  OMP_WAIT_POLICY=passive attempt "$log" ctest --test-dir "$folder" -j "$gpu_jobs" --output-on-failure \
    --no-tests=error --timeout $((limit * 3 / 4 + 1))
  [[ $result == passed ]] && detail='' || detail="; $detail"
  passed=$(grep -cE 'Test +#[0-9]+: .* Passed +[0-9.]+ sec$' "$log")
  detail="$passed passed, $(grep -E 'Test +#[0-9]+: .*\*\*\*' "$log" | grep -cvF '***Skipped') failed, $(
    grep -cE 'Test +#[0-9]+: .*\*\*\*Skipped' "$log") skipped$detail"
  grep -vE '^ +Start +[0-9]+: ' "$log" | cut -c 1-300 | head -n 2000
}

# Sets `speed` to the verdict.
stage_bench() {
  local log=$logs/bench.log counts met missed
  has_program weft_gpu_bench || return
  attempt "$log" "$folder/bin/weft_gpu_bench"
  cat "$log"
  [[ $result == passed ]] || return
  counts=$(sed -nE 's/^Targets met: ([0-9]+), missed: ([0-9]+)\..*/\1 \2/p' "$log")
  read -r met missed <<<"${counts:-0 0}"
  detail="$met of $((met + missed)) comparisons reach their targets"
  if ((met + missed == 0)); then
    result=FAILED detail="no comparison was reported"
  elif ((missed == 0)); then
    speed="The targets, 0.97 of hand-written speed and 0.95 of the vendor's libraries, are met in all $met comparisons."
  else
    result=missed
    speed="The targets, 0.97 of hand-written speed and 0.95 of the vendor's libraries, are missed in $missed of $((met + missed)) comparisons: $(awk '
      /^[a-z]+\/[a-z_]+: / { row = substr($1, 1, length($1) - 1) }
      /^  / && $NF == "missed" { printf "%s%s at %s of %s", gap, row, $(NF - 2), $1; gap = ", " }' "$log")."
  fi
}

# sanitize TOOL TESTS-TO-LEAVE-OUT FILE...: a process for each file of the suite, a few at a time.
sanitize() {
  local tool=$1 file log status clean=() unfinished=() failed=() refused=0
  local -A processes=()
  if [[ $backend != cuda ]]; then
    result=skipped detail="AMD's tools have no counterpart of compute-sanitizer"
    return
  elif ! has_command compute-sanitizer; then
    result=incomplete detail="compute-sanitizer is not on PATH"
    return
  fi
  has_program weft_tests || return

  for file in "${@:3}"; do
    while (($(jobs -pr | wc -l) >= gpu_jobs)); do sleep 0.1; done
    # weft checks every call itself, and some tests make one fail on purpose, such as an allocation of 1 PiB.
    OMP_WAIT_POLICY=passive start "$logs/$tool.$file.log" compute-sanitizer --tool "$tool" --error-exitcode 86 \
      --report-api-errors no --print-limit 10 "$folder/bin/weft_tests" "--source-file=*/$file.cpp" \
      ${2:+"--test-case-exclude=$2"}
    processes[$file]=$!
  done
  for file in "${@:3}"; do
    log=$logs/$tool.$file.log
    wait "${processes[$file]}" 2>/dev/null
    status=$?
    if grep -q '^=========.*Device not supported' "$log"; then
      refused=1
    elif ((status == 0)) && grep -qE '^========= (ERROR SUMMARY: 0 errors|RACECHECK SUMMARY: 0 hazards)' "$log"; then
      clean+=("$file")
    elif ran_out $status && ! grep -qE '^========= +(Invalid |Program hit |.*Race reported|.*[Hh]azard detected|at )|: (FATAL )?ERROR: ' "$log"; then
      unfinished+=("$file")
    else
      failed+=("$file")
      echo "$file.cpp (exit status $status):"
      head -n 80 "$log" | cut -c 1-300
    fi
  done

  result=passed detail="${#clean[@]} of $(($# - 2)) files are clean"
  ((refused)) && result=incomplete detail+="; compute-sanitizer does not support this device or sandbox"
  ((${#unfinished[@]})) && result=incomplete detail+="; out of time: ${unfinished[*]}"
  ((${#failed[@]})) && result=FAILED detail+="; findings or failures: ${failed[*]}"
}

stage_memcheck() {
  local source files=()
  # A file that needs MPI is a program of its own.
  for source in "$root"/test/suite/*/*.cpp; do
    grep -qE '^#include <(weft/distributed\.hpp|mpi\.h)>' "$source" && continue
    grep -q '^TEST_CASE' "$source" && files+=("$(basename "$source" .cpp)")
  done
  sanitize memcheck '' "${files[@]}"
}

stage_racecheck() { sanitize racecheck "$racecheck_leaves_out" "${racecheck_files[@]}"; }
