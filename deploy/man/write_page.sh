#!/bin/bash
# Usage: write_page.sh PROGRAM SECTION VERSION PAGE.gz
# Writes a man page from the --help of a program and of each of its commands, which help2man
# would not visit.
set -euo pipefail
program=$1 section=$2 version=$3 page=$4
name=$(basename "$program")

# describe [COMMAND...]
describe() {
  local help command
  help=$("$program" "$@" --help)
  awk -v program="$name" -v command="$*" -f "$(dirname "$0")/help_to_roff.awk" <<<"$help"
  sed -nE 's/^  ([a-z][a-z-]*)  .*/\1/p' <<<"$help" | while read -r command; do
    describe "$@" "$command"
  done
}

{
  echo ".TH ${name^^} $section \"\" \"qaas $version\""
  # A hyphen at a line's end would look like part of an option.
  printf '.nh\n.ad l\n'
  describe
  echo '.SH SEE ALSO'
  printf '.BR %s\n' 'qaas (1),' 'qaas\-controller (8),' 'qaas\-agent (8),' | grep -vF " ${name//-/\\-} "
  echo 'and the manual in'
  echo '.I share/doc/qaas'
  echo 'of the installation.'
} | gzip -9n >"$page.draft"
mv "$page.draft" "$page"
