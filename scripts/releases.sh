#!/usr/bin/env bash
# Prepares for the tests that run other versions of the daemons (tests/helpers/daemons.py). Into .deps/releases it unpacks
#   stock    the configuration folder that this machine's FreeRADIUS package ships
#   trixie   Debian 13's daemons and nmcli, with every library that they need, libc included
#   sid      the same from Debian unstable, for hostap 2.11
# What cannot be downloaded is left out, and the tests that need it are skipped.
set -euo pipefail
cd "$(dirname "$0")/.."
releases=$PWD/.deps/releases
packages=(freeradius hostapd wpasupplicant eapoltest radsecproxy network-manager)

if ! command -v apt-get >/dev/null; then
    echo "pqtoll: this system has no apt, so other releases' daemons are left out." >&2
    exit 0
fi
# shellcheck source=scripts/private_apt.sh
. scripts/private_apt.sh
# shellcheck disable=SC2016
mirror=$(apt-get "${apt_options[@]}" indextargets --format '$(REPO_URI)' 'Label: Debian' | sed -n 1p)

# unpack_release NAME FOLDER. To apt, this is a machine with nothing installed.
unpack_release() {
    local state=$work/$1 archive
    local options=(-qq -o Dir::State::status=/dev/null -o "Dir::State=$state" -o "Dir::Cache=$state"
        -o "Dir::Etc::SourceList=$state/sources.list" -o Dir::Etc::SourceParts=/dev/null
        -o "APT::Sandbox::User=$(id -un)" -o Debug::NoLocking=true)
    mkdir -p "$state/lists/partial" "$state/archives/partial" "$2"
    echo "deb $mirror $1 main" >"$state/sources.list"
    [ -n "$mirror" ] && apt-get "${options[@]}" update &&
        apt-get "${options[@]}" --yes --download-only --no-install-recommends install "${packages[@]}" >/dev/null || return
    for archive in "$state"/archives/{lib,zlib,openssl,freeradius,hostapd,wpa,eapol,radsec,network-manager}*.deb; do
        dpkg -x "$archive" "$2" || return
    done
}

for name in stock trixie sid; do
    [ ! -d "$releases/$name" ] || continue
    echo "pqtoll: unpacking .deps/releases/$name" >&2
    partial=$releases/$name.partial
    rm -rf "$partial"
    if [ "$name" = stock ]; then
        unpack "$partial" freeradius-config
    elif ! unpack_release "$name" "$partial"; then
        echo "pqtoll: Debian $name cannot be had from this machine's mirror, and is left out." >&2
        rm -rf "$partial"
        continue
    fi
    mv "$partial" "$releases/$name"
done
