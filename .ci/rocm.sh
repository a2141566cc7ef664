# shellcheck shell=bash disable=SC2034,SC2154
# The tools of the preset hip6: the machine's own if they are ROCm 6 or later, and else those of Debian's next release,
# in a folder. They need that release's C library, as do the programs that they build, so both run inside the folder.

rocm_release=forky
rocm_packages=(hipcc libamdhip64-dev librocprim-dev cmake ninja-build ccache doctest-dev)
rocm_system=$root/build/toolchains/hip6

has_current_rocm() { hipcc --version 2>/dev/null | grep -E '^HIP version: ([6-9]|[1-9][0-9])\.' >/dev/null; }

# Runs a command in the folder, where it sees the project and ccache's files at their usual paths. The mounts end with it.
in_rocm_system() {
  local cache
  cache=$(ccache --get-config cache_dir 2>/dev/null) || cache=$root/build/ccache
  mkdir -p "$cache"
  # shellcheck disable=SC2016
  CCACHE_DIR=$cache unshare --mount bash -ec '
    system=$1
    for folder in /dev /proc; do mount --rbind $folder "$system$folder"; done
    for folder in "$2" "$CCACHE_DIR"; do mkdir -p "$system$folder" && mount --bind "$folder" "$system$folder"; done
    exec chroot "$system" env -C "$2" -u TMPDIR LC_ALL=C.UTF-8 PATH=/usr/sbin:/usr/bin "${@:3}"' \
    in_rocm_system "$rocm_system" "$root" "$@"
}

# with_tools_of PRESET COMMAND...
with_tools_of() {
  if [[ $1 == hip6 ]] && ! has_current_rocm; then in_rocm_system "${@:2}"; else "${@:2}"; fi
}

install_rocm_system() {
  rm -rf "$rocm_system"
  mkdir -p "$rocm_system"
  # An older debootstrap has no script for the release, and that of `sid` serves them all.
  unshare --mount debootstrap --variant=minbase $rocm_release "$rocm_system" "$1" sid || return
  {
    apt-config dump | grep -E '^Acquire::(Check-|Retries|https?::)'
    echo 'DPkg::Options:: "--force-unsafe-io";'
  } >"$rocm_system/etc/apt/apt.conf.d/90weft"
  in_rocm_system apt-get -qq update &&
    in_rocm_system env DEBIAN_FRONTEND=noninteractive apt-get -qq -y install --no-install-recommends "${rocm_packages[@]}" &&
    in_rocm_system apt-get clean && touch "$rocm_system/complete"
}

# Fails, with the reason in `missing`, where the tools cannot be had.
try_to_get_rocm() {
  local mirror
  has_current_rocm && return
  missing=("ROCm 6 or later, or root's right to mount, to install Debian's in a folder")
  ((EUID == 0)) && unshare --mount true 2>/dev/null || return
  [[ -f $rocm_system/complete ]] && return
  missing=("ROCm 6 or later, or leave to install Debian's in a folder")
  [[ ${WEFT_INSTALL_PACKAGES:-1} != 0 ]] && try_to_get debootstrap || return
  # shellcheck disable=SC2016
  mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' | sed -n 1p)
  missing=("ROCm 6 or later, or a Debian mirror that has $rocm_release among apt's sources")
  [[ -n $mirror ]] || return
  echo "weft: installing ${rocm_packages[*]} from Debian $rocm_release, in $rocm_system" >&2
  quietly install_rocm_system "$mirror"
}
