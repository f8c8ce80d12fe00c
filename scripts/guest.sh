#!/usr/bin/env bash
# Prepares the virtual machine in which the tests get 802.11 radios: installs QEMU, and unpacks Debian's kernel into
# .deps/guest with an initramfs that loads mac80211_hwsim. The machine's own kernel is left alone.
set -euo pipefail

top=$(cd "$(dirname "$0")/.." && pwd)
target=$top/.deps/guest
if ! command -v apt-get >/dev/null || [ "$(uname -m)" != x86_64 ]; then
    echo "pqtoll: the radio tests need Debian on x86-64, and will be skipped." >&2
    exit 0
fi
"$top/scripts/packages.sh" qemu-system-x86 cpio kmod iw
[ ! -e "$target/.complete" ] || exit 0

# shellcheck source=scripts/private_apt.sh
. "$top/scripts/private_apt.sh"
echo "pqtoll: unpacking a kernel into .deps/guest" >&2
kernel=$(apt-cache "${apt_options[@]}" depends linux-image-amd64 2>/dev/null | awk '$1 == "Depends:" { print $2; exit }' || true)
if [ -z "$kernel" ]; then
    echo "pqtoll: this distribution has no linux-image-amd64, so the radio tests will be skipped." >&2
    exit 0
fi
unpack "$work/all" "$kernel" busybox-static
# From Debian 13 on, modules and programs are under /usr.
[ -e "$work/all/lib/modules" ] && prefix=$work/all || prefix=$work/all/usr
version=$(basename "$prefix"/lib/modules/*)
PATH=$PATH:/usr/sbin:/sbin
depmod -b "$prefix" "$version"

mkdir -p "$work/first/modules"
cp "$prefix/bin/busybox" "$work/first/"
# mac80211 asks for its ciphers only when it gets a key, and the guest has no modprobe to answer.
modprobe -d "$prefix" -S "$version" -C /dev/null --show-depends -a virtio_pci 9pnet_virtio 9p ctr ccm cmac gcm mac80211_hwsim |
    awk '$1 == "insmod" && !seen[$2]++ { printf "%02d %s\n", ++count, $2 }' |
    while read -r number module; do
        cp "$module" "$work/first/modules/$number-$(basename "$module")"
    done

rm -rf "$target"
mkdir -p "$target"
cp "$work"/all/boot/vmlinuz-* "$target/kernel"
mv "$work/first" "$target/first"
touch "$target/.complete"
