#!/bin/bash
# Usage: package_test.sh CHECKOUT BUILD CPACK
# Builds the .deb, and runs package_life.sh on an overlay of this machine, which has namespaces of
# its own and lacks the checkout and the build.
# shellcheck source=tests/deploy/support.sh
source "$(dirname "$0")/support.sh"
checkout=$1 build=$2 cpack=$3

# In the namespaces. All that is mounted or started there ends with them.
enter_overlay() {
  local root=$work/memory/root
  mount -t tmpfs memory "$work/memory"
  mkdir "$work"/memory/{root,upper,work}
  mount -t overlay overlay -o "lowerdir=/,upperdir=$work/memory/upper,workdir=$work/memory/work" "$root" ||
    skip "no overlay can be mounted"
  [[ -x $root/usr/bin/dpkg && -e $root/var/lib/dpkg/status ]] || skip "/usr or /var is a mount of its own"
  for hidden in "$checkout" "$build" /run /tmp; do
    [[ ! -d $root$hidden ]] || mount -t tmpfs -o mode=755 empty "$root$hidden"
  done
  chmod 1777 "$root/tmp"
  mount -t proc proc "$root/proc"
  mount --rbind /sys "$root/sys"
  mount --rbind /dev "$root/dev"
  ip link set lo up

  cp "$work"/*.deb "$root/tmp/qaas.deb"
  install "$checkout"/tests/deploy/{support,package_life}.sh "$root/tmp"
  exec env -i PATH=/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin chroot "$root" /tmp/package_life.sh
}

if [[ ${4:-} == --in-namespaces ]]; then
  work=$5
  enter_overlay
fi

namespaces=(unshare --mount --net --pid --fork --kill-child)
command -v dpkg >/dev/null || skip "this is not Debian or Ubuntu"
((EUID == 0)) || skip "only root can install a package"
"${namespaces[@]}" true || skip "no right to make namespaces"
[[ ! -e /var/lib/qaas && ! -e /etc/qaas ]] || skip "this machine has a qaas of its own"

make_work_folder
mkdir "$work/memory"
# The packager's umask must not reach the package.
(umask 077 && "$cpack" --config "$build/CPackConfig.cmake" -B "$work")
umask 022
"${namespaces[@]}" "$0" "$@" --in-namespaces "$work"
