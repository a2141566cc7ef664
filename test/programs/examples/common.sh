# shellcheck shell=bash
# Shared by the tests of programs. Each takes the program's path and runs in a folder of its own.
set -euo pipefail
program=$(realpath "$1")
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
cd "$folder"

fail() {
  echo "FAILED: $*" >&2
  exit 1
}

# expect STATUS TEXT ARGUMENTS...: the program exits with STATUS and says TEXT, on stderr unless STATUS is 0.
expect() {
  local status=0 said
  said=$(if (($1 == 0)); then "$program" "${@:3}" 2>&1; else "$program" "${@:3}" 2>&1 >/dev/null; fi) || status=$?
  [[ $status == "$1" && $said == *"$2"* ]] ||
    fail "'${*:3}' should exit with $1 and say '$2', but gave $status: $said"
}
