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

# has_program NAME [FOLDER]
has_program() {
  [[ -x ${2:-$folder}/bin/$1 ]] && return
  result=FAILED detail="$1 was not built"
  return 1
}

stage_doctor() {
  has_program weft-doctor || return
  attempt "$logs/doctor.log" "$folder/bin/weft-doctor" && detail="kernels run"
  cat "$logs/doctor.log"
}

stage_tour() {
  has_program tour || return
  attempt "$logs/tour.log" "$folder/bin/tour" && detail="it ran to its end"
  cat "$logs/tour.log"
}

# run_ctest STAGE JOBS OPTION...: the stage is skipped if all its tests are.
run_ctest() {
  local log=$logs/$1.log passed
  OMP_WAIT_POLICY=passive attempt "$log" ctest --test-dir "$folder" -j "$2" --output-on-failure --no-tests=error \
    --timeout $((limit * 3 / 4 + 1)) "${@:3}"
  [[ $result == passed ]] && detail='' || detail="; $detail"
  passed=$(grep -cE 'Test +#[0-9]+: .* Passed +[0-9.]+ sec$' "$log")
  [[ $result == passed && $passed == 0 ]] && result=skipped
  detail="$passed passed, $(grep -E 'Test +#[0-9]+: .*\*\*\*' "$log" | grep -cvF '***Skipped') failed, $(
    grep -cE 'Test +#[0-9]+: .*\*\*\*Skipped' "$log") skipped$detail"
  grep -vE '^ +Start +[0-9]+: ' "$log" | cut -c 1-300 | head -n 2000
}

has_tests() { ctest --test-dir "$folder" -N "$@" 2>/dev/null | grep -E '^Total Tests: [1-9]' >/dev/null; }

stage_launches() { has_program weft_tests && run_ctest launches "$gpu_jobs" -R '^suite\.'; }
stage_tests() { has_program weft_tests && run_ctest tests "$gpu_jobs" -LE '^(mpi|gpu_arrays)$'; }

# The ranks take turns on the GPUs, so the tests run one at a time.
stage_mpi() {
  result=skipped detail="MPI was not found"
  ! has_tests -L '^mpi$' || run_ctest mpi 1 -L '^mpi$'
}

stage_python() {
  result=skipped detail="neither CuPy nor PyTorch was found"
  [[ -n $python ]] || return
  result=incomplete detail="$python lacks NumPy or its own headers, or those of pybind11 or DLPack were not found"
  has_tests -L '^gpu_arrays$' || return
  run_ctest python 1 -L '^gpu_arrays$' --verbose
  [[ $result != skipped ]] || result=incomplete detail="neither CuPy nor PyTorch sees a GPU"
}

# count_targets LOG sets `met` and `missed`, and fails if the benchmarks compared nothing.
count_targets() {
  read -r met missed < <(sed -nE 's/^Targets met: ([0-9]+), missed: ([0-9]+)\..*/\1 \2/p' "$1")
  ((${met:=0} + ${missed:=0} > 0)) && return
  result=FAILED detail="no comparison was reported"
  return 1
}

# run_rows STAGE OPTION... sets `speed` to the verdict.
run_rows() {
  local log=$logs/$1.log met missed targets="The targets, 0.97 of hand-written speed and 0.95 of the vendor's libraries,"
  has_program weft_gpu_bench || return
  attempt "$log" "$folder/bin/weft_gpu_bench" "${@:2}"
  cat "$log"
  [[ $result == passed ]] && count_targets "$log" || return
  detail="$met of $((met + missed)) comparisons reach their targets"
  if ((missed == 0)); then
    speed="$targets are met in all $met comparisons of the stage $1."
  else
    result=missed
    speed="$targets are missed in $missed of $((met + missed)) comparisons of the stage $1: $(awk '
      /^[a-z]+\/[a-z_]+: / { row = substr($1, 1, length($1) - 1) }
      /^  / && $NF == "missed" { printf "%s%s at %s of %s", gap, row, $(NF - 2), $1; gap = ", " }' "$log")."
  fi
}

stage_bandwidth() { run_rows bandwidth --filter=kernel/{saxpy,triad,assign,dot}; }
stage_bench() { run_rows bench; }

# Prints 1, 2, 4 and so on, and last the number of cores that this process may use.
thread_counts() {
  local cores count
  cores=$(env -u OMP_NUM_THREADS -u OMP_THREAD_LIMIT nproc)
  ((cores < jobs)) || cores=$jobs
  for ((count = 1; count < cores; count *= 2)); do echo $count; done
  echo "$cores"
}

stage_host() {
  local threads log met missed measured=() slow=()
  has_program weft_bench "$host_folder" || return
  for threads in $(thread_counts); do
    log=$logs/host.$threads.log
    OMP_NUM_THREADS=$threads attempt "$log" "$host_folder/bin/weft_bench" --samples 7 --filter everyday/int/ --filter hydro/
    printf 'Threads: %s\n\n%s\n\n' "$threads" "$(<"$log")"
    if [[ $result != passed ]] || ! count_targets "$log"; then
      detail="on $threads threads: $detail"
      return
    fi
    measured+=("$threads")
    ((missed == 0)) || slow+=("$missed of $((met + missed)) on $threads")
  done
  detail="measured on ${measured[*]} threads"
  ((${#slow[@]} == 0)) || result=missed detail+="; targets missed$(printf ', %s' "${slow[@]}")"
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
