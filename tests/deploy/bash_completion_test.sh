#!/bin/bash
# Usage: bash_completion_test.sh BIN COMPLETIONS
# shellcheck source=tests/deploy/support.sh
source "$(dirname "$0")/support.sh"
PATH=$1:$PATH
# shellcheck source=deploy/completion/qaas.bash
source "$2/qaas.bash"

# expect_offered CHOICES WORD...: at a Tab after the last word.
expect_offered() {
  COMP_WORDS=("${@:2}")
  COMP_CWORD=$(($# - 2))
  _qaas "$2" "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}" || true
  expect_equal "${*:2}" "${COMPREPLY[*]}" "$1"
}

expect_offered "resume report" qaas re
expect_offered "undrain user" qaas --access file u
expect_offered "add agent" qaas user a
expect_offered "--access --account" qaas user add --ac
expect_offered "--out" qaas run qaas.yaml --ou
expect_offered "--help" qaas run --h
expect_offered "--listen" qaas-controller --l
expect_offered "--name" qaas-agent --home folder --n
# These are left to the shell.
expect_offered "" qaas --access re
expect_offered "" qaas run re
expect_offered "" qaas profile -- make --o
