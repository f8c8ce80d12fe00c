#!/usr/bin/env bash
# Prepares for tests/test_aarch64.py: installs the cross compiler and the emulator, and unpacks the arm64 builds of GLib
# and libcrypto, which the test programs use, into .deps/aarch64. Installing those would take a second architecture in
# the machine's package database.
set -euo pipefail
cd "$(dirname "$0")/.."
scripts/packages.sh cross
root=$PWD/.deps/aarch64
[ ! -e "$root/.complete" ] || exit 0

echo "pqtoll: unpacking GLib and libcrypto for aarch64 into .deps/aarch64" >&2
rm -rf "$root"
state=$root/apt
mkdir -p "$state/lists/partial" "$state/archives/partial" "$root/usr/lib"
ln -s usr/lib "$root/lib"
# To apt, this is an arm64 machine with nothing installed.
options=(-qq -o APT::Architecture=arm64 -o APT::Architectures=arm64 -o Dir::State::status=/dev/null
    -o "Dir::State=$state" -o "Dir::Cache=$state" -o "APT::Sandbox::User=$(id -un)" -o Debug::NoLocking=true)
apt-get "${options[@]}" update
apt-get "${options[@]}" --download-only --no-install-recommends install libglib2.0-0 libssl3 >/dev/null
# Headers come without what they depend on. Since Debian 13, GLib's are in libgio-2.0-dev.
glib_headers=$(apt-cache "${options[@]}" pkgnames libgio-2.0-dev | grep -x libgio-2.0-dev || echo libglib2.0-dev)
(cd "$state/archives" && apt-get "${options[@]}" download "$glib_headers" libssl-dev)

for archive in "$state"/archives/*.deb; do
    dpkg-deb --fsys-tarfile "$archive" | tar -x --keep-directory-symlink -C "$root"
done
rm -rf "$state"
touch "$root/.complete"
