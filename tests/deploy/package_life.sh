#!/bin/bash
# Installs /tmp/qaas.deb, uses it, upgrades it and removes it. Only for package_test.sh's overlay.
# shellcheck source=tests/deploy/support.sh
source "$(dirname "$0")/support.sh"
(($$ == 1)) || fail "this changes the machine; run package_test.sh"
units=/usr/lib/systemd/system

# No systemd runs here, so a stand-in notes what it would be asked to do.
stand_in_for_systemd() {
  mkdir -p /run/systemd/system
  rm -f /usr/sbin/policy-rc.d
  printf '#!/bin/sh\necho "$*" >>/tmp/asked\n' >/usr/local/bin/systemctl
  chmod +x /usr/local/bin/systemctl
}

# expect_asked VERBS DPKG_ARGUMENT...
expect_asked() {
  : >/tmp/asked
  dpkg --no-triggers "${@:2}"
  expect_equal "what dpkg $2 asks of systemd" \
    "$(grep -owE 'start|restart|try-restart|stop|enable|disable|preset' /tmp/asked | uniq | xargs)" "$1"
}

# As its unit says, in the background.
start_daemon() {
  local unit=$units/$1.service account
  account=$(sed -n 's/^User=//p' "$unit")
  setpriv --reuid "${account:-root}" --regid "${account:-root}" --init-groups \
    sh -c "exec $(sed -n 's/^ExecStart=//p' "$unit")" &
}

await_file() {
  for _ in {1..600}; do
    [[ ! -e $1 ]] || return 0
    sleep 0.1
  done
  fail "$1 did not appear"
}

stand_in_for_systemd
expect_asked "" --install /tmp/qaas.deb
expect_equal "what is enabled" "$(find /etc/systemd /usr/lib/systemd -type l -name 'qaas*')" ""
[[ $(dpkg-query -W -f '${Depends}' qaas) == *libgrpc++*libhwloc* ]] || fail "it depends on no libraries"
# An unknown key is only a remark, and the machine's own units may draw some too.
remarks=$(systemd-analyze verify --man=no $units/qaas-*.service /usr/share/qaas/examples/nightly/qaas-* 2>&1) || fail "$remarks"
[[ $remarks != *qaas* ]] || fail "$remarks"

run_example /usr /tmp/alone

# The steps of docs/admin.md.
echo 'listen: 127.0.0.1:7070' >>/etc/qaas/controller.yaml
start_daemon qaas-controller
controller=$!
await_file /var/lib/qaas/admin.access
install -m 600 /var/lib/qaas/agent.access /etc/qaas/agent.access
start_daemon qaas-agent
agent=$!
mkdir /tmp/served
qaas --access /var/lib/qaas/admin.access user add tester --account nobody >/tmp/served/access
run_example /usr /tmp/served --access access
for daemon in $agent $controller; do
  kill -TERM "$daemon"
  wait "$daemon" || fail "a daemon ended with status $?"
done

expect_asked try-restart --install /tmp/qaas.deb
grep -q '^listen:' /etc/qaas/controller.yaml || fail "an upgrade lost the settings"
expect_asked "stop disable" --remove qaas
grep -q '^listen:' /etc/qaas/controller.yaml || fail "a removal lost the settings"
expect_asked "" --purge qaas
expect_equal "what is left under /usr" "$(find /usr/{bin,libexec,share} $units -maxdepth 1 -name 'qaas*')" ""
expect_equal "the owner of the campaigns" "$(stat -c %U /var/lib/qaas/controller/store.sqlite)" qaas
