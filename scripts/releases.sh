#!/usr/bin/env bash
# Prepares for the tests that run other versions of the daemons (tests/helpers/daemons.py). Into .deps/releases it unpacks
#   stock    the configuration folder that this machine's FreeRADIUS package ships
#   trixie   Debian 13's daemons, OpenSSH and nmcli, with every library that they need, libc included
#   sid      the same from Debian unstable, for hostap 2.11 and OpenSSH 10.6
# What cannot be downloaded is left out, and the tests that need it are skipped.
set -euo pipefail
cd "$(dirname "$0")/.."
releases=$PWD/.deps/releases
packages=(freeradius hostapd wpasupplicant eapoltest radsecproxy network-manager openssh-server openssh-client)

if ! command -v apt-get >/dev/null; then
    echo "pqtoll: this system has no apt, so other releases' daemons are left out." >&2
    exit 0
fi
# shellcheck source=scripts/private_apt.sh
. scripts/private_apt.sh

for name in stock trixie sid; do
    # A folder from a run with other packages is unpacked again.
    [ "$(cat "$releases/$name/.complete" 2>/dev/null)" != "${packages[*]}" ] || continue
    echo "pqtoll: unpacking .deps/releases/$name" >&2
    partial=$releases/$name.partial
    rm -rf "$partial"
    if [ "$name" = stock ]; then
        unpack "$partial" freeradius-config
    elif ! unpack_release "$name" "$partial" "${packages[@]}"; then
        echo "pqtoll: Debian $name cannot be had from this machine's mirror, and is left out." >&2
        rm -rf "$partial"
        continue
    fi
    echo "${packages[*]}" >"$partial/.complete"
    rm -rf "${releases:?}/$name"
    mv "$partial" "$releases/$name"
done
