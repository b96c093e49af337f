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

# It reads the package itself, since dpkg may be set to leave documentation out.
expect_notices() {
  local doc=$work/unpacked/usr/share/doc/qaas built_using name
  dpkg-deb --extract "$1" "$work/unpacked"
  built_using=$(dpkg-deb --field "$1" Built-Using)
  for name in glibc gcc llvm-toolchain cli11 libcereal boost; do
    grep -qE "(^|, )${name}[-0-9.]* \(= [^ )]+\)" <<<"$built_using" || fail "Built-Using lacks $name: $built_using"
    grep -q "Source package: $name" "$doc/copyright" || fail "the copyright file lacks $name"
  done
  expect_equal "the licences that the copyright file names" \
    "$(grep -o 'licences/.*' "$doc/copyright" | sort | xargs)" "$(cd "$doc" && printf '%s\n' licences/* | sort | xargs)"
  for name in glibc LLVM CLI11 cereal npm; do
    grep -qi copyright "$doc/licences/$name" || fail "licences/$name has no notice"
  done
  for name in preact @observablehq/plot d3-scale; do
    grep -q "^$name [0-9]" "$doc/licences/npm" || fail "licences/npm lacks $name"
  done
  rm -r "$work/unpacked"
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
expect_notices "$work"/*.deb
"${namespaces[@]}" "$0" "$@" --in-namespaces "$work"
