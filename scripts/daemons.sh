#!/usr/bin/env bash
# Unpacks the distribution's FreeRADIUS, hostapd, wpa_supplicant, eapol_test and radsecproxy into .deps/daemons, with
# every library that they need and the machine lacks. Installing them would start a RADIUS service.
set -euo pipefail

packages=(freeradius freeradius-common libfreeradius3 hostapd wpasupplicant eapoltest radsecproxy)
top=$(cd "$(dirname "$0")/.." && pwd)
target=$top/.deps/daemons
[ "$(cat "$target/.complete" 2>/dev/null)" != "${packages[*]}" ] || exit 0

if ! command -v apt-get >/dev/null; then
    echo "pqtoll: this system has no apt. Install FreeRADIUS 3.2, hostapd and wpa_supplicant, or use --daemons DIR." >&2
    exit 0
fi

echo "pqtoll: unpacking FreeRADIUS, hostapd, wpa_supplicant and radsecproxy into .deps/daemons" >&2
# shellcheck source=scripts/private_apt.sh
. "$top/scripts/private_apt.sh"
apt-get -qq "${apt_options[@]}" --simulate --no-install-recommends install "${packages[@]}" >"$work/plan"
mapfile -t libraries < <(awk '$1 == "Inst" && $2 ~ /^lib/ && $3 !~ /^\[/ { print $2 }' "$work/plan")
unpack "$target" "${packages[@]}" "${libraries[@]}"
echo "${packages[*]}" >"$target/.complete"
