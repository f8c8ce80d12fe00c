#!/usr/bin/env bash
# Unpacks OpenSSH, rsync and GNU parallel into .deps/ssh for the test of docs/machines.md, with every library that they
# need and the machine lacks. Installing them would start services.
set -euo pipefail

packages=(openssh-server openssh-client rsync parallel)
top=$(cd "$(dirname "$0")/.." && pwd)
target=$top/.deps/ssh
[ "$(cat "$target/.complete" 2>/dev/null)" != "${packages[*]}" ] || exit 0

if ! command -v apt-get >/dev/null; then
    echo "pqtoll: this system has no apt, so the test on several machines will be skipped." >&2
    exit 0
fi
"$top/scripts/packages.sh" perl procps iproute2

echo "pqtoll: unpacking OpenSSH, rsync and GNU parallel into .deps/ssh" >&2
# shellcheck source=scripts/private_apt.sh
. "$top/scripts/private_apt.sh"
apt-get -qq "${apt_options[@]}" --simulate --no-install-recommends install "${packages[@]}" >"$work/plan"
mapfile -t libraries < <(awk '$1 == "Inst" && $2 ~ /^lib/ && $3 !~ /^\[/ { print $2 }' "$work/plan")
unpack "$target" "${packages[@]}" "${libraries[@]}"
echo "${packages[*]}" >"$target/.complete"
