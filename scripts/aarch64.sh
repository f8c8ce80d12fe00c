#!/usr/bin/env bash
# Prepares for tests/packaging/test_aarch64.py: installs the cross compiler and the emulator, and unpacks the arm64 builds of
# pqtoll's libraries into .deps/aarch64. Installing those would take a second architecture in the machine's package
# database.
set -euo pipefail
cd "$(dirname "$0")/.."
scripts/packages.sh cross
root=$PWD/.deps/aarch64
mapfile -t libraries < <(scripts/packages.sh --list build | grep '^lib.*-dev$' | grep -vx libc6-dev)
[ "$(cat "$root/.complete" 2>/dev/null)" != "${libraries[*]}" ] || exit 0

echo "pqtoll: unpacking the libraries for aarch64 into .deps/aarch64" >&2
rm -rf "$root"
state=$root/apt
mkdir -p "$state/lists/partial" "$state/archives/partial" "$root/usr/lib"
ln -s usr/lib "$root/lib"
# To apt, this is an arm64 machine with nothing installed.
options=(-qq -o APT::Architecture=arm64 -o APT::Architectures=arm64 -o Dir::State::status=/dev/null
    -o "Dir::State=$state" -o "Dir::Cache=$state" -o "APT::Sandbox::User=$(id -un)" -o Debug::NoLocking=true)
# Debian 12's OpenSSL is too old for pqtoll, so there the libraries are Debian 13's, from the same mirror.
# shellcheck disable=SC2016
mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Codename: bookworm' 'Label: Debian' | head -n 1)
if [ -n "$mirror" ]; then
    echo "deb $mirror trixie main" >"$state/sources.list"
    options+=(-o "Dir::Etc::SourceList=$state/sources.list" -o Dir::Etc::SourceParts=/dev/null)
fi
apt-get "${options[@]}" update
# Of their dependencies, keep only the libraries. The C library's headers come with the compiler.
mapfile -t wanted < <(apt-get "${options[@]}" --simulate --no-install-recommends install "${libraries[@]}" libssl-dev |
    awk '$1 == "Inst" && $2 ~ /lib/ && $2 !~ /^(libc6?-dev|linux-libc)|python|perl|-bin$/ { print $2 }')
(cd "$state/archives" && apt-get "${options[@]}" download "${wanted[@]}")
for archive in "$state"/archives/*.deb; do
    dpkg-deb --fsys-tarfile "$archive" | tar -x --keep-directory-symlink --exclude='*.a' --exclude=./usr/share/doc -C "$root"
done
rm -rf "$state"
# A link to /lib/... would lead out of the tree.
# shellcheck disable=SC2016
find "$root/usr/lib" -type l -lname '/*' -exec sh -c 'ln -sf "$0$(readlink "$1")" "$1"' "$root" {} \;

echo "${libraries[*]}" >"$root/.complete"
