#!/usr/bin/env bash
# Prints the README of the tarball, with the libraries that it needs of the system. Usage: tarball_readme.sh TREE
set -euo pipefail
program=$1/bin/pqtoll
sonames=() patterns=() packages=()
for soname in $(objdump -p "$program" | awk '$1 == "NEEDED" { print $2 }'); do
    [ -z "$(find "$1" -name "$soname")" ] || continue
    sonames+=("$soname")
    patterns+=("*/lib/$(uname -m)-linux-gnu/$soname")
    [ "$soname" != libssl.so.3 ] || packages+=(openssl)
done

# shellcheck source=/dev/null
cat <<END
pqtoll, built on $(. /etc/os-release && echo "$PRETTY_NAME") with $(getconf GNU_LIBC_VERSION).

This folder runs from any place, also through a link to bin/pqtoll:

    bin/pqtoll doctor --fetch-daemons
    bin/pqtoll wifi --sig ML-DSA-65,Falcon-512

share/doc/pqtoll has the manual and the licences. It needs these libraries${packages:+, of OpenSSL 3.5 or a later 3.x among them}:

$(printf '    %s\n' "${sonames[@]}")
END
if command -v dpkg-query >/dev/null; then
    mapfile -t -O ${#packages[@]} packages < <(dpkg-query --search "${patterns[@]}" | cut -d: -f1 | sort -u)
    printf '\nOn that release:\n\n    sudo apt-get install %s\n' "${packages[*]}"
fi
