#!/usr/bin/env bash
# An example explains itself, and names a flag that it does not know.
# shellcheck source=test/programs/examples/common.sh
source "$(dirname "$0")/common.sh"

expect 0 "Usage: " --help
expect 2 "--no-such-flag" --no-such-flag
