# shellcheck shell=bash disable=SC2034,SC2154
# What `run`, beside this file, needs beyond the vendor's toolkit: putting it in .cache/, and saying what is missing.

cache=$root/.cache

has_recent_cmake() { cmake --version 2>/dev/null | grep -E 'version (3\.(2[5-9]|[3-9][0-9])|[4-9])\.' >/dev/null; }

# The machine's own tools come first, if they will do.
use_cache() {
  export CMAKE_PREFIX_PATH=${CMAKE_PREFIX_PATH:+$CMAKE_PREFIX_PATH:}$cache
  [[ -d $cache/bin ]] || return 0
  if has_recent_cmake; then PATH=$PATH:$cache/bin; else PATH=$cache/bin:$PATH; fi
}

may_download() { [[ ${WEFT_INSTALL_PACKAGES:-1} != 0 ]] && has_command "$1"; }
from_conda_forge() { may_download micromamba && quietly micromamba create -y --override-channels -c conda-forge -p "$@"; }

# cache_headers FOLDER DEBIAN-PACKAGE CONDA-PACKAGE: copies a library's headers and CMake package from this machine,
# or else from one of the packages. It installs nothing, and needs no root.
cache_headers() {
  local staging=$cache/staging source part
  [[ -d $cache/include/$1 ]] && return
  rm -rf "$staging" && mkdir -p "$staging" "$cache/include" || return
  for source in /usr/local /usr "$staging/usr" "$staging/conda" ''; do
    case $source in
      "$staging/usr") may_download apt-get && (cd "$staging" && quietly apt-get download "$2" && dpkg-deb -x ./*.deb .) ;;
      "$staging/conda") from_conda_forge "$source" --no-deps "$3" ;;
    esac
    [[ -n $source && -d $source/include/$1 ]] || continue
    for part in lib/cmake share/cmake include; do
      [[ ! -d $source/$part/$1 ]] || { mkdir -p "$cache/$part" && cp -RL "$source/$part/$1" "$cache/$part/"; } || return
    done
    break
  done
  rm -rf "$staging"
  [[ -d $cache/include/$1 ]]
}

# conda-forge's builds run from any folder, on any distribution.
cache_tools() {
  local tool
  [[ -x $cache/bin/ninja ]] && return
  rm -rf "$cache/tools"
  from_conda_forge "$cache/tools" 'cmake>=3.25,<4' ninja && mkdir -p "$cache/bin" || return
  rm -rf "$cache"/tools/{doc,include,man,share/{doc,man,terminfo},lib/terminfo,bin/{ccmake,cpack}}
  for tool in cmake ctest ninja; do ln -sf "../tools/bin/$tool" "$cache/bin/" || return; done
}

prepare() {
  mkdir -p "$cache" || fail "cannot make $cache"
  [[ -f $cache/doctest.h ]] || { cache_headers doctest doctest-dev doctest && cp "$cache/include/doctest/doctest.h" "$cache/"; } ||
    fail "doctest is not installed, and neither apt-get nor micromamba could fetch it; copy doctest.h to $cache"
  echo "doctest: ready"
  if cache_headers dlpack libdlpack-dev dlpack && cache_headers pybind11 pybind11-dev pybind11-global; then
    echo "DLPack and pybind11: ready"
  else
    echo "DLPack and pybind11: not to be had here; unless the node has them, their tests are skipped"
  fi
  if cache_tools; then
    echo "CMake and ninja: ready"
  else
    echo "CMake and ninja: they come by micromamba, which did not fetch them; the node needs CMake 3.25, and ninja or make"
  fi
  echo "Copy the checkout with $cache to the node, and run ./run gpu there."
}

# Prints the first Python that has CuPy or PyTorch, without the seconds that importing them takes.
python_with_gpu_arrays() {
  local python
  for python in python3 python /usr/bin/python3; do
    "$python" -c 'import sys, importlib.util as u
sys.exit(not (u.find_spec("cupy") or u.find_spec("torch")) or print(sys.executable))' 2>/dev/null && return
  done
}

# Sets `missing` to what the chosen stages cannot start without, and `lacks` to what some of them would only skip.
look_for_needs() {
  local fetched="which './run gpu prepare' fetches on a machine with a network"
  missing=() lacks=() python=
  has_recent_cmake || missing+=("CMake 3.25 or later, $fetched")
  has_command ninja || has_command make || missing+=("ninja or make; ninja is among the tools $fetched")
  has_command "${CXX:-c++}" || missing+=("a C++ compiler, as ${CXX:-c++} on PATH")
  uses_gpu || return 0
  has_command "$compiler" || missing+=("$compiler on PATH")
  if is_chosen 'launches|tests|mpi|python|memcheck|racecheck' && ! is_present doctest-dev; then
    missing+=("doctest, $fetched; the stages doctor, tour, bandwidth, bench and host run without it")
  fi
  if is_chosen mpi && ! has_command mpiexec; then lacks+=("mpiexec, for the stage mpi"); fi
  if is_chosen python; then
    python=$(python_with_gpu_arrays)
    [[ -n $python ]] || lacks+=("CuPy or PyTorch, for the stage python")
  fi
  if is_chosen 'tests|python' && [[ ! -d $cache/include/dlpack ]] && ! is_present libdlpack-dev; then
    lacks+=("DLPack's header, $fetched")
  fi
  if is_chosen 'memcheck|racecheck' && [[ $backend == cuda ]] && ! has_command compute-sanitizer; then
    lacks+=("compute-sanitizer, for the stages memcheck and racecheck")
  fi
}
