# What the tests of deploy/ share.
# shellcheck shell=bash
set -euo pipefail

fail() { echo "FAILED: $*" >&2; exit 1; }
skip() { echo "Skipped: $*"; exit 77; }

# expect_equal WHAT ACTUAL EXPECTED
expect_equal() { [[ $2 == "$3" ]] || fail "$1: got '$2', and expected '$3'"; }

# Sets $work to a folder that any account can enter, and that goes when the test ends.
make_work_folder() {
  work=$(mktemp -d)
  trap 'rm -rf "$work"' EXIT
  chmod 755 "$work"
}

as_ordinary_user() {
  if ((EUID == 0)); then setpriv --reuid nobody --regid nogroup --clear-groups "$@"; else "$@"; fi
}

# run_example PREFIX HOME [OPTION...]: an ordinary user races two builds of the installed heat
# solver, and profiles one, which takes every installed helper but that for MPI.
run_example() {
  local prefix=$1 home=$2
  shift 2
  mkdir -p "$home"
  ((EUID != 0)) || chown -R nobody "$home"
  as_ordinary_user env -i -C "$home" HOME="$home" PATH="$prefix/bin:/usr/local/bin:/usr/bin:/bin" \
    qaas run "$prefix/share/qaas/examples/heat/qaas.yaml" --out results "$@" \
    --set 'variants=[{name: tuned, compiler: gcc, flags: -O1}]' --set measure.rounds=2 \
    --set 'profile=[orig]' --set 'run.command="{executable} --size 128 --steps 2500"'

  local report=$home/results/report.json
  expect_equal "the ranked variants" \
    "$(jq -c '[.variants[] | select(.status == "OK").name] | sort' "$report")" '["orig","tuned"]'
  jq -e '.profiles[0].loops | length > 0' "$report" >/dev/null || fail "the profile has no loops"
}
