# shellcheck shell=bash disable=SC2034,SC2154
# The builds of `run`, beside this file. They are stages too, and come before the first stage that needs them.

launch_tests='launch/(launches|reduce|groups)'

# configure_and_build PRESET FOLDER LOG OPTION... builds `targets`. It sets `configured` if there may be something to
# run, as there is after a build that failed in part.
configure_and_build() {
  local log=$3 generator=Ninja keep_going=(-k 0) options=("${@:4}") extra
  configured=0
  has_command ninja || generator="Unix Makefiles" keep_going=(-k)
  # The folder may come from another machine, with other tools or at another path.
  if [[ -f $2/CMakeCache.txt ]] && (($(grep -cxF -e "CMAKE_GENERATOR:INTERNAL=$generator" \
    -e "CMAKE_HOME_DIRECTORY:INTERNAL=$root" "$2/CMakeCache.txt") != 2)); then options+=(--fresh); fi
  read -ra extra <<<"${WEFT_CMAKE_ARGS:-}"
  # A newer compiler's warning should not cost the run.
  if ! attempt "$log" cmake -S "$root" --preset "$1" -B "$2" -G "$generator" -DWEFT_WARNINGS_AS_ERRORS=OFF \
    "${options[@]}" "${extra[@]}"; then
    detail="configuring: $detail"
    tail -n 60 "$log"
    return 1
  fi
  configured=1
  attempt "$log" cmake --build "$2" -j "$jobs" --target "${targets[@]}" -- "${keep_going[@]}" && detail="${targets[*]}" && return
  grep -m 20 -A 3 -E '(^|: )(fatal )?error|undefined reference' "$log" | cut -c 1-300
  tail -n 5 "$log" | cut -c 1-300
  return 1
}

# build_for_gpu LOG OPTION...
build_for_gpu() {
  local architectures options
  # Batches save work but leave cores idle.
  options=(-DWEFT_TEST_BATCH=$((jobs < 8 ? 8 : 1)) -DWEFT_LIBRARY_BATCH=$((jobs < 8 ? 16 : 1)) -DWEFT_BENCH_FILES=none
    -DWEFT_BUILD_BENCH="$(is_chosen 'bandwidth|bench' && echo ON || echo OFF)"
    -DWEFT_BUILD_GPU_MPI_TESTS="$(is_chosen mpi && echo ON || echo OFF)" ${python:+"-DPython_EXECUTABLE=$python"})
  architectures=$(cut -d' ' -f1 <<<"$gpus" | sort -u | paste -sd';')
  if [[ $backend == cuda ]]; then
    options+=("-DCMAKE_CUDA_ARCHITECTURES=${architectures:=90}" -DCMAKE_CUDA_FLAGS=-lineinfo -DWEFT_PROGRAM_FLAGS=-O1)
  else
    # The preset's -O1 would reach the kernels too.
    options+=("-DCMAKE_HIP_ARCHITECTURES=${architectures:=gfx90a}" -DWEFT_PROGRAM_FLAGS=)
  fi
  configure_and_build "$backend" "$folder" "$1" "${options[@]}" "${@:2}" && detail+=", for architecture $architectures"
}

# As little as the first stages need, so that their results come early.
stage_build() {
  local targets=()
  is_chosen doctor && targets+=(weft-doctor)
  is_chosen tour && targets+=(tour)
  is_chosen launches && targets+=(weft_tests)
  is_chosen bandwidth && targets+=(weft_gpu_bench)
  build_for_gpu "$logs/build.log" "-DWEFT_TEST_FILES=$launch_tests"
}

stage_build_rest() {
  local targets=()
  is_chosen bench && targets+=(weft_gpu_bench)
  is_chosen 'memcheck|racecheck' && targets+=(weft_tests)
  is_chosen 'tests|mpi|python' && targets=(all)
  # The launch tests alone must not stand in for the suite, if that fails to build.
  rm -f "$folder/bin/weft_tests"
  build_for_gpu "$logs/build_rest.log"
}

stage_build_host() {
  local targets=(weft_bench)
  configure_and_build bench "$host_folder" "$logs/build_host.log" -DWEFT_BENCH_FILES=everyday
}
