#!/usr/bin/env bash
# Unpacks the programs of data/daemons.csv, with every library that they need and the machine lacks. Installing them
# would start their services. pqtoll runs the last two forms, so the script is installed with it.
#   daemons.sh                              the distribution's own into .deps/daemons, unless they are there
#   daemons.sh FOLDER "PACKAGE..."          anew; this is "pqtoll doctor --fetch-daemons"
#   daemons.sh FOLDER "PACKAGE..." RELEASE  those of a Debian release; FOLDER/bin gets a launcher for each program
set -euo pipefail

scripts=$(cd "$(dirname "$0")" && pwd)
target=${1:-${scripts%/*}/.deps/daemons}
release=${3:-}
read -ra packages <<<"${2:-$(awk -F, '!/^#/ && $3 == "" { printf "%s ", $4 }' "$scripts/../data/daemons.csv")}"

if ! command -v apt-get >/dev/null; then
    echo "pqtoll: this system has no apt. Install FreeRADIUS 3.2, hostapd and wpa_supplicant, or use --daemons DIR." >&2
    # make continues, and uses the system's daemons.
    exit $(($# > 0))
fi
if [ $# -eq 0 ]; then
    [ "$(cat "$target/.complete" 2>/dev/null)" != "${packages[*]}" ] || exit 0
    echo "pqtoll: unpacking FreeRADIUS, hostapd, wpa_supplicant and radsecproxy into .deps/daemons" >&2
elif [ -e "$target" ] && [ -n "$(ls -A "$target")" ] && ! grep -qsE "freeradius|^release" "$target/.complete"; then
    echo "pqtoll: $target holds files that pqtoll did not unpack, and is left alone." >&2
    exit 1
fi
mkdir -p "$(dirname "$target")"

# shellcheck source=scripts/private_apt.sh
. "$scripts/private_apt.sh"

# Another release's programs need its libc, and so its loader.
write_launchers() {
    local libs loader program
    libs=$(cd "$target.partial" && echo root/usr/lib/*-linux-gnu*)
    loader=$(cd "$target.partial" && find "$libs" -maxdepth 1 -name 'ld-linux*' -print -quit)
    mkdir "$target.partial/bin"
    while read -r program; do
        [ "$(head -c 4 "$target.partial/$program" | tr -d '\0')" = $'\x7fELF' ] || continue
        cat >"$target.partial/bin/${program##*/}" <<END
#!/bin/sh
top=\${0%/*}/..
export OPENSSL_MODULES="\$top/$libs/ossl-modules"
exec "\$top/$loader" --inhibit-cache --library-path "\$top/$libs" --argv0 "\$0" "\$top/$program" "\$@"
END
        chmod +x "$target.partial/bin/${program##*/}"
    done < <(cd "$target.partial" && find root/usr -path "$libs" -prune -o -type f -executable -print)
}

# The daemons that are there stay until all the new ones are.
if [ -n "$release" ]; then
    echo "pqtoll: unpacking ${packages[*]} of Debian $release into $target" >&2
    rm -rf "$target.partial"
    if ! unpack_release "$release" "$target.partial/root" "${packages[@]}"; then
        rm -rf "$target.partial"
        echo "pqtoll: Debian $release cannot be had from this machine's mirror. Name a folder with --daemons." >&2
        exit 1
    fi
    write_launchers
elif apt-get -qq "${apt_options[@]}" --simulate --no-install-recommends install "${packages[@]}" >"$work/plan"; then
    mapfile -t libraries < <(awk '$1 == "Inst" && $2 ~ /^lib/ && $3 !~ /^\[/ { print $2 }' "$work/plan")
    unpack "$target.partial" "${packages[@]}" "${libraries[@]}"
else
    echo "pqtoll: apt cannot get the daemons. Check the network and apt's sources; on Ubuntu they need universe." >&2
    exit 1
fi
echo "${release:+release $release: }${packages[*]}" >"$target.partial/.complete"
rm -rf "$target"
mv "$target.partial" "$target"
