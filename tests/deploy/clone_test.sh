#!/bin/bash
# Usage: clone_test.sh CHECKOUT CMAKE
# The committed tree builds and installs by the plain commands. The installation then works for an
# ordinary user, from another place, with the clone and its build gone.
# shellcheck source=tests/deploy/support.sh
source "$(dirname "$0")/support.sh"
checkout=$1 cmake=$2

[[ -e $checkout/.git ]] || skip "the source is not a git checkout"
umask 022
make_work_folder
git clone --quiet --depth 1 "file://$checkout" "$work/clone"
# So that the test needs no network.
cp -a "$checkout/aggregator/web/node_modules" "$work/clone/aggregator/web"

(
  cd "$work/clone"
  "$cmake" -B b -DCMAKE_DISABLE_FIND_PACKAGE_GTest=ON --no-warn-unused-cli --log-level=WARNING
  "$cmake" --build b --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}" | tail -n 30
  "$cmake" --install b --prefix "$work/first" >/dev/null
)
rm -rf "$work/clone"

expect_equal "what the units start" \
  "$(sed -n 's/^ExecStart="\([^"]*\)".*/\1/p' "$work"/first/lib/systemd/system/*.service | xargs)" \
  "$work/first/bin/qaas-agent $work/first/bin/qaas-controller"

mv "$work/first" "$work/moved"
expect_equal "broken links" "$(find "$work/moved" -xtype l)" ""
run_example "$work/moved" "$work/home"
