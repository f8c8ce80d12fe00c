#!/usr/bin/env bash
# Unpacks the distribution's FreeRADIUS, hostapd, wpa_supplicant and eapol_test into .deps/daemons, with every library
# that they need and the machine lacks. Installing them would start a RADIUS service.
set -euo pipefail

packages=(freeradius freeradius-common libfreeradius3 hostapd wpasupplicant eapoltest)
top=$(cd "$(dirname "$0")/.." && pwd)
target=$top/.deps/daemons
[ ! -e "$target/.complete" ] || exit 0

if ! command -v apt-get >/dev/null; then
    echo "pqtoll: this system has no apt. Install FreeRADIUS 3.2, hostapd and wpa_supplicant, or use --daemons DIR." >&2
    exit 0
fi

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
# Package lists of our own: the machine's may be stale or absent, and updating those takes root.
mkdir -p "$work/lists/partial" "$work/cache"
apt=(apt-get -qq -o "Dir::State::Lists=$work/lists" -o "Dir::Cache=$work/cache" -o APT::Sandbox::User="$(id -un)")

echo "pqtoll: unpacking FreeRADIUS, hostapd and wpa_supplicant into .deps/daemons" >&2
"${apt[@]}" update 2>"$work/update.log" || cat "$work/update.log" >&2
"${apt[@]}" --simulate --no-install-recommends install "${packages[@]}" >"$work/plan"
mapfile -t libraries < <(awk '$1 == "Inst" && $2 ~ /^lib/ && $3 !~ /^\[/ { print $2 }' "$work/plan")
(cd "$work" && "${apt[@]}" download "${packages[@]}" "${libraries[@]}")

rm -rf "$target"
mkdir -p "$target"
for archive in "$work"/*.deb; do
    dpkg -x "$archive" "$target"
done
touch "$target/.complete"
