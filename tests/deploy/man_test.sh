#!/bin/bash
# Usage: man_test.sh BIN PAGES
# Each page is well formed, and shows each line of its program's help.
# shellcheck source=tests/deploy/support.sh
source "$(dirname "$0")/support.sh"
bin=$1 pages=$2
command -v mandoc >/dev/null || skip "mandoc is not installed"

squeezed() { tr -d '[:space:]`:' | tr '[:upper:]' '[:lower:]'; }

# expect_shown PAGE PROGRAM [COMMAND...]
expect_shown() {
  local shown line
  shown=$(zcat "$pages/$1.gz" | mandoc -T ascii | sed 's/.\x08//g' | squeezed)
  "$bin/$2" "${@:3}" --help | sed 's/^Usage: //' | while read -r line; do
    [[ $shown == *"$(squeezed <<<"$line")"* ]] || fail "$1 lacks: $line"
  done
}

for page in "$pages"/*.gz; do
  # It has no date, so that a build can be repeated exactly.
  expect_equal "warnings on $page" "$(zcat "$page" | mandoc -T lint -W warning 2>&1 | grep -v 'missing date')" ""
done
expect_shown qaas.1 qaas
expect_shown qaas.1 qaas run
expect_shown qaas.1 qaas profile
expect_shown qaas.1 qaas user add
expect_shown qaas-controller.8 qaas-controller
expect_shown qaas-agent.8 qaas-agent
