#!/usr/bin/env bash
# Unpacks the distribution's FreeRADIUS, hostapd, wpa_supplicant, eapol_test and radsecproxy, with every library that
# they need and the machine lacks. Installing them would start a RADIUS service.
#   daemons.sh          into .deps/daemons, unless they are there
#   daemons.sh FOLDER   afresh; this is "pqtoll doctor --fetch-daemons", so the script is installed with pqtoll
set -euo pipefail

packages=(freeradius freeradius-common libfreeradius3 hostapd wpasupplicant eapoltest radsecproxy)
scripts=$(cd "$(dirname "$0")" && pwd)
target=${1:-${scripts%/*}/.deps/daemons}

if ! command -v apt-get >/dev/null; then
    echo "pqtoll: this system has no apt. Install FreeRADIUS 3.2, hostapd and wpa_supplicant, or use --daemons DIR." >&2
    # make continues, and uses the system's daemons.
    exit $(($# > 0))
fi
if [ $# -eq 0 ]; then
    [ "$(cat "$target/.complete" 2>/dev/null)" != "${packages[*]}" ] || exit 0
    echo "pqtoll: unpacking FreeRADIUS, hostapd, wpa_supplicant and radsecproxy into .deps/daemons" >&2
elif [ -e "$target" ] && [ -n "$(ls -A "$target")" ] && ! grep -qs freeradius "$target/.complete"; then
    echo "pqtoll: $target holds files that pqtoll did not unpack, and is left alone." >&2
    exit 1
fi
mkdir -p "$(dirname "$target")"

# shellcheck source=scripts/private_apt.sh
. "$scripts/private_apt.sh"
if ! apt-get -qq "${apt_options[@]}" --simulate --no-install-recommends install "${packages[@]}" >"$work/plan"; then
    echo "pqtoll: apt cannot get the daemons. Check the network and apt's sources; on Ubuntu they need universe." >&2
    exit 1
fi
mapfile -t libraries < <(awk '$1 == "Inst" && $2 ~ /^lib/ && $3 !~ /^\[/ { print $2 }' "$work/plan")
# The old daemons stay until all the new ones are unpacked.
unpack "$target.partial" "${packages[@]}" "${libraries[@]}"
echo "${packages[*]}" >"$target.partial/.complete"
rm -rf "$target"
mv "$target.partial" "$target"
