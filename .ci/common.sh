# shellcheck shell=bash
# What ./run and the scripts beside this file share: getting packages, and driving a preset.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
jobs=${WEFT_JOBS:-$(getconf _NPROCESSORS_ONLN)}
[[ -d /usr/local/cuda/bin ]] && PATH=$PATH:/usr/local/cuda/bin
[[ -d /opt/rocm/bin ]] && PATH=$PATH:/opt/rocm/bin

fail() {
  echo "weft: $*" >&2
  exit 1
}

[[ $jobs =~ ^[1-9][0-9]*$ ]] || fail "WEFT_JOBS is '$jobs'; it must be a positive number"

has_command() { command -v "$1" >/dev/null; }
has_header() { echo "#if !__has_include(<$1>)"$'\n#error\n#endif' | "${2:-c++}" -E -x c++ - &>/dev/null; }
has_library() { [[ $(c++ "-print-file-name=lib$1.so" 2>/dev/null) == /* ]]; }
has_nvidia_gpu() { nvidia-smi -L 2>/dev/null | grep -q '^GPU'; }
has_amd_gpu() { [[ -e /dev/kfd ]] && rocm_agent_enumerator 2>/dev/null | grep -q 'gfx[1-9]'; }

# shellcheck disable=SC2034
for_other_languages=(gfortran libdlpack-dev python3-numpy python3-dev pybind11-dev)

# After the preset of `./run test`, the slowest come first.
# shellcheck disable=SC2034
matrix_presets=(openmp release sanitize hip6 cuda openmp-clang checked cuda-sim tsan gcc-latest cuda12 aarch64 hip-sim
  clang-latest fast-math minimal kokkos)

# Gives compilers their memory in huge pages, as cmake/developer.cmake does for the presets.
speed_up_compilers() { export GLIBC_TUNABLES=${GLIBC_TUNABLES:-glibc.malloc.hugetlb=1}; }

# Whether what a Debian package provides is here, however it was installed.
is_present() {
  case $1 in
    g++) has_command c++ ;;
    ninja-build) has_command ninja ;;
    clang-19) has_command clang++-19 ;;
    llvm-19) has_command llvm-symbolizer-19 ;;
    doctest-dev) [[ -f $root/.cache/doctest.h ]] || has_header doctest/doctest.h ;;
    libomp-19-dev) has_header omp.h clang++-19 ;;
    libclang-rt-19-dev) compgen -G "$(clang++-19 -print-resource-dir 2>/dev/null)/lib/*/libclang_rt.tsan*" >/dev/null ;;
    libhwy-dev) has_header hwy/contrib/sort/vqsort.h ;;
    # The reference BLAS has that header too, but is not used.
    libopenblas-dev) has_header cblas.h && { has_library openblas || has_library flexiblas || has_library blis; } ;;
    locales-all) locale -a | grep -i '^de_DE.utf-\?8$' >/dev/null ;;
    libdlpack-dev) has_header dlpack/dlpack.h ;;
    pybind11-dev) has_header pybind11/pybind11.h ;;
    python3-dev) is_installed "$1" || { ! has_command apt-get && has_command python3-config; } ;;
    python3-numpy) is_installed "$1" || python3 -c 'import numpy' 2>/dev/null ;;
    g++-aarch64-linux-gnu) has_command aarch64-linux-gnu-g++ ;;
    qemu-user) has_command qemu-aarch64 ;;
    libboost-dev) has_header boost/version.hpp ;;
    libopenmpi-dev) has_command mpicxx ;;
    openmpi-bin) has_command mpirun ;;
    libamdhip64-dev | rocm-device-libs | librocprim-dev) [[ -d /opt/rocm ]] || is_installed "$1" ;;
    libtrilinos-kokkos-dev) [[ -n ${Kokkos_ROOT:-} ]] || is_installed "$1" ;;
    *) has_command "$1" ;;
  esac
}
is_installed() { dpkg-query -W -f '${Status}' "$1" 2>/dev/null | grep -q 'ok installed'; }

# Installs the packages that are absent, where apt can be used without a password. Leaves in `missing` those that
# still are, and succeeds if there is none.
try_to_get() {
  local package absent=() apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq -y)
  missing=()
  for package; do is_present "$package" || absent+=("$package"); done
  ((${#absent[@]})) || return 0
  ((EUID == 0)) || apt=(sudo -n "${apt[@]}")
  if [[ ${WEFT_INSTALL_PACKAGES:-1} != 0 ]] && has_command apt-get && "${apt[@]}" --version &>/dev/null; then
    echo "weft: installing ${absent[*]}" >&2
    "${apt[@]}" update >&2 || true
    # One name that this distribution lacks must not keep out the rest.
    "${apt[@]}" install --no-install-recommends "${absent[@]}" >&2 ||
      for package in "${absent[@]}"; do "${apt[@]}" install --no-install-recommends "$package" >&2 || true; done
  fi
  for package in "${absent[@]}"; do is_present "$package" || missing+=("$package"); done
  ((${#missing[@]} == 0))
}

need() { try_to_get "$@" || fail "please install ${missing[*]} (on Debian: sudo apt-get install ${missing[*]})"; }
like_to_have() { try_to_get "$@" || echo "weft: going on without ${missing[*]}" >&2; }

need_build_tools() {
  need g++ cmake ninja-build
  like_to_have ccache libopenblas-dev libhwy-dev
}

# Prints the packages that a preset needs besides the build tools.
packages_of() {
  case $1 in
    *-clang | cuda-sim | minimal) echo clang-19 libomp-19-dev ;;
    aarch64) echo g++-aarch64-linux-gnu qemu-user ;;
    sanitize | tsan) echo clang-19 libomp-19-dev libclang-rt-19-dev llvm-19 ;;
    hip) echo hipcc libamdhip64-dev rocm-device-libs ;;
    hip-sim) echo clang-19 libomp-19-dev libamdhip64-dev ;;
    kokkos) echo libtrilinos-kokkos-dev ;;
  esac
}

# shellcheck source=.ci/rocm.sh
source "$root/.ci/rocm.sh"

# Installs the compiler of a preset that has its own, in build/toolchains. Where that cannot be done, it fails and
# leaves the reason in `missing`.
try_to_get_toolchain() {
  local prefix=$root/build/toolchains/$1 packages=()
  case $1 in
    gcc-latest) packages=(gxx dlpack) ;;
    # The modules are built for the system's Python, whose NumPy is old.
    numpy-latest) packages=(numpy "python=$(/usr/bin/python3 -c 'import sys; print("%d.%d" % sys.version_info[:2])')") ;;
    clang-latest) packages=(clangxx libhwy dlpack) ;;
    cuda12) packages=('cuda-nvcc-impl=12.*' 'cuda-cudart-dev=12.*' 'cuda-cccl=12.*') ;;
    hip6)
      try_to_get_rocm
      return
      ;;
    *) return 0 ;;
  esac
  [[ -f $prefix/complete ]] && return
  missing=("micromamba, to install ${packages[*]} from conda-forge")
  [[ ${WEFT_INSTALL_PACKAGES:-1} != 0 ]] && has_command micromamba || return
  echo "weft: installing ${packages[*]} from conda-forge" >&2
  missing=("${packages[*]} from conda-forge")
  rm -rf "$prefix"
  # Two at once would compete for its cache of packages.
  mkdir -p "${prefix%/*}"
  quietly flock "${prefix%/*}" micromamba create -y -p "$prefix" --override-channels -c conda-forge "${packages[@]}" &&
    touch "$prefix/complete"
}

# Runs a command, and shows its output only if it fails.
quietly() {
  local output
  output=$("$@" 2>&1) || {
    echo "$output" >&2
    return 1
  }
}

# configure PRESET [CMAKE ARGUMENTS]: the first time, it also shows what weft found.
configure() {
  local preset=$1 stamp=$root/build/$1/kokkos_root output extra first=1
  shift
  read -ra extra <<<"${WEFT_CMAKE_ARGS:-}"
  if [[ -f $root/build/$preset/build.ninja ]]; then
    first=0
    # CMake would keep the Kokkos that it found first.
    [[ $(cat "$stamp" 2>/dev/null) == "${Kokkos_ROOT:-}" ]] || extra+=(--fresh)
  fi
  output=$(with_tools_of "$preset" cmake -S "$root" --preset "$preset" "$@" "${extra[@]}" 2>&1) || {
    echo "$output" >&2
    return 1
  }
  echo "${Kokkos_ROOT:-}" >"$stamp"
  if ((first)); then sed -n 's/^-- weft: /weft: /p' <<<"$output" >&2; fi
}

# build PRESET [TARGETS]
build() { with_tools_of "$1" cmake --build "$root/build/$1" -j "$jobs" --target "${2:-all}" "${@:3}" >&2; }

# run_tests PRESET [CTEST ARGUMENTS]
run_tests() { (cd "$root" && with_tools_of "$1" ctest -j "$jobs" --preset "$@"); }

# Prints the files of the project that match the patterns, whether or not git knows them yet.
project_files() {
  local pattern names=()
  for pattern; do names+=(-o -name "$pattern"); done
  (cd "$root" && find . \( -path ./build -o -path ./.git -o -path ./.cache \) -prune \
    -o -type f \( "${names[@]:1}" \) -print | cut -c3- | LC_ALL=C sort)
}
